"""How a command tells of a fault: one line, and an exit status."""

import errno
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import NoReturn

from tqdm import tqdm

from ..interrupts import INTERRUPTED

PIPE_CLOSED = 141  # what a shell reports for a process that SIGPIPE has ended


def complain(message: str) -> None:
    # A name comes from the user's data, and must not drive their terminal.
    line = " ".join(filter(None, map(str.strip, message.splitlines())))
    line = "".join(c if c.isprintable() else repr(c)[1:-1] for c in line)
    tqdm.write(f"spacy-cte: {line}", file=sys.stderr)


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
    try:
        sys.stdout.flush()
    except OSError:
        # Python would try again as it exits, and print a complaint of its own.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    with suppress(OSError):  # it may be the same pipe or disk
        complain(" ".join([message, *getattr(error, "__notes__", ())]))
    sys.exit(status)


def _is_interrupt(error: BaseException | None) -> bool:
    """A library that is interrupted, above all in its import, may raise an error of its own."""
    while error and not isinstance(error, KeyboardInterrupt):
        error = error.__cause__ or error.__context__
    return bool(error)
