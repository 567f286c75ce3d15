"""The stored form of a relation network: versioned parts, in a file with its checksum beside it."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import Any

import srsly

from ..models.checksums import damaged, verify_checksum, write_checksum
from ..versions import refuse_newer

FORMAT_VERSION = 1

Parts = dict[str, Any]


class Weights:
    name = "The model of syntax_re"

    def __init__(self, data: bytes = b"") -> None:
        self._data = data

    @staticmethod
    def of(parts: Parts) -> "Weights":
        return Weights(srsly.msgpack_dumps({"version": FORMAT_VERSION, **parts}))

    @property
    def data(self) -> bytes:
        return self._data

    @property
    def is_empty(self) -> bool:
        return not self.data

    @cached_property
    def parts(self) -> Parts:
        if self.is_empty:
            raise ValueError(f"{self.name} has no weights: train it, or load a trained pipeline.")
        data = self.data
        with self.decoding():
            parts: Any = srsly.msgpack_loads(data)
            version = int(parts.setdefault("version", 1))
        refuse_newer(self.name, version, FORMAT_VERSION)
        return parts

    @cached_property
    def tokenizer(self) -> Any:
        from tokenizers import Tokenizer

        parts = self.parts
        with self.decoding():
            return Tokenizer.from_str(parts["tokenizer"])

    @contextmanager
    def decoding(self) -> Iterator[None]:
        """Names the file, which no library's error does. Their errors share no narrower type."""
        try:
            yield
        except (ImportError, MemoryError):
            raise
        except Exception as error:
            raise damaged(self.name) from error

    def write(self, path: Path) -> None:
        path.write_bytes(self.data)
        write_checksum(path)


class WeightsFile(Weights):
    """Read on first use, when the file must still be the one that was there with the labels."""

    def __init__(self, path: Path) -> None:
        self._path = path.resolve()
        self.name, self._stamp = str(self._path), _stamp(path)

    @cached_property
    def data(self) -> bytes:
        if not self._path.exists() or _stamp(self._path) != self._stamp:
            raise OSError(f"{self.name} has changed since its pipeline was loaded. Load it again.")
        verify_checksum(self._path)
        return self._path.read_bytes()


def _stamp(path: Path) -> tuple[int, int]:
    status = path.stat()
    return status.st_size, status.st_mtime_ns
