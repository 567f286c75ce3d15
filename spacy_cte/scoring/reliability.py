"""Whether a pipeline's confidence, and its plain statements, can be taken at their word."""

from collections.abc import Iterable

import numpy

from ..claims import CONDITIONAL, STATEMENT, Claim
from .qualifiers import pair_claims
from .tuple_match import Comparison

_N_BINS = 10


def correctness(comparison: Comparison) -> list[bool]:
    """For each predicted tuple, whether it has a gold partner."""
    paired = {id(predicted) for _, predicted in pair_claims(*comparison)}
    return [id(claim) in paired for claim in comparison[1]]


def calibration_error(comparisons: Iterable[Comparison]) -> float | None:
    """The mean gap between confidence and the share of correct tuples, in equally wide bins."""
    outcomes = [
        (claim.confidence, is_correct)
        for comparison in comparisons
        for claim, is_correct in zip(comparison[1], correctness(comparison), strict=True)
    ]
    if not outcomes:
        return None
    confidences, correct = numpy.array(outcomes).T
    bins = numpy.minimum(confidences * _N_BINS, _N_BINS - 1).astype(int)
    return float(abs(numpy.bincount(bins, confidences - correct)).sum() / len(outcomes))


def false_plain_share(comparisons: Iterable[Comparison]) -> float | None:
    """Of the paired tuples that are given as plain statements, those whose partner is none."""
    pairs = (pair for comparison in comparisons for pair in pair_claims(*comparison))
    wrong = [not _is_plain(gold) for gold, predicted in pairs if _is_plain(predicted)]
    return sum(wrong) / len(wrong) if wrong else None


def _is_plain(claim: Claim) -> bool:
    is_conditional = any(kind == CONDITIONAL for kind, _ in claim.constraints)
    return not (claim.negated or claim.attribution or is_conditional or claim.mood != STATEMENT)
