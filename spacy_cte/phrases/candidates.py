"""Frequent n-grams that could be phrases."""

import re
from dataclasses import dataclass

import numpy

from ..lexicon import AUXILIARIES, DETERMINERS, NEGATORS, PREPOSITIONS
from .tokens import Tokens

MAX_LENGTH = 6  # tokens
# These may stand inside a phrase. The other function words make it a clause.
_JOINERS = DETERMINERS | PREPOSITIONS | frozenset("- – & 's and or".split())
FUNCTION_WORDS = (
    _JOINERS
    | AUXILIARIES
    | NEGATORS
    | frozenset(
        """but if unless because although though while when where whether that which who
        whom whose what how why this these those there then it its he him his she her they them
        their we our you your my me such each any some both either also so very""".split()
    )
)
_WORD = re.compile(r"[^\W_](?:[\w.'&+/–-]*[\w.+])?")


def is_content(word: str) -> bool:
    return word not in FUNCTION_WORDS and bool(_WORD.fullmatch(word))


@dataclass(frozen=True)
class Candidates:
    words: numpy.ndarray  # (n_candidates, MAX_LENGTH) word ids, padded with 0
    lengths: numpy.ndarray  # (n_candidates,)
    counts: numpy.ndarray  # (n_candidates,)
    # (n_candidates, MAX_LENGTH - 1): counts of the parts before and after each cut, padded with 0
    left_counts: numpy.ndarray
    right_counts: numpy.ndarray
    # (n_occurrences,), sorted by end
    owners: numpy.ndarray
    starts: numpy.ndarray
    ends: numpy.ndarray

    def __len__(self) -> int:
        return len(self.counts)

    def share(self, values: numpy.ndarray) -> numpy.ndarray:
        """Each candidate's mean of a value given for every occurrence."""
        return numpy.bincount(self.owners, values, len(self)) / self.counts

    def sum_words(self, values: numpy.ndarray) -> numpy.ndarray:
        """Each candidate's sum of a value given for every word."""
        return (values[self.words] * (self.words > 0)).sum(axis=1)

    def texts(self, tokens: Tokens) -> list[str]:
        return [" ".join(tokens.words[i] for i in row if i) for row in self.words.tolist()]


def find_candidates(tokens: Tokens, min_count: int) -> Candidates:
    """Grow frequent n-grams a word at a time; keep those with a content word at both ends."""
    ids = tokens.ids
    content = tokens.word_test(is_content)
    is_edge = content[ids]
    is_inner = (content | tokens.word_test(_JOINERS.__contains__))[ids]
    # counts_at[n][i]: the count of the n-gram that starts at token i, or 0 if it is rare
    counts_at = {1: (tokens.word_counts()[ids] * is_inner).astype(numpy.int32)}
    starts = numpy.flatnonzero(counts_at[1] >= min_count)
    grams = ids[starts].astype(numpy.int64)
    parts = []
    n_found = 0
    for length in range(2, MAX_LENGTH + 1):
        extends = counts_at[length - 1][starts + 1] >= min_count
        starts = starts[extends]
        pairs = grams[extends] * len(tokens.words) + ids[starts + length - 1]
        _, grams, counts = numpy.unique(pairs, return_inverse=True, return_counts=True)
        is_frequent = counts[grams] >= min_count
        starts, grams = starts[is_frequent], grams[is_frequent]
        counts_at[length] = numpy.zeros(len(ids), dtype=numpy.int32)
        counts_at[length][starts] = counts[grams]

        kept = is_edge[starts] & is_edge[starts + length - 1]
        _, firsts, owners = numpy.unique(grams[kept], return_index=True, return_inverse=True)
        at = starts[kept]
        parts.append(
            (*_describe(ids, counts_at, at[firsts], length), owners + n_found, at, at + length)
        )
        n_found += len(firsts)
    *columns, owners, starts, ends = map(numpy.concatenate, zip(*parts, strict=True))
    words, lengths, counts, left, right = columns
    order = numpy.argsort(ends, kind="stable")
    return Candidates(
        words, lengths, counts, left, right, owners[order], starts[order], ends[order]
    )


def _describe(
    ids: numpy.ndarray, counts_at: dict[int, numpy.ndarray], at: numpy.ndarray, length: int
) -> tuple[numpy.ndarray, ...]:
    words = numpy.zeros((len(at), MAX_LENGTH), dtype=ids.dtype)
    words[:, :length] = ids[at[:, None] + numpy.arange(length)]
    left, right = numpy.zeros((2, len(at), MAX_LENGTH - 1))
    for cut in range(1, length):
        left[:, cut - 1] = counts_at[cut][at]
        right[:, cut - 1] = counts_at[length - cut][at + cut]
    return words, numpy.full(len(at), length), counts_at[length][at], left, right
