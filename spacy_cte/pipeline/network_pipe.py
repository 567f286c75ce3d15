"""What the encoder and its heads share: batches of bounded size, and checked weights."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, Self

from spacy.pipeline import TrainablePipe
from spacy.tokens import Doc

from ..models.checksums import verify_checksum, write_checksum

BATCH_WORDS = 8192  # a batch ends with the Doc that reaches this; each word has a 1.5 kB vector
_WEIGHTS = "model"


class NetworkPipe(TrainablePipe):
    def pipe(self, stream: Iterable[Doc], *, batch_size: int = 128) -> Iterator[Doc]:
        for docs in _batches(stream, batch_size):
            yield from super().pipe(docs, batch_size=batch_size)

    def to_disk(self, path: Any, *, exclude: Any = ()) -> None:
        super().to_disk(path, exclude=exclude)
        if _WEIGHTS not in exclude:
            write_checksum(Path(path, _WEIGHTS))

    def from_disk(self, path: Any, *, exclude: Any = ()) -> Self:
        if _WEIGHTS not in exclude:
            verify_checksum(Path(path, _WEIGHTS))
        return super().from_disk(path, exclude=exclude)


def _batches(stream: Iterable[Doc], max_docs: int) -> Iterator[list[Doc]]:
    docs, n_words = [], 0
    for doc in stream:
        docs.append(doc)
        n_words += len(doc)
        if len(docs) >= max_docs or n_words >= BATCH_WORDS:
            yield docs
            docs, n_words = [], 0
    if docs:
        yield docs
