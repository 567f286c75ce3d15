"""`cte_predicate`, stage one: the words that stand for a tuple's predicate."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain
from typing import Any

import numpy
from spacy.language import Language
from spacy.scorer import PRFScore
from spacy.tokens import Doc, Span, SpanGroup
from spacy.training import Example, validate_get_examples
from spacy.vocab import Vocab

from ..annotation import OWN_CONVENTION, Annotation, get_annotation
from ..models.heads import Arrays, Batch, Head, doc_starts, split_by_doc
from ..models.spans import sentence_words
from .frames import N_SLOTS, Scheme, gold_tuples, predicate_span
from .head_pipe import default_model, softmax
from .stage import PREDICATES_KEY, Stage

_BEGIN, _INSIDE = 1, 2
Found = Iterator[tuple[int, int, float]]  # start, end, probability


class PredicateFinder(Stage):
    """Writes one span for each expected tuple, with probabilities in `attrs["scores"]`.

    A word's class is the number of tuples that it anchors or, with the BIO scheme, its tag.
    """

    def __init__(
        self,
        vocab: Vocab,
        model: Head,
        name: str,
        *,
        spans_key: str,
        threshold: float,
        scheme: Scheme,
        convention: int,
    ) -> None:
        if not 0 < threshold <= 1:
            raise ValueError(f"{name}: threshold must be above 0 and at most 1, not {threshold}.")
        super().__init__(vocab, model, name, scheme=scheme, convention=convention)
        self.spans_key, self.threshold = spans_key, threshold
        self.n_classes = 1 + (_INSIDE if scheme == "bio" else N_SLOTS)

    def initialize(
        self, get_examples: Callable[[], Iterable[Example]], *, nlp: Language | None = None
    ) -> None:
        validate_get_examples(get_examples, "PredicateFinder.initialize")
        self._initialize_model(n_slots=self.n_classes - 1)

    def predict(self, docs: Iterable[Doc]) -> list[numpy.ndarray]:
        """For each Doc the probabilities of the classes, (n_tokens, n_classes)."""
        docs = list(docs)
        starts = doc_starts(docs)
        sentences = (
            [word + start for word in words]
            for doc, start in zip(docs, starts, strict=False)
            for words in sentence_words(doc)
        )
        calls = self._pack(sentences, lambda words: (1, len(words)))
        batches = [
            Batch(rows, {"conventions": numpy.full(len(rows), self.convention, "int64")})
            for rows in (numpy.array([*chain(*call)]) for call in calls)
        ]
        logits = numpy.zeros((starts[-1], self.n_classes), dtype="float32")
        logits[:, 1:] = -numpy.inf  # whitespace anchors nothing
        for batch, (output,) in zip(batches, self._run(docs, batches), strict=True):
            logits[batch.rows] = output
        return split_by_doc(softmax(logits), docs)

    def set_annotations(self, docs: Iterable[Doc], scores: Sequence[numpy.ndarray]) -> None:
        decode = _decode_tags if self.scheme == "bio" else _decode_counts
        for doc, table in zip(docs, scores, strict=True):
            found = list(decode(table, self.threshold))
            doc.spans[self.spans_key] = SpanGroup(
                doc,
                name=self.spans_key,
                attrs={"scores": [probability for _, _, probability in found]},
                spans=[Span(doc, start, end) for start, end, _ in found],
            )

    def make_targets(self, examples: Sequence[Example]) -> tuple[list[Batch], list[Arrays]]:
        starts = doc_starts([example.predicted for example in examples])
        classes = numpy.full(starts[-1], -1)
        conventions = numpy.zeros(starts[-1], dtype="int64")
        for example, start in zip(examples, starts, strict=False):
            if annotation := _complete_annotation(example):
                conventions[start : start + len(example)] = annotation.convention
                for words in sentence_words(example.predicted):
                    classes[numpy.add(words, start)] = 0
                for token, gold in self._gold_classes(example, annotation).items():
                    classes[start + token] = gold
        rows = numpy.flatnonzero(classes >= 0)
        if not len(rows):
            return [], []
        allowed = classes[rows, None] == numpy.arange(self.n_classes)
        return [Batch(rows, {"conventions": conventions[rows]})], [(allowed,)]

    def score(self, examples: Iterable[Example], **kwargs: Any) -> dict[str, float | None]:
        """The first words of predicates with a probability of at least a half."""
        score = PRFScore()
        for example in examples:
            if annotation := _complete_annotation(example):
                spans = example.predicted.spans[self.spans_key]
                scored = zip(spans, spans.attrs["scores"], strict=True)
                found = {span.start for span, probability in scored if probability >= 0.5}
                gold = self._gold_classes(example, annotation)
                is_first = (i for i in gold if self.scheme == "anchor" or gold[i] == _BEGIN)
                score.score_set(found, set(is_first))
        return {"predicates_f": score.fscore if len(score) else None}

    def _gold_classes(self, example: Example, annotation: Annotation) -> dict[int, int]:
        gold = gold_tuples(example, annotation)
        if self.scheme == "anchor":
            return {anchor: len(slots) for anchor, slots in gold.items()}
        spans = [predicate_span(slots[0][0]) for slots in gold.values()]
        return {i: _INSIDE for span in spans for i in span} | {span[0]: _BEGIN for span in spans}


def _complete_annotation(example: Example) -> Annotation | None:
    annotation = get_annotation(example.reference)
    return annotation if annotation and "predicates" not in annotation.silent else None


def _decode_counts(table: numpy.ndarray, threshold: float) -> Found:
    for token in (table[:, 0] <= 1 - threshold).nonzero()[0].tolist():
        row = table[token].tolist()
        for slot in range(1, len(row)):
            if (at_least := sum(row[slot:])) >= threshold:
                yield token, token + 1, min(at_least, 1.0)


def _decode_tags(table: numpy.ndarray, threshold: float) -> Found:
    is_inside = [*(table.argmax(axis=1) == _INSIDE).tolist(), False]
    for start in numpy.flatnonzero(table[:, _BEGIN] >= threshold).tolist():
        if not is_inside[start]:
            yield start, is_inside.index(False, start + 1), float(table[start, _BEGIN])


@Language.factory(
    "cte_predicate",
    requires=["doc.sents"],
    assigns=["doc.spans"],
    default_config={
        "model": default_model("spacy_cte.PredicateNetwork.v1"),
        "spans_key": PREDICATES_KEY,
        "threshold": 0.1,
        "scheme": "anchor",
        "convention": OWN_CONVENTION,
    },
    default_score_weights={"predicates_f": 0.0},
)
def make_predicate_finder(
    nlp: Language,
    name: str,
    model: Head,
    spans_key: str,
    threshold: float,
    scheme: Scheme,
    convention: int,
) -> PredicateFinder:
    return PredicateFinder(
        nlp.vocab,
        model,
        name,
        spans_key=spans_key,
        threshold=threshold,
        scheme=scheme,
        convention=convention,
    )
