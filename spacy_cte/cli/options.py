"""What several commands share."""

import errno
import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Annotated, NoReturn

import typer

from ..documents.extractor import load_pipeline
from ..files import protect_inputs

__all__ = ["load_pipeline", "protect_inputs"]

ModelOption = Annotated[str, typer.Option("--model", "-m", help="A pipeline's name or folder.")]
ThresholdOption = Annotated[
    float | None, typer.Option(min=0, max=1, help="Lowest confidence kept.")
]
SplitListsOption = Annotated[
    bool | None,
    typer.Option("--split-lists/--no-split-lists", help="One tuple for each member of a list."),
]

# What a shell reports for a process that SIGINT or SIGPIPE has ended.
INTERRUPTED, PIPE_CLOSED = 130, 141


@contextmanager
def plain_endings(advice: Callable[[], str] = str) -> Iterator[None]:
    """Turn Ctrl-C, a closed pipe and a full disk into one line, which `advice` continues."""
    try:
        yield
    except KeyboardInterrupt:
        _end(f"Interrupted. {advice()}", INTERRUPTED)
    except BrokenPipeError:
        _end("Stopped, because the reader of the output closed the pipe.", PIPE_CLOSED)
    except OSError as error:
        if error.errno not in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
            raise
        _end(f"Cannot write the output: {os.strerror(error.errno)}. {advice()}", 1)


def _end(message: str, status: int) -> NoReturn:
    try:
        sys.stdout.flush()
    except OSError:
        # Python would try again as it exits, and print a complaint of its own.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    with suppress(OSError):  # it may be the same pipe or disk
        typer.echo(f"spacy-cte: {message}".rstrip(), err=True)
    raise typer.Exit(status)
