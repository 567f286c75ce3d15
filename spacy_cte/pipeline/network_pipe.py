"""What the encoder and its heads share: batches of bounded size, and checked weights."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, Self

from spacy.pipeline import TrainablePipe
from spacy.tokens import Doc

from ..batching import pipe_bounded
from ..models.checksums import verify_checksum, write_checksum

_WEIGHTS = "model"


class NetworkPipe(TrainablePipe):
    def pipe(self, stream: Iterable[Doc], *, batch_size: int = 128) -> Iterator[Doc]:
        return pipe_bounded(super().pipe, stream, batch_size=batch_size)

    def to_disk(self, path: Any, *, exclude: Any = ()) -> None:
        super().to_disk(path, exclude=exclude)
        if _WEIGHTS not in exclude:
            write_checksum(Path(path, _WEIGHTS))

    def from_disk(self, path: Any, *, exclude: Any = ()) -> Self:
        if _WEIGHTS not in exclude:
            verify_checksum(Path(path, _WEIGHTS))
        return super().from_disk(path, exclude=exclude)
