"""The best sequence of tags for a frame. Word by word, the best tags leave holes in fields."""

from collections.abc import Callable, Iterable
from functools import cache
from itertools import groupby, pairwise
from math import exp, inf
from operator import itemgetter

import numpy

from ..drafts import FIELD_LABELS, RELATION
from .tagging import OUTSIDE

# Costs in nats, chosen on dev.
RESUME_COST = 3.0  # a field goes on after a gap, or starts without its begin tag
RELATION_RESUME_COST = 1.0  # gaps are usual in a relation
DANGLING_COST = 2.0  # a field other than the relation ends in a word such as "of" or "the"
# Changing one tag changes two transitions, so it can save no more than this.
_MAX_SAVING = 2 * (RESUME_COST + DANGLING_COST)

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

    def costs_into(column: int) -> Costs:
        return opened if column and is_open(column - 1) else closed

    steps = enumerate(pairwise([OUTSIDE, *best_tags]))
    total = sum([costs_into(column)[a][b] for column, (a, b) in steps if opened[a][b]])
    if not total:
        return best_tags
    # A tag that loses more than the path can save is in no better path. Few are left.
    rows = probabilities[: len(best_tags)]
    is_close = rows >= exp(-min(total, _MAX_SAVING)) * rows.max(axis=1, keepdims=True)
    columns, tags = is_close.nonzero()
    options = zip(columns.tolist(), tags.tolist(), numpy.log(rows[is_close]).tolist(), strict=True)
    return _viterbi(options, costs_into)


def _viterbi(
    options: Iterable[tuple[int, int, float]], costs_into: Callable[[int], Costs]
) -> list[int]:
    """Each option is a column, a tag for it and its score; the columns ascend."""
    paths = [(0.0, [OUTSIDE])]
    for column, group in groupby(options, itemgetter(0)):
        costs, longer = costs_into(column), []
        for _, tag, score in group:
            best, before = -inf, paths[0][1]
            for total, path in paths:
                if (total := total - costs[path[-1]][tag]) > best:
                    best, before = total, path
            longer.append((best + score, [*before, tag]))
        paths = longer
    return max(paths)[1][1:]
