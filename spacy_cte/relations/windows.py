"""The network's inputs: a sentence as word pieces, in overlapping windows if it is long."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy

from .sentences import Sentence

MAX_PIECES = 384  # of a window
MAX_ENTITIES = 48  # of a window
MAX_WORD_PIECES = 16  # further pieces of a word are not read
N_SHAPES = 6
TYPE_PIECES = 6
_MAX_WORD_CHARACTERS = 100

Arrays = dict[str, numpy.ndarray]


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
    """Each window starts in the middle of the one before it, by words and by entities."""
    opening, unknown, closing = _special_pieces(tokenizer)
    clipped = [word[:_MAX_WORD_CHARACTERS] for word in sentence.words]
    words = [pieces[:MAX_WORD_PIECES] or [unknown] for pieces in split_words(tokenizer, clipped)]
    names = sorted({entity.type for entity in sentence.entities})
    types = {
        name: [*pieces, *[-1] * TYPE_PIECES][:TYPE_PIECES]
        for name, pieces in zip(names, split_words(tokenizer, names), strict=True)
    }
    offsets = numpy.cumsum([0, *map(len, words)])
    starts = numpy.array([entity.start for entity in sentence.entities], dtype=int)
    first = last = 0
    earlier: list[int] = []
    while last < len(words):
        last = int(numpy.searchsorted(offsets, offsets[first] + MAX_PIECES - 2, "right")) - 1
        low, high = numpy.searchsorted(starts, [first, last]).tolist()
        if high - low > MAX_ENTITIES:
            high = low + MAX_ENTITIES
            last = max(first + 1, int(starts[high]))
        held = [index for index in range(low, high) if sentence.entities[index].end <= last]
        entities = [sentence.entities[index] for index in held]
        is_old = numpy.isin(held, earlier)
        places = offsets[first : last + 1] - offsets[first] + 1
        shapes = [_shape(word) for word in sentence.words[first:last]]
        bounds = [(places[e.start - first], places[e.end - first] - 1) for e in entities]
        yield Window(
            sentence,
            first,
            places[:-1],
            held,
            ~(is_old[:, None] & is_old) & ~numpy.eye(len(held), dtype=bool),
            numpy.concatenate([[opening], *words[first:last], [closing]]),
            numpy.pad(numpy.repeat(shapes, numpy.diff(places)), 1),
            numpy.array(bounds, dtype=int).reshape(-1, 2),
            numpy.array([types[e.type] for e in entities], dtype=int).reshape(-1, TYPE_PIECES),
        )
        middle = int(numpy.searchsorted(offsets, (offsets[first] + offsets[last]) // 2))
        if high - low > MAX_ENTITIES // 2:
            middle = min(middle, int(starts[(low + high) // 2]))
        first, earlier = max(first + 1, middle), held


def split_words(tokenizer: Any, words: Sequence[str]) -> list[list[int]]:
    """The word pieces of each word."""
    encoding = tokenizer.encode(
        list(words),
        is_pretokenized=True,
        add_special_tokens=False,
    )
    pieces: list[list[int]] = [[] for _ in words]
    for word, piece in zip(encoding.word_ids, encoding.ids, strict=True):
        pieces[word].append(piece)
    return pieces


def stack_windows(windows: Sequence[Window]) -> Arrays:
    """One call of the network. Padding is -1."""
    inputs = {
        name: pad([getattr(window, name) for window in windows], -1)
        for name in ("pieces", "shapes", "bounds", "types")
    }
    return inputs | {"wanted": pad([window.wanted for window in windows], False)}


def pad(arrays: Sequence[numpy.ndarray], value: float) -> numpy.ndarray:
    """Stack arrays of one rank. No axis is left empty, which ONNX Runtime would refuse."""
    shape = numpy.max([array.shape for array in arrays], axis=0).clip(min=1)
    stacked = numpy.full((len(arrays), *shape), value, dtype=arrays[0].dtype)
    for row, array in zip(stacked, arrays, strict=True):
        row[tuple(map(slice, array.shape))] = array
    return stacked


def _special_pieces(tokenizer: Any) -> tuple[int, int, int]:
    opening, closing = tokenizer.encode("").ids
    return opening, tokenizer.token_to_id("_"), closing


def _shape(word: str) -> int:
    """An uncased encoder cannot see these."""
    if word[:1].isupper():
        return 2 if len(word) > 1 and word.isupper() else 1
    return 3 if word.islower() else 4 if word[:1].isdigit() else 5
