"""A tuple's confidence, from the probabilities that the two stages gave it."""

from collections.abc import Sequence
from math import exp, log

from ..drafts import Evidence

_TAG_WEIGHT = 3
_FLOOR = 1e-3  # keeps a logit finite, and one saturated input from outweighing the rest


def logits(evidence: Evidence) -> list[float]:
    """What a calibration weighs: a constant, and the logit of each probability."""
    return [1.0, *(log((p + _FLOOR) / (1 - p + _FLOOR)) for p in evidence)]


def confidence(evidence: Evidence, weights: Sequence[float] | None) -> float:
    """With the `weights` of a calibration, the probability that the tuple is correct.

    Without them it only ranks. It never falls as the evidence rises.
    """
    if weights is None:
        return evidence.predicate * evidence.fields**_TAG_WEIGHT
    return 1 / (1 + exp(-sum(w * x for w, x in zip(weights, logits(evidence), strict=True))))
