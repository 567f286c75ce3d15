"""Writing a file so that a failure leaves the earlier one whole."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from shutil import copymode
from tempfile import TemporaryDirectory
from typing import TextIO


@contextmanager
def replace_when_done(path: Path) -> Iterator[Path]:
    """Yields a path to write to, which takes the place of `path` if the block succeeds."""
    if path.exists() and not path.is_file():
        yield path  # a device or a pipe, which must not be replaced
        return
    path = path.resolve()
    path.parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(prefix=f".{path.name}.", dir=path.parent) as folder:
        draft = Path(folder) / path.name
        yield draft
        if path.exists():
            copymode(path, draft)
        draft.replace(path)


@contextmanager
def open_output(path: Path | None) -> Iterator[TextIO]:
    """A UTF-8 stream to a file that is replaced if the block succeeds, or to standard output."""
    if path:
        with replace_when_done(path) as draft, draft.open("w", encoding="utf-8") as file:
            yield file
    else:
        sys.stdout.reconfigure(encoding="utf-8")  # type: ignore[union-attr]
        yield sys.stdout
