"""The units of work: passages, stamped with their document's version, in runs of one size."""

import hashlib
import json
from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache
from itertools import chain
from typing import NamedTuple

from ..batching import bounded_batches
from ..files import file_digest
from .passages import Failure, Passage

CPU_BATCH = 10_000  # characters; a fraction of a second, so that no worker waits long at the end
GPU_BATCH = 100_000
MAX_ITEMS = 256  # in a batch of empty documents or failures
MAX_LOOKAHEAD = 500_000  # characters of a document that are held to compute its version


class Part(NamedTuple):
    passage: Passage
    version: str


Batch = list[Part | Failure]


def make_batches(items: Iterable[Passage | Failure], size: int = CPU_BATCH) -> Iterator[Batch]:
    """Batches of about `size` characters. They depend on the input alone, as a resume needs."""
    return bounded_batches(_stamp_versions(iter(items)), text_length, size, MAX_ITEMS)


def text_length(item: Part | Failure) -> int:
    return len(item.passage.text) if isinstance(item, Part) else 0


def batch_digest(batch: Batch) -> str:
    # A library's message may hold an address in memory, so only a failure's source counts.
    return digest([repr(item) if isinstance(item, Part) else item.source for item in batch])


def digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:16]


def _stamp_versions(items: Iterator[Passage | Failure]) -> Iterator[Part | Failure]:
    source_digest = lru_cache(1)(file_digest)
    for first in items:
        if isinstance(first, Failure):
            yield first
            continue
        passages = _passages_of_document(first, items)
        held, length = [], 0
        for passage in passages:
            held.append(passage)
            length += len(passage.text)
            if length > MAX_LOOKAHEAD:
                break
        version = _version(held, source_digest)
        yield from (Part(passage, version) for passage in chain(held, passages))


def _passages_of_document(first: Passage, rest: Iterator[Passage | Failure]) -> Iterator[Passage]:
    passage: Passage | Failure = first
    while isinstance(passage, Passage):  # always: even a broken document has a last passage
        yield passage
        if passage.is_last:
            return
        passage = next(rest)


def _version(held: list[Passage], source_digest: Callable[[str], str | None]) -> str:
    """The file's bytes stand in for the part of a long document that has not been read yet."""
    document = held[0].document
    rest = None if held[-1].is_last else source_digest(document.source)
    text = "".join(passage.text for passage in held)
    return digest([text, rest, document.date, document.fields])
