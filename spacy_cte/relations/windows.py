"""The network's inputs: a sentence as word pieces, in overlapping windows if it is long."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate
from typing import Any

import numpy

from ..models.heads import pad
from .sentences import Entity, Sentence

MAX_PIECES = 384  # of a window
MAX_ENTITIES = 48  # of a window
MAX_WORD_PIECES = 16  # further pieces of a word are not read
N_SHAPES = 6
TYPE_PIECES = 6
_MAX_WORD_CHARACTERS = 100


@dataclass(eq=False)
class Window:
    sentence: Sentence
    first_word: int
    word_pieces: numpy.ndarray  # (n_words,): the position of each word's first piece
    entities: list[int]  # positions in the sentence's entities
    wanted: numpy.ndarray  # (n_entities, n_entities): the pairs that no earlier window holds
    pieces: numpy.ndarray  # (n_pieces,)
    shapes: numpy.ndarray  # (n_pieces,)
    bounds: numpy.ndarray  # (n_entities, 2): first and last piece
    types: numpy.ndarray  # (n_entities, n_type_pieces): the type's name, padded with -1


def make_windows(tokenizer: Any, sentence: Sentence) -> Iterator[Window]:
    opening, closing = tokenizer.encode("").ids
    unreadable = [tokenizer.token_to_id("_")]  # stands for a word that has no piece
    clipped = [word[:_MAX_WORD_CHARACTERS] for word in sentence.words]
    words = [pieces[:MAX_WORD_PIECES] or unreadable for pieces in split_words(tokenizer, clipped)]
    names = sorted({entity.type for entity in sentence.entities})
    types = {
        name: [*pieces, *[-1] * TYPE_PIECES][:TYPE_PIECES]
        for name, pieces in zip(names, split_words(tokenizer, names), strict=True)
    }
    offsets = list(accumulate(map(len, words), initial=0))
    earlier: list[int] = []
    for first, end, held in _extents(offsets, sentence.entities):
        entities = [sentence.entities[index] for index in held]
        shift = 1 - offsets[first]
        is_new = numpy.array([index not in earlier for index in held], dtype=bool)
        wanted = is_new[:, None] | is_new
        numpy.fill_diagonal(wanted, False)
        pieces, shapes = [opening], [0]
        for text, own in zip(sentence.words[first:end], words[first:end], strict=True):
            pieces += own
            shapes += [_shape(text)] * len(own)
        bounds = [(offsets[e.start] + shift, offsets[e.end] + shift - 1) for e in entities]
        yield Window(
            sentence,
            first,
            numpy.array(offsets[first:end]) + shift,
            held,
            wanted,
            numpy.array([*pieces, closing]),
            numpy.array([*shapes, 0]),
            numpy.array(bounds, dtype=int).reshape(-1, 2),
            numpy.array([types[e.type] for e in entities], dtype=int).reshape(-1, TYPE_PIECES),
        )
        earlier = held


def _extents(
    offsets: Sequence[int], entities: Sequence[Entity]
) -> Iterator[tuple[int, int, list[int]]]:
    """Each window's range of words, and the entities inside it. `offsets` are the words' pieces.

    A window starts in the middle of the one before it, by pieces or by entities.
    """
    starts = [entity.start for entity in entities]
    first = end = 0
    while end < len(offsets) - 1:
        end = bisect_right(offsets, offsets[first] + MAX_PIECES - 2) - 1
        low, high = bisect_left(starts, first), bisect_left(starts, end)
        if high - low > MAX_ENTITIES:
            high = low + MAX_ENTITIES
            end = max(first + 1, starts[high])
        yield first, end, [index for index in range(low, high) if entities[index].end <= end]
        middle = bisect_left(offsets, (offsets[first] + offsets[end]) // 2)
        if high - low > MAX_ENTITIES // 2:
            middle = min(middle, starts[(low + high) // 2])
        first = max(first + 1, middle)


def split_words(tokenizer: Any, words: Sequence[str]) -> list[list[int]]:
    """The word pieces of each word."""
    encoding = tokenizer.encode(list(words), is_pretokenized=True, add_special_tokens=False)
    pieces: list[list[int]] = [[] for _ in words]
    for word, piece in zip(encoding.word_ids, encoding.ids, strict=True):
        pieces[word].append(piece)
    return pieces


def stack_windows(windows: Sequence[Window]) -> dict[str, numpy.ndarray]:
    """One call of the network. Padding is -1."""
    inputs = {
        name: pad([getattr(window, name) for window in windows], -1)
        for name in ("pieces", "shapes", "bounds", "types")
    }
    return inputs | {"wanted": pad([window.wanted for window in windows], False)}


def _shape(word: str) -> int:
    """An uncased encoder cannot see these."""
    if word[:1].isupper():
        return 2 if len(word) > 1 and word.isupper() else 1
    return 3 if word.islower() else 4 if word[:1].isdigit() else 5
