"""The best sequence of tags for a frame. Word by word, the best tags leave holes in fields."""

from collections.abc import Callable
from functools import cache
from itertools import groupby, pairwise
from math import exp
from operator import itemgetter
from typing import Any

import numpy

from ..drafts import FIELD_LABELS, RELATION
from .tagging import OUTSIDE

# Costs in nats, chosen on dev.
RESUME_COST = 3.0  # a field goes on after a gap, or starts without its begin tag
RELATION_RESUME_COST = 1.0  # gaps are usual in a relation
DANGLING_COST = 2.0  # a field other than the relation ends in a word such as "of" or "the"
# Changing one tag changes two transitions, so a tag this much less likely than the best never wins.
_LEAST_SHARE = exp(-2 * (RESUME_COST + DANGLING_COST))

Costs = list[list[float]]  # by the tag before, then by the tag after


@cache
def transition_costs(n_tags: int) -> tuple[Costs, Costs]:
    """After an ordinary word, and after one that cannot end a field."""
    tags = numpy.arange(n_tags)
    label, is_inside = (tags - 1) // 2, (tags > 0) & (tags % 2 == 0)
    is_relation = label == FIELD_LABELS.index(RELATION)
    continues = is_inside & (label[:, None] == label)
    resume = (is_inside & ~continues) * numpy.where(is_relation, RELATION_RESUME_COST, RESUME_COST)
    dangling = ((tags > 0) & ~is_relation)[:, None] & ~continues
    return resume.tolist(), (resume + DANGLING_COST * dangling).tolist()


def best_path(
    probabilities: numpy.ndarray, best_tags: list[int], is_open: Callable[[int], bool]
) -> list[int]:
    """probabilities: (seq_len, n_tags); is_open: whether a column's word cannot end a field."""
    closed, opened = transition_costs(probabilities.shape[1])
    for column, (before, tag) in enumerate(pairwise([OUTSIDE, *best_tags]), -1):
        if opened[before][tag] and (closed[before][tag] or is_open(column)):
            tables = [opened if is_open(c) else closed for c in range(len(best_tags) - 1)]
            return _viterbi(probabilities[: len(best_tags)], [closed, *tables])
    return best_tags  # it costs nothing, so no other can be better


def _viterbi(probabilities: numpy.ndarray, tables: list[Costs]) -> list[int]:
    columns, tags = (probabilities >= _LEAST_SHARE * probabilities.max(1, keepdims=True)).nonzero()
    scores = numpy.log(probabilities[columns, tags])
    # Each path: its score, its last tag, and the path before that.
    paths: list[tuple[float, int, Any]] = [(0.0, OUTSIDE, None)]
    options = zip(columns.tolist(), tags.tolist(), scores.tolist(), strict=True)
    for column, group in groupby(options, itemgetter(0)):
        costs, longer = tables[column], []
        for _, tag, score in group:
            totals = [total - costs[before][tag] for total, before, _ in paths]
            best = max(totals)
            longer.append((best + score, tag, paths[totals.index(best)]))
        paths = longer
    path, found = max(paths, key=itemgetter(0)), []
    while path[2]:
        found.append(path[1])
        path = path[2]
    return found[::-1]
