"""Unpacking compressed inputs, within a limit on how far they grow."""

import bz2
import gzip
import io
import lzma
import re
import zlib
from contextlib import suppress
from typing import Any

# Text packs to a fifth or so, and a table with empty columns to a fiftieth.
MAX_RATIO = 250  # of unpacked to packed size
ANY_RATIO = 10_000_000  # unpacked bytes up to which the ratio does not count
_CHUNK = 1 << 18  # bytes
_COMPRESSIONS: dict[str, tuple[bytes, Any]] = {  # by suffix: how it begins, and what opens it
    "gz": (rb"\x1f\x8b", gzip.open),
    "bz2": (rb"BZh[1-9](?:1AY&SY|\x17rE8P\x90)", bz2.open),
    "xz": (rb"\xfd7zXZ\0", lzma.open),
}


def without_compression(name: str) -> str:
    stem, _, suffix = name.rpartition(".")
    return stem if suffix.lower() in _COMPRESSIONS else name


def check_ratio(packed: int, unpacked: int) -> None:
    if unpacked > max(ANY_RATIO, MAX_RATIO * packed):
        raise ValueError(f"it unpacks to over {MAX_RATIO} times its size; save it uncompressed")


def unpacked(stream: io.BufferedReader) -> io.BufferedReader:
    """The stream itself, unless its first bytes show that it is compressed."""
    for start, unpack in _COMPRESSIONS.values():
        if re.match(start, stream.peek()):
            if stream.seekable():
                _try_ratio(stream, unpack)
            return io.BufferedReader(_Unpacked(stream, unpack))
    return stream


class CountedReads(io.RawIOBase):
    """Reads whole buffers, also from a pipe, and leaves the stream open."""

    def __init__(self, stream: Any) -> None:
        self._stream = stream
        self.n_bytes = 0

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        size = self._stream.readinto(buffer)
        self.n_bytes += size
        return size


class _DamagedError(ValueError):
    pass


class _Unpacked(CountedReads):
    def __init__(self, stream: Any, unpack: Any) -> None:
        self.packed = CountedReads(stream)
        super().__init__(unpack(self.packed))

    def readinto(self, buffer: Any) -> int:
        try:
            size = super().readinto(buffer)
        except (EOFError, OSError, zlib.error, lzma.LZMAError) as error:
            raise _DamagedError(f"its compressed data is damaged: {error}") from None
        check_ratio(self.packed.n_bytes, self.n_bytes)
        return size


def _try_ratio(stream: Any, unpack: Any) -> None:
    """Unpack a file's start, so that it is refused before an hour goes into its text."""
    start, trial = stream.tell(), _Unpacked(stream, unpack)
    with suppress(_DamagedError):  # it is met again, after the text before it
        while trial.n_bytes <= ANY_RATIO and trial.read(_CHUNK):
            pass
    stream.seek(start)
