"""How a command tells of a fault: one line, and an exit status."""

import errno
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import NoReturn, TextIO

from tqdm import tqdm

from ..interrupts import INTERRUPTED

PIPE_CLOSED = 141  # what a shell reports for a process that SIGPIPE has ended


def complain(message: str) -> None:
    # A name comes from the user's data, and must not drive their terminal.
    line = " ".join(filter(None, map(str.strip, message.splitlines())))
    line = "".join(c if c.isprintable() else repr(c)[1:-1] for c in line)
    tqdm.write(f"spacy-cte: {line}", file=sys.stderr)


def replace_closed_streams() -> None:
    """Python sets them to None. With these, input and output raise OSError, and messages vanish."""
    sys.stdin = sys.stdin or os.fdopen(os.open(os.devnull, os.O_WRONLY))
    sys.stdout = sys.stdout or os.fdopen(os.open(os.devnull, os.O_RDONLY), "w")
    sys.stderr = sys.stderr or os.fdopen(os.open(os.devnull, os.O_WRONLY), "w")


@contextmanager
def plain_endings() -> Iterator[None]:
    """Turn Ctrl-C, a closed pipe, a full disk and a lack of memory into one line."""
    try:
        yield
        sys.stdout.flush()
    except BaseException as error:
        if _is_interrupt(error):
            end("Interrupted.", INTERRUPTED, error)
        if isinstance(error, BrokenPipeError):
            end("Stopped, because the reader of the output closed the pipe.", PIPE_CLOSED, error)
        if isinstance(error, MemoryError):
            end("Out of memory.", 1, error)
        if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
            end(f"Cannot write the output: {os.strerror(error.errno)}.", 1, error)
        raise


def end(message: str, status: int, error: BaseException) -> NoReturn:
    """The error's notes, which say how to go on, follow the message."""
    _flush(sys.stdout)
    with suppress(OSError):  # it may be the same pipe or disk
        complain(" ".join([message, *getattr(error, "__notes__", ())]))
    _flush(sys.stderr)
    sys.exit(status)


def _flush(stream: TextIO) -> None:
    try:
        stream.flush()
    except OSError:
        # Python would try again as it exits, complain, and change the exit status.
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


def _is_interrupt(error: BaseException | None) -> bool:
    """A library that is interrupted, above all in its import, may raise an error of its own."""
    while error and not isinstance(error, KeyboardInterrupt):
        error = error.__cause__ or error.__context__
    return bool(error)
