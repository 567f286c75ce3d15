"""Seeing all of a stream before using any of it, in flat memory."""

import pickle
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from tempfile import TemporaryFile
from typing import TypeVar

Item = TypeVar("Item")


@contextmanager
def spooled(items: Iterable[Item]) -> Iterator[Iterator[Item]]:
    """Exhausts `items` into a nameless temporary file, and yields an iterator that repeats them."""
    with TemporaryFile() as file:
        count = 0
        for item in items:
            pickle.dump(item, file)
            count += 1
        file.seek(0)
        yield (pickle.load(file) for _ in range(count))
