"""CaRB's tuple match: precision and recall from the words that tuples share, field by field."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy

from ..claims import Claim

_BE = frozenset("be is am are was were been being".split())
_REPORTING = ("said", "says", "told", "added", "adds")

# The gold and the predicted claims of one sentence.
Comparison = tuple[Sequence[Claim], Sequence[Claim]]


@dataclass(frozen=True)
class MatchScores:
    precision: float
    recall: float
    f1: float
    best_f1: float  # over all confidence thresholds
    best_threshold: float
    auc: float


def f_score(precision: float, recall: float) -> float:
    return 2 * precision * recall / (precision + recall) if precision + recall else 0.0


def shared_words(gold: Sequence[str], predicted: Sequence[str]) -> int:
    return (Counter(gold) & Counter(predicted)).total()


def match(gold: Claim, predicted: Claim) -> tuple[float, float]:
    """The precision and recall of one predicted tuple against one gold tuple."""
    gold_relation, relation = gold.relation.split(), predicted.relation.split()
    shared = shared_words(gold_relation, relation)
    if "be" in Counter(relation) - Counter(gold_relation) and _BE.intersection(gold_relation):
        shared += 1
    if not shared:
        return 0.0, 0.0

    def score(arguments: Sequence[list[str]]) -> tuple[float, float]:
        common, n_gold, n_predicted = shared, len(gold_relation), len(relation)
        for gold_words, words in zip(_arguments(gold), arguments, strict=True):
            # As in CaRB's own code: a field that gold lacks is free, one that it has is required.
            if gold_words and not words:
                return 0.0, 0.0
            common += shared_words(gold_words, words)
            n_gold += len(gold_words)
            n_predicted += len(words) if gold_words else 0
        return common / n_predicted, common / n_gold

    straight = score(_arguments(predicted))
    if any(verb in gold.relation for verb in _REPORTING):
        return max(straight, score(_arguments(predicted)[::-1]))
    return straight


def _arguments(claim: Claim) -> tuple[list[str], list[str]]:
    rest = [claim.object, *claim.arguments, *(text for _, text in claim.constraints)]
    return claim.subject.split(), " ".join(rest).split()


def pair_greedily(scores: numpy.ndarray) -> list[tuple[int, int]]:
    """One-to-one (row, column) pairs with a score above zero, best first."""
    pairs: dict[int, int] = {}
    for flat in numpy.argsort(-scores, axis=None, kind="stable").tolist():
        row, column = divmod(flat, scores.shape[1])
        if scores[row, column] > 0 and row not in pairs and column not in pairs.values():
            pairs[row] = column
    return list(pairs.items())


def score_tuples(comparisons: Iterable[Comparison]) -> MatchScores:
    n_gold = 0
    # What each confidence adds to (precision sum, recall sum, predictions) as the threshold falls.
    gains: dict[float, numpy.ndarray] = {}
    for gold, predicted in comparisons:
        n_gold += len(gold)
        table = numpy.array([match(g, p) for g in gold for p in predicted])
        table = table.reshape(len(gold), len(predicted), 2)
        confidences = numpy.array([claim.confidence for claim in predicted])
        above = numpy.zeros(3)
        for threshold in sorted(set(confidences.tolist()), reverse=True):
            precisions, recalls = table[:, confidences >= threshold].transpose(2, 0, 1)
            paired = sum(precisions[pair] for pair in pair_greedily(precisions))
            sums = numpy.array([paired, recalls.max(axis=1).sum(), recalls.shape[1]])
            gains[threshold] = gains.get(threshold, 0) + sums - above
            above = sums
    if not gains or not n_gold:
        return MatchScores(0, 0, 0, 0, 0, 0)
    thresholds = sorted(gains, reverse=True)
    paired_sums, recalled, n_predicted = numpy.cumsum([gains[t] for t in thresholds], axis=0).T
    precision, recall = (paired_sums / n_predicted).tolist(), (recalled / n_gold).tolist()
    f1 = list(map(f_score, precision, recall))
    auc = float(numpy.trapezoid([1, *precision], [0, *recall]))
    return MatchScores(
        precision[-1], recall[-1], f1[-1], max(f1), thresholds[f1.index(max(f1))], auc
    )
