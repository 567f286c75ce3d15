"""What the encoder and its heads share: batches of bounded size, and checked weights."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, Self

from spacy.pipeline import TrainablePipe
from spacy.tokens import Doc

from ..batching import bounded_batches
from ..models.checksums import verify_checksum, write_checksum

BATCH_WORDS = 8192  # each word of a batch holds a vector of 1.5 kB
_WEIGHTS = "model"


class NetworkPipe(TrainablePipe):
    def pipe(self, stream: Iterable[Doc], *, batch_size: int = 128) -> Iterator[Doc]:
        for docs in bounded_batches(stream, len, BATCH_WORDS, batch_size):
            yield from super().pipe(docs, batch_size=batch_size)

    def to_disk(self, path: Any, *, exclude: Any = ()) -> None:
        super().to_disk(path, exclude=exclude)
        if _WEIGHTS not in exclude:
            write_checksum(Path(path, _WEIGHTS))

    def from_disk(self, path: Any, *, exclude: Any = ()) -> Self:
        if _WEIGHTS not in exclude:
            verify_checksum(Path(path, _WEIGHTS))
        return super().from_disk(path, exclude=exclude)
