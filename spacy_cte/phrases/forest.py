"""Robust positive-only distant training (Shang et al. 2018, section 4.1).

Each unpruned tree sees a small sample of both pools, so the true phrases that hide in the
negative pool mislead different trees, and the vote outweighs them.
"""

from collections.abc import Sequence

import numpy

_N_TREES = 200
_SAMPLE = 200  # from each pool
_N_TRIES = 12  # random splits compared at a node


def vote(
    features: numpy.ndarray, pools: Sequence[numpy.ndarray], random: numpy.random.Generator
) -> numpy.ndarray:
    """For each row of (n_candidates, n_features), the share of trees that call it a phrase.

    `pools` are the rows of each kind of positive, and are drawn from equally; all other rows
    are the negative pool. A tree has no vote on the rows that it was grown from.
    """
    columns = numpy.ascontiguousarray(features.T, dtype=numpy.float32)
    rows = numpy.arange(len(features))
    negatives = numpy.setdiff1d(rows, numpy.concatenate(pools))
    size = min(_SAMPLE, len(negatives) // 2, sum(map(len, pools)) // 2) // len(pools)
    labels = numpy.repeat([True, False], size * len(pools))
    votes, voters = numpy.zeros((2, len(rows)))
    for _ in range(_N_TREES):
        draws = [random.choice(pool, size) for pool in (*pools, *[negatives] * len(pools))]
        sample = numpy.concatenate(draws)
        unseen = numpy.delete(rows, sample)
        voters[unseen] += 1
        # A tree is applied while it grows, so it is never stored.
        nodes = [(sample, labels, unseen)]
        while nodes:
            seen, is_phrase, reached = nodes.pop()
            split = _best_split(columns[:, seen], is_phrase, random)
            if split is None:
                votes[reached] += is_phrase.mean()
                continue
            column, threshold = columns[split[0]], split[1]
            low, goes_low = column[seen] <= threshold, column[reached] <= threshold
            nodes.append((seen[low], is_phrase[low], reached[goes_low]))
            nodes.append((seen[~low], is_phrase[~low], reached[~goes_low]))
    return votes / numpy.maximum(voters, 1)


def _best_split(
    columns: numpy.ndarray, labels: numpy.ndarray, random: numpy.random.Generator
) -> tuple[int, float] | None:
    """The purest of some random splits, by Gini impurity; None at a leaf."""
    if labels.all() or not labels.any():
        return None
    highest = columns.max(axis=1)
    varied = numpy.flatnonzero(columns.min(axis=1) < highest)
    if not len(varied):
        return None
    tried = varied[random.integers(len(varied), size=_N_TRIES)]
    values = columns[tried]
    # A threshold is one of the values below the highest, so that neither side is empty.
    picks = (random.random(values.shape) + (values < highest[tried, None])).argmax(axis=1)
    thresholds = values[numpy.arange(_N_TRIES), picks]
    low = values <= thresholds[:, None]
    n_low, n_low_positive = low.sum(axis=1), (low & labels).sum(axis=1)
    n_high, n_high_positive = len(labels) - n_low, labels.sum() - n_low_positive
    best = (n_low_positive**2 / n_low + n_high_positive**2 / n_high).argmax()
    return int(tried[best]), float(thresholds[best])
