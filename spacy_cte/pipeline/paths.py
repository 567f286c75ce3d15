"""The best sequence of tags for a frame. Word by word, the best tags leave holes in fields."""

from functools import cache

import numpy

from ..drafts import FIELD_LABELS, RELATION

# Costs in nats, chosen on dev.
RESUME_COST = 3.0  # a field goes on after a gap, or starts without its begin tag
RELATION_RESUME_COST = 1.0  # gaps are usual in a relation
DANGLING_COST = 2.0  # a field other than the relation ends in a word such as "of" or "the"


@cache
def _transition_costs(n_tags: int) -> numpy.ndarray:
    """(2, from, to): the costs after an ordinary word, and after one that cannot end a field."""
    tags = numpy.arange(n_tags)
    label, is_inside = (tags - 1) // 2, (tags > 0) & (tags % 2 == 0)
    is_relation = label == FIELD_LABELS.index(RELATION)
    continues = is_inside & (label[:, None] == label)
    resume = (is_inside & ~continues) * numpy.where(is_relation, RELATION_RESUME_COST, RESUME_COST)
    dangling = ((tags > 0) & ~is_relation)[:, None] & ~continues
    return numpy.stack([resume, resume + DANGLING_COST * dangling])


def best_path(probabilities: numpy.ndarray, is_open: numpy.ndarray) -> numpy.ndarray:
    """Viterbi. probabilities: (seq_len, n_tags); is_open: the words that cannot end a field."""
    costs = _transition_costs(probabilities.shape[1])
    path = probabilities.argmax(axis=1)
    kinds = is_open[:-1].astype(int)
    if not costs[0, 0, path[0]] and not costs[kinds, path[:-1], path[1:]].any():
        return path  # no other can be better
    scores = numpy.log(probabilities + 1e-9)
    totals, choices = scores[0] - costs[0, 0], []
    for kind, score in zip(kinds.tolist(), scores[1:], strict=True):
        options = totals[:, None] - costs[kind]
        choices.append(options.argmax(axis=0))
        totals = options.max(axis=0) + score
    path[-1] = totals.argmax()
    for position in reversed(range(len(choices))):
        path[position] = choices[position][path[position + 1]]
    return path
