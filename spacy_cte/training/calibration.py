"""Make confidence the probability that a tuple is correct, and choose the threshold on dev."""

from collections.abc import Iterator, Sequence
from operator import attrgetter
from typing import Any

import numpy
from spacy.language import Language
from spacy.tokens import Doc

from ..annotation import OWN_CONVENTION, get_annotation
from ..drafts import Draft
from ..pipeline.confidence import logits
from ..scoring.reliability import correctness
from ..scoring.scorer import claims_of, score_claims
from ..tuples import set_tuples

_RIDGE = 1.0  # keeps the weights finite when a small set has no wrong tuple
_NEWTON_STEPS = 25
_THRESHOLD_STEP = 0.05


def calibrate(nlp: Language, references: Sequence[Doc]) -> float:
    """Fit `cte_argument` to the references in our convention. Returns the threshold with the
    best tuple F1 on all of them. `nlp` must have been loaded with a threshold of 0."""
    tagger: Any = nlp.get_pipe("cte_argument")
    own = [
        doc for doc in references if (a := get_annotation(doc)) and a.convention == OWN_CONVENTION
    ]
    features, outcomes = [], []
    for reference, (doc, drafts) in zip(own, _predict(nlp, own), strict=True):
        set_tuples(doc, drafts)
        features += [logits(draft.evidence) for draft in drafts]
        outcomes += correctness((claims_of(reference), claims_of(doc)))
    if outcomes:
        tagger.cfg["calibration"] = fit_rising(numpy.array(features), numpy.array(outcomes))
    docs = nlp.pipe(doc.text for doc in references)
    predicted = (claims_of(doc, tagger.extension) for doc in docs)
    best = score_claims(zip(references, predicted, strict=True))["tuples_best_threshold"] or 0
    return round(round(best / _THRESHOLD_STEP) * _THRESHOLD_STEP, 2)


def fit_rising(features: numpy.ndarray, outcomes: numpy.ndarray) -> list[float]:
    """Logistic regression in which only the first weight, the constant's, may be negative."""
    weights = numpy.zeros(features.shape[1])
    for _ in range(_NEWTON_STEPS):
        predicted = 1 / (1 + numpy.exp(-features @ weights))
        gradient = features.T @ (predicted - outcomes) + _RIDGE * weights
        curvature = features.T * (predicted * (1 - predicted)) @ features
        weights -= numpy.linalg.solve(curvature + _RIDGE * numpy.eye(len(weights)), gradient)
    if weights[1:].min() >= 0:
        return weights.tolist()
    return fit_rising(features * (numpy.arange(len(weights)) != 1 + weights[1:].argmin()), outcomes)


def _predict(nlp: Language, references: Sequence[Doc]) -> Iterator[tuple[Doc, list[Draft]]]:
    """Each text's drafts, in the order in which a Doc gives its tuples."""
    tagger: Any = nlp.get_pipe("cte_argument")
    later = nlp.pipe_names[nlp.pipe_names.index("cte_argument") :]
    for doc in nlp.pipe((doc.text for doc in references), disable=later):
        yield doc, sorted(tagger.predict([doc])[0], key=attrgetter("anchor"))
