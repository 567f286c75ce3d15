"""`cte_parser`: a dependency parser that keeps the sentence boundaries it is given."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import pairwise
from typing import Any

import numpy
from spacy.attrs import DEP, HEAD
from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example, validate_get_examples
from spacy.vocab import Vocab

from ..models.heads import Arrays, Batch, Head, doc_starts, pad, padded_batch
from ..models.spans import sentence_bounds, sentence_words
from .head_pipe import HeadPipe, default_model
from .trees import best_tree

ROOT, UNSPECIFIED = "ROOT", "dep"
MAX_WORDS = 256  # of one tree; a longer sentence is parsed in parts, which hang on the first

_Part = tuple[int, list[int]]  # the number of a Doc, and the words of one tree in it
_Arcs = dict[int, tuple[int, str]]  # by token: its head and label


class Parser(HeadPipe):
    def __init__(self, vocab: Vocab, model: Head, name: str, *, scorer: Callable | None) -> None:
        super().__init__(vocab, model, name)
        self.cfg["labels"] = []
        self.scorer = scorer

    @property
    def labels(self) -> tuple[str, ...]:
        return (ROOT, *self.cfg["labels"])

    def initialize(
        self, get_examples: Callable[[], Iterable[Example]], *, nlp: Language | None = None
    ) -> None:
        validate_get_examples(get_examples, "Parser.initialize")
        seen = {token.dep_ for example in get_examples() for token in example.reference}
        self.cfg["labels"] = sorted(seen - {"", ROOT} | {UNSPECIFIED})
        self._initialize_model(n_labels=len(self.cfg["labels"]))

    def predict(self, docs: Iterable[Doc]) -> list[numpy.ndarray]:
        """For each Doc its `HEAD` and `DEP` columns, as `Doc.from_array` takes them."""
        docs = list(docs)
        calls = list(self._pack(sorted(_parts(docs), key=_shape), _shape))
        outputs = self._run(docs, _to_batches(calls, docs))
        names = self.cfg["labels"]
        found: list[_Arcs] = [{} for _ in docs]
        for parts, (arcs, labels) in zip(calls, outputs, strict=True):
            best_labels = labels.argmax(-1).tolist()
            for (doc, words), scores, numbers in zip(parts, arcs, best_labels, strict=True):
                heads = best_tree(scores[: len(words), : len(words)])
                for word, head, number in zip(words, heads, numbers, strict=False):
                    found[doc][word] = words[head], names[number]
        return list(map(_columns, docs, found))

    def set_annotations(self, docs: Iterable[Doc], columns: Sequence[Any]) -> None:
        for doc, array in zip(docs, columns, strict=True):
            doc.from_array([HEAD, DEP], array)

    def make_targets(self, examples: Sequence[Example]) -> tuple[list[Batch], list[Arrays]]:
        docs = [example.predicted for example in examples]
        gold = {
            number: example.get_aligned_parse(projectivize=False)
            for number, example in enumerate(examples)
            if example.reference.has_annotation("DEP")
        }
        parsed = (part for part in _parts(docs) if part[0] in gold)
        calls = list(self._pack(parsed, _shape))
        classes = {label: number for number, label in enumerate(self.cfg["labels"])}
        targets = []
        for parts in calls:
            columns, labels = [], []
            for doc, words in parts:
                heads, deps = gold[doc]
                column_of = {token: column for column, token in enumerate(words)}
                columns.append([column_of.get(heads[t], -1) if deps[t] else -1 for t in column_of])
                labels.append([classes.get(deps[token], -1) for token in column_of])
            longest = max(map(len, columns))
            targets.append((_allowed(columns, longest), _allowed(labels, len(classes))))
        return _to_batches(calls, docs), targets


def _parts(docs: Sequence[Doc]) -> Iterator[_Part]:
    for number, doc in enumerate(docs):
        for words in sentence_words(doc):
            n_parts = -(-len(words) // MAX_WORDS)
            for start, end in pairwise(len(words) * i // n_parts for i in range(n_parts + 1)):
                yield number, words[start:end]


def _shape(part: _Part) -> tuple[int, int]:
    return 1, len(part[1])


def _to_batches(calls: list[list[_Part]], docs: Sequence[Doc]) -> list[Batch]:
    starts = doc_starts(docs)
    return [
        padded_batch([[word + starts[doc] for word in words] for doc, words in parts])
        for parts in calls
    ]


def _allowed(gold: list[list[int]], n_classes: int) -> numpy.ndarray:
    """Where the class is -1, unknown, any is allowed."""
    classes = pad([numpy.array(row) for row in gold], -1)[..., None]
    return (classes == numpy.arange(n_classes)) | (classes < 0)


def _columns(doc: Doc, arcs: _Arcs) -> numpy.ndarray:
    """Each sentence becomes one tree. Whitespace hangs on the token before it."""
    offsets, labels = [], []
    for start, end in sentence_bounds(doc):
        first_root = None
        for token in range(start, end):
            head, label = arcs.get(token) or (token - 1, UNSPECIFIED)
            if head < start:
                head = next((word for word in range(start, end) if word in arcs), token)
            if head == token:
                head, label = (token, ROOT) if first_root is None else (first_root, UNSPECIFIED)
                first_root = head
            offsets.append((head - token) % 2**64)
            labels.append(label)
    return numpy.array([offsets, [*map(doc.vocab.strings.add, labels)]], dtype="uint64").T


@Language.factory(
    "cte_parser",
    requires=["doc.sents"],
    assigns=["token.dep", "token.head"],
    default_config={
        "model": default_model("spacy_cte.ParserNetwork.v1"),
        "scorer": {"@scorers": "spacy.parser_scorer.v1"},
    },
    default_score_weights={
        "dep_uas": 0.5,
        "dep_las": 0.5,
        "dep_las_per_type": None,
        "sents_p": None,
        "sents_r": None,
        "sents_f": None,
    },
)
def make_parser(nlp: Language, name: str, model: Head, scorer: Callable | None) -> Parser:
    return Parser(nlp.vocab, model, name, scorer=scorer)
