"""Scores for constraints by kind, and for negation, modality, attribution and mood."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy
from spacy.scorer import PRFScore

from ..claims import STATEMENT, Claim
from .tuple_match import Comparison, f_score, match, pair_greedily, shared_words

_MIN_OVERLAP = 0.5
FLAGS = ("negated", "modality", "attribution", "mood")


def pair_claims(gold: Sequence[Claim], predicted: Sequence[Claim]) -> list[tuple[Claim, Claim]]:
    """Pairs whose subject, relation and object match with an F1 of at least 0.5."""

    def bare(claim: Claim) -> Claim:
        return replace(claim, arguments=(), constraints=())

    def score(g: Claim, p: Claim) -> float:
        triple = f_score(*match(bare(g), bare(p)))
        # Tuples that differ only in a constraint tie on the triple; the rest breaks the tie.
        return triple + 1e-3 * f_score(*match(g, p)) if triple >= _MIN_OVERLAP else 0

    scores = numpy.array([score(g, p) for g in gold for p in predicted])
    pairs = pair_greedily(scores.reshape(len(gold), len(predicted)))
    return [(gold[row], predicted[column]) for row, column in pairs]


def score_constraints(comparisons: Iterable[Comparison]) -> dict[str, PRFScore]:
    """Constraints of unpaired tuples count as errors."""
    scores: dict[str, PRFScore] = defaultdict(PRFScore)
    for gold, predicted in comparisons:
        for kind, _ in (c for claim in gold for c in claim.constraints):
            scores[kind].fn += 1
        for kind, _ in (c for claim in predicted for c in claim.constraints):
            scores[kind].fp += 1
        for g, p in pair_claims(gold, predicted):
            hits = [
                a[0] == b[0] and _overlap(a[1], b[1]) for a in g.constraints for b in p.constraints
            ]
            table = numpy.array(hits, dtype=float).reshape(len(g.constraints), len(p.constraints))
            for row, _column in pair_greedily(table):
                score = scores[g.constraints[row][0]]
                score.tp, score.fp, score.fn = score.tp + 1, score.fp - 1, score.fn - 1
    return dict(sorted(scores.items()))


def score_flag(comparisons: Iterable[Comparison], flag: str) -> PRFScore:
    """Scored on paired tuples. The default value (a plain statement) is the negative class."""
    score = PRFScore()
    for comparison in comparisons:
        for pair in pair_claims(*comparison):
            gold, predicted = (getattr(claim, flag) for claim in pair)
            is_right = _overlap(gold, predicted) if flag == "attribution" else gold == predicted
            in_gold, in_prediction = (bool(v) and v != STATEMENT for v in (gold, predicted))
            score.tp += in_gold and is_right
            score.fn += in_gold and not is_right
            score.fp += in_prediction and not is_right
    return score


def _overlap(first: str, second: str) -> bool:
    a, b = first.split(), second.split()
    return bool(a and b) and 2 * shared_words(a, b) / (len(a) + len(b)) >= _MIN_OVERLAP
