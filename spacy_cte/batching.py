"""Grouping a stream into batches of bounded size."""

from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

Item = TypeVar("Item")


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
