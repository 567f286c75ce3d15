"""Grouping a stream into batches of bounded size."""

from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

from spacy.tokens import Doc

Item = TypeVar("Item")

BATCH_WORDS = 8192  # each word of a batch holds a vector of 1.5 kB


def bounded_batches(
    items: Iterable[Item], length_of: Callable[[Item], int], max_length: int, max_items: int
) -> Iterator[list[Item]]:
    """In order. An item that is longer than `max_length` is a batch of its own."""
    batch: list[Item] = []
    length = 0
    for item in items:
        own_length = length_of(item)
        if batch and length + own_length > max_length:
            yield batch
            batch, length = [], 0
        batch.append(item)
        length += own_length
        if length >= max_length or len(batch) == max_items:  # without waiting for another item
            yield batch
            batch, length = [], 0
    if batch:
        yield batch


def pipe_bounded(
    pipe: Callable[..., Iterable[Doc]], stream: Iterable[Doc], *, batch_size: int = 128
) -> Iterator[Doc]:
    """Call a component's `pipe` so that long documents are not all held at once."""
    for docs in bounded_batches(stream, len, BATCH_WORDS, batch_size):
        yield from pipe(docs, batch_size=batch_size)
