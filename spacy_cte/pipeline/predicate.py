"""`cte_predicate`, stage one: the words that anchor a tuple."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any

import numpy
from spacy.language import Language
from spacy.scorer import PRFScore
from spacy.tokens import Doc, Span, SpanGroup
from spacy.training import Example
from spacy.vocab import Vocab

from ..annotation import OWN_CONVENTION, get_annotation
from ..models.heads import Arrays, Batch, Head
from ..models.spans import sentence_words
from .defaults import PREDICATES_KEY, default_model
from .frames import N_SLOTS, gold_tuples
from .head_pipe import HeadPipe, doc_starts, softmax


class PredicateFinder(HeadPipe):
    """Writes one span for each expected tuple, with probabilities in `attrs["scores"]`."""

    def __init__(
        self, vocab: Vocab, model: Head, name: str, *, spans_key: str, threshold: float
    ) -> None:
        if not 0 < threshold <= 1:
            raise ValueError(f"{name}: threshold must be above 0 and at most 1, not {threshold}.")
        self.vocab, self.model, self.name, self.cfg = vocab, model, name, {}
        self.spans_key, self.threshold = spans_key, threshold

    def initialize(
        self, get_examples: Callable[[], Iterable[Example]], *, nlp: Language | None = None
    ) -> None:
        self._initialize_model(get_examples)

    def predict(self, docs: Iterable[Doc]) -> list[numpy.ndarray]:
        """For each Doc, (n_tokens, n_slots): P(the token anchors more than `slot` tuples)."""
        docs = list(docs)
        starts = doc_starts(docs)
        sentences = [
            s + at for doc, at in zip(docs, starts, strict=False) for s in sentence_words(doc)
        ]
        rows = map(numpy.concatenate, self._pack(sentences, len))
        batches = [Batch(r, (numpy.full(len(r), OWN_CONVENTION, dtype="int64"),)) for r in rows]
        scores = numpy.zeros((starts[-1], N_SLOTS), dtype="float32")
        for batch, (logits,) in zip(batches, self._run(docs, batches), strict=True):
            scores[batch.rows] = softmax(logits)[:, :0:-1].cumsum(axis=1)[:, ::-1]
        return numpy.split(scores, starts[1:-1])[: len(docs)]

    def set_annotations(self, docs: Iterable[Doc], scores: Sequence[numpy.ndarray]) -> None:
        for doc, table in zip(docs, scores, strict=True):
            found = table >= self.threshold
            spans = [Span(doc, token, token + 1) for token in found.nonzero()[0].tolist()]
            attrs = {"scores": table[found].tolist()}
            doc.spans[self.spans_key] = SpanGroup(
                doc, name=self.spans_key, attrs=attrs, spans=spans
            )

    def make_targets(self, examples: Sequence[Example]) -> tuple[list[Batch], list[Arrays]]:
        starts = doc_starts([example.predicted for example in examples])
        allowed = numpy.ones((starts[-1], N_SLOTS + 1), dtype=bool)
        conventions = numpy.zeros(starts[-1], dtype="int64")
        for example, start in zip(examples, starts, strict=False):
            annotation = get_annotation(example.reference)
            if not annotation or "predicates" in annotation.silent:
                continue
            conventions[start : start + len(example)] = annotation.convention
            for words in sentence_words(example.predicted):
                allowed[start + words, 1:] = False
            for anchor, slots in gold_tuples(example, annotation).items():
                allowed[start + anchor] = numpy.arange(N_SLOTS + 1) == len(slots)
        rows = numpy.flatnonzero(~allowed.all(axis=1))
        return ([Batch(rows, (conventions[rows],))], [(allowed[rows],)]) if len(rows) else ([], [])

    def score(self, examples: Iterable[Example], **kwargs: Any) -> dict[str, float | None]:
        """Anchors with a probability of at least a half, against the reference's anchors."""
        score = PRFScore()
        for example in examples:
            annotation = get_annotation(example.reference)
            if annotation and "predicates" not in annotation.silent:
                spans = example.predicted.spans[self.spans_key]
                scored = zip(spans, spans.attrs["scores"], strict=True)
                found = {span.start for span, probability in scored if probability >= 0.5}
                score.score_set(found, set(gold_tuples(example, annotation)))
        return {"predicates_f": score.fscore if len(score) else None}


@Language.factory(
    "cte_predicate",
    requires=["doc.sents"],
    assigns=["doc.spans"],
    default_config={
        "model": default_model("spacy_cte.PredicateNetwork.v1"),
        "spans_key": PREDICATES_KEY,
        "threshold": 0.1,
    },
    default_score_weights={"predicates_f": 0.0},
)
def make_predicate_finder(
    nlp: Language, name: str, model: Head, spans_key: str, threshold: float
) -> PredicateFinder:
    return PredicateFinder(nlp.vocab, model, name, spans_key=spans_key, threshold=threshold)
