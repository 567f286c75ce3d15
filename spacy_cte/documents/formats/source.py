"""An open input, as bytes, text or lines."""

import errno
import io
import os
import re
import sys
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from shutil import copyfileobj
from tempfile import NamedTemporaryFile
from typing import IO, Any

from w3lib.encoding import read_bom

from ...files import STANDARD_INPUT
from ..passages import Block, Document, ReadOptions
from .compression import CountedReads, unpacked

MAX_RECORD = 50_000_000  # characters of what is held whole: a row, an article, a paragraph
CHUNK = 1 << 18  # characters
_HEAD = 4096  # bytes
_UNDECODED = re.compile("[\0\ud800-\udfff]")

# What a format's `read` yields: documents with their text, and the faults of single rows.
Contents = Iterator[tuple[Document, Iterable[Block]] | ValueError]


def printable(name: str) -> str:
    """A file's name need not be UTF-8, but a record must be."""
    return name.encode(errors="backslashreplace").decode()


def too_deep(limit: int) -> ValueError:
    return ValueError(f"it is nested over {limit:,} levels deep")


@dataclass
class Source:
    name: str
    stream: io.BufferedReader
    options: ReadOptions
    encoding: str = "UTF-8"

    def document(self) -> Document:
        """The whole source as one document."""
        return Document(self.name, self.name, self.options.iso_date)

    def head(self) -> bytes:
        return self.stream.peek(_HEAD)[:_HEAD]

    def chunks(self, declared_encoding: str | None = None) -> Iterator[str]:
        """The text as written, line ends included."""
        text, line = self._decode(declared_encoding), 1
        while chunk := text.read(CHUNK):
            self.check_decoded(chunk, line)
            line += chunk.count("\n")
            yield chunk

    def lines(self) -> Iterator[str]:
        """Unchecked, so that a row with a stray byte can fail alone: see `check_decoded`."""
        text = self._decode(None)
        for number, line in enumerate(iter(lambda: text.readline(MAX_RECORD + 1), ""), 1):
            if len(line) > MAX_RECORD:
                raise ValueError(f"line {number} is longer than {MAX_RECORD:,} characters")
            if line.count("\0") > 3:
                self.check_decoded(line, None)  # no text file, so its rows need not fail one by one
            yield line

    def check_decoded(self, text: str, line: int | None) -> None:
        """Refuse `text`, which starts on `line`, if it holds bytes that are not of the encoding."""
        if fault := _UNDECODED.search(text):
            place = f"line {line + text.count(chr(10), 0, fault.start())}" if line else "it"
            remedy = "save the file as UTF-8, or give --encoding"
            if fault[0] == "\0":
                raise ValueError(f"{place} holds NUL bytes. If it is text at all, {remedy}")
            raise ValueError(f"{place} is not {self.encoding} text; {remedy} (cp1252 on Windows)")

    @contextmanager
    def seekable(self) -> Iterator[IO[bytes]]:
        """A copy on disk, unless the source is a plain file."""
        if isinstance(self.stream.raw, io.FileIO) and self.stream.seekable():
            yield self.stream
            return
        with NamedTemporaryFile() as copy:
            copyfileobj(self.stream, copy)
            copy.seek(0)
            yield copy

    def _decode(self, declared_encoding: str | None) -> io.TextIOWrapper:
        marked_encoding, mark = read_bom(self.head())
        self.stream.read(len(mark or b""))
        self.encoding = marked_encoding or self.options.encoding or declared_encoding or "UTF-8"
        return io.TextIOWrapper(self.stream, self.encoding, "surrogateescape", newline="")


@contextmanager
def open_source(name: str, options: ReadOptions) -> Iterator[Source]:
    """Opens a file or standard input, and unpacks it if it is compressed."""
    with ExitStack() as stack:
        stream: Any
        if name == STANDARD_INPUT:
            stream = io.BufferedReader(CountedReads(sys.stdin.buffer))
        elif Path(name).is_dir():
            if not os.access(name, os.R_OK | os.X_OK):
                raise PermissionError(errno.EACCES, os.strerror(errno.EACCES))
            raise ValueError("the folder holds no file of a known format; give --input-format")
        else:
            stream = stack.enter_context(Path(name).open("rb"))
        yield Source(printable(name), unpacked(stream), options)
