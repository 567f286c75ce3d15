"""Phrasal segmentation, shared by the miner and the component."""

from bisect import bisect_right
from collections.abc import Sequence


def best_matches(starts: Sequence[int], ends: Sequence[int], gains: Sequence[float]) -> list[int]:
    """Indices of the non-overlapping matches with the largest total gain. `ends` must be sorted.

    With a gain of log P(phrase) - sum(log P(word)) this is the Viterbi segmentation of
    Shang et al. (2018), without a step for the words that no match covers.
    """
    totals = [0.0]  # totals[i]: the best that the first i matches can do
    for start, gain in zip(starts, gains, strict=True):
        totals.append(max(totals[-1], gain + totals[bisect_right(ends, start)]))
    chosen = []
    index = len(gains)
    while index:
        index -= 1
        if totals[index + 1] > totals[index]:
            chosen.append(index)
            index = bisect_right(ends, starts[index])
    return chosen[::-1]
