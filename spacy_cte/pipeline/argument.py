"""`cte_argument`, stage two: the fields, constraints and flags of each predicate."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, groupby
from typing import Any

import numpy
from spacy.language import Language
from spacy.tokens import Doc, SpanGroup
from spacy.training import Example, validate_get_examples
from spacy.util import minibatch
from spacy.vocab import Vocab

from ..annotation import OWN_CONVENTION, get_annotation
from ..drafts import ARGUMENT, FIELD_LABELS, Draft, Evidence
from ..models.heads import Arrays, Batch, Head, doc_starts, pad, padded_batch
from ..scoring.scorer import Scorer
from ..tuples import DEFAULT_EXTENSION, get_tuples, register_extension, set_tuples
from .candidates import Candidate, read_candidates
from .confidence import confidence
from .contexts import Context, find_contexts
from .decoding import decode, read_scores
from .finishing import finish, report_limits
from .frames import N_SLOTS, Frame, Scheme, gold_tuples, locate, predicate_span
from .head_pipe import default_model, partial_cross_entropy
from .items import join_items
from .linker import LINKS_KEY
from .lists import LIST_TAGS
from .stage import PREDICATES_KEY, Stage
from .tagging import FLAG_SLICES, N_FLAGS, TagSet

_MAX_FRAMES = 16  # of one sentence in a call; bounds the memory that a run-on takes
_FLAG_WEIGHT = 2.0  # a frame has many tags but one value for each flag


class ArgumentTagger(Stage):
    def __init__(
        self,
        vocab: Vocab,
        model: Head,
        name: str,
        *,
        predicates_key: str,
        links_key: str,
        extension: str,
        threshold: float,
        split_lists: bool,
        scheme: Scheme,
        convention: int,
        scorer: Scorer | None,
    ) -> None:
        if not 0 <= threshold <= 1:
            raise ValueError(f"{name}: threshold must be between 0 and 1, not {threshold}.")
        super().__init__(vocab, model, name, scheme=scheme, convention=convention)
        self.cfg["labels"] = []
        self.scorer = scorer
        self.predicates_key, self.links_key, self.extension = predicates_key, links_key, extension
        self.threshold, self.split_lists = threshold, split_lists
        register_extension(extension)

    @property
    def labels(self) -> tuple[str, ...]:
        """The kinds of constraint."""
        return tuple(self.cfg["labels"])

    @property
    def calibration(self) -> list[float] | None:
        """The weights that make a confidence a probability, once they have been fitted."""
        return self.cfg.get("calibration")

    @property
    def label_data(self) -> list[str]:
        return list(self.labels)

    def add_label(self, label: str) -> int:
        """Add a kind of constraint, also to a trained model on the PyTorch backend."""
        if not isinstance(label, str) or not label or label in FIELD_LABELS:
            raise ValueError(f"{self.name}: {label!r} cannot name a kind of constraint.")
        if label in self.labels:
            return 0
        shim = self.model.get_ref("network").shims[0]
        if not hasattr(shim, "grow"):
            raise ValueError('Adding a kind needs PyTorch: use en_cte.load(backend="torch").')
        self.cfg["labels"] = [*self.labels, label]
        if shim.cfg:
            tag_set = TagSet(self.labels)
            argument = tag_set.begin(ARGUMENT)
            shim.grow({"n_tags": len(tag_set)}, like=slice(argument, argument + 2))
        return 1

    def initialize(
        self,
        get_examples: Callable[[], Iterable[Example]],
        *,
        nlp: Language | None = None,
        labels: list[str] | None = None,
    ) -> None:
        validate_get_examples(get_examples, "ArgumentTagger.initialize")
        if labels is None:
            tuples = (item for example in get_examples() for item in get_tuples(example.reference))
            labels = sorted({str(c.kind) for item in tuples for c in item.constraints})
        for label in labels:
            self.add_label(label)
        sizes = {"n_tags": len(TagSet(self.labels)), "n_list_tags": len(LIST_TAGS)}
        self._initialize_model(n_slots=N_SLOTS, n_flags=N_FLAGS, **sizes)

    def predict(self, docs: Iterable[Doc]) -> list[list[Draft]]:
        docs = list(docs)
        found: list[dict[Context, list[Draft]]] = []
        frames: list[Frame] = []
        for index, doc in enumerate(docs):
            contexts, candidates = read_candidates(doc, self._predicates(doc))
            found.append({context: [] for context in contexts})
            frames += self._frames(index, contexts, candidates)
        calls = self._calls(sorted(frames, key=lambda frame: len(frame.words)))  # least padding
        starts, tag_set = doc_starts(docs), TagSet(self.labels)
        outputs = self._run(docs, [_to_batch(call, starts) for call in calls])
        scored = zip(chain(*calls), chain.from_iterable(map(read_scores, outputs)), strict=True)
        for (index, context), group in groupby(scored, lambda pair: _context_id(pair[0])):
            doc = docs[index]
            decoded = [decode(doc, frame, tag_set, scores) for frame, scores in group]
            for draft, _ in decoded:
                draft.confidence = confidence(draft.evidence, self.calibration)
            found[index][context] = finish(doc, context, decoded, self.threshold, self.split_lists)
        for doc, by_context in zip(docs, found, strict=True):
            for context, drafts in by_context.items():
                report_limits(doc, context, drafts)
        return list(map(join_items, docs, found))

    def set_annotations(self, docs: Iterable[Doc], drafts: Sequence[list[Draft]]) -> None:
        register_extension(self.extension)  # an unpickled pipeline has not run `__init__`
        for doc, found in zip(docs, drafts, strict=True):
            set_tuples(doc, found, self.extension, doc.spans.get(self.links_key, ()))

    def score(self, examples: Iterable[Example], **kwargs: Any) -> dict[str, Any]:
        return self.scorer(examples, extension=self.extension, **kwargs) if self.scorer else {}

    def make_targets(self, examples: Sequence[Example]) -> tuple[list[Batch], list[Arrays]]:
        tag_set, frames, allowed = TagSet(self.labels), [], []
        for index, example in enumerate(examples):
            if not (annotation := get_annotation(example.reference)):
                continue
            gold = sorted(gold_tuples(example, annotation).items())
            contexts = find_contexts(example.predicted)
            for context, number in locate(contexts, [anchor for anchor, _ in gold]):
                (anchor, slots), is_bio = gold[number], self.scheme == "bio"
                for slot, labelled in enumerate(slots[:1] if is_bio else slots):
                    marked = predicate_span(labelled[0]) if is_bio else None
                    frames.append(
                        Frame(index, context, anchor, slot, annotation.convention, marked=marked)
                    )
                    allowed.append(tag_set.allowed_classes(frames[-1], *labelled, annotation))
        starts = doc_starts([example.predicted for example in examples])
        calls, remaining = self._calls(frames), iter(allowed)
        targets = [zip(*(next(remaining) for _ in call), strict=True) for call in calls]
        padded = [tuple(pad(arrays, True) for arrays in target) for target in targets]
        return [_to_batch(call, starts) for call in calls], padded

    def output_loss(self, scores: Arrays, allowed: Arrays) -> tuple[float, Arrays]:
        """The last output holds one softmax for each flag."""
        loss, gradients = super().output_loss(scores[:-1], allowed[:-1])
        flags = [
            partial_cross_entropy(scores[-1][:, s], allowed[-1][:, s]) for s in FLAG_SLICES.values()
        ]
        d_flags = _FLAG_WEIGHT * numpy.hstack([gradient for _, gradient in flags])
        return loss + _FLAG_WEIGHT * sum(value for value, _ in flags), (*gradients, d_flags)

    def _predicates(self, doc: Doc) -> SpanGroup:
        if self.predicates_key not in doc.spans:
            raise ValueError(
                f"{self.name} found no doc.spans[{self.predicates_key!r}]. "
                "Put cte_predicate before it, and keep that enabled."
            )
        return doc.spans[self.predicates_key]

    def _frames(
        self, index: int, contexts: list[Context], candidates: list[Candidate]
    ) -> Iterator[Frame]:
        slots: dict[tuple[Context, int], int] = {}
        for context, number in locate(contexts, [anchor for anchor, _, _ in candidates]):
            anchor, score, marked = candidates[number]
            slot = slots[context, anchor] = slots.get((context, anchor), -1) + 1
            at_best = confidence(Evidence(score), self.calibration)
            if at_best >= self.threshold and slot < N_SLOTS:
                frame = Frame(index, context, anchor, slot, self.convention, score, marked)
                if frame.columns:  # a user's span may be whitespace
                    yield frame

    def _calls(self, frames: Iterable[Frame]) -> list[list[Frame]]:
        groups = (
            part
            for _, group in groupby(frames, _context_id)
            for part in minibatch(group, _MAX_FRAMES)
        )
        return [
            list(chain(*call)) for call in self._pack(groups, lambda g: (len(g), len(g[0].words)))
        ]


def _context_id(frame: Frame) -> tuple[int, Context]:
    return frame.doc, frame.context


def _to_batch(frames: list[Frame], starts: list[int]) -> Batch:
    details = [(f.columns.start, len(f.columns), f.slot, f.convention) for f in frames]
    columns = numpy.array(details, dtype="int64").T.copy()
    names = ("starts", "lengths", "slots", "conventions")
    sequences = [[word + starts[frame.doc] for word in frame.words] for frame in frames]
    return padded_batch(sequences, **dict(zip(names, columns, strict=True)))


@Language.factory(
    "cte_argument",
    requires=["doc.sents", "doc.spans"],
    assigns=[f"doc._.{DEFAULT_EXTENSION}"],
    default_config={
        "model": default_model("spacy_cte.ArgumentNetwork.v1"),
        "predicates_key": PREDICATES_KEY,
        "links_key": LINKS_KEY,
        "extension": DEFAULT_EXTENSION,
        "threshold": 0.4,
        "split_lists": True,
        "scheme": "anchor",
        "convention": OWN_CONVENTION,
        "scorer": {"@scorers": "spacy_cte.tuple_scorer.v1"},
    },
    default_score_weights={
        "tuples_f": 0.75,
        "tuples_p": 0.0,
        "tuples_r": 0.0,
        "constraints_f": 0.25,
        "constraints_per_type": None,
    },
)
def make_argument_tagger(
    nlp: Language,
    name: str,
    model: Head,
    predicates_key: str,
    links_key: str,
    extension: str,
    threshold: float,
    split_lists: bool,
    scheme: Scheme,
    convention: int,
    scorer: Scorer | None,
) -> ArgumentTagger:
    return ArgumentTagger(
        nlp.vocab,
        model,
        name,
        predicates_key=predicates_key,
        links_key=links_key,
        extension=extension,
        threshold=threshold,
        split_lists=split_lists,
        scheme=scheme,
        convention=convention,
        scorer=scorer,
    )
