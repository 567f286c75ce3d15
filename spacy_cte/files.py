"""Users' files: reading one as text, and writing one so that a failure loses nothing."""

import glob
import hashlib
import os
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from shutil import copymode, rmtree
from tempfile import TemporaryDirectory
from typing import TextIO

STANDARD_INPUT = "-"


class DamagedFileError(ValueError):
    """A file of the pipeline is damaged. It may show on some texts only, but is not their fault."""


def read_text(source: str) -> str:
    """UTF-8 as written, line ends included, so that offsets point into the file's text."""
    data = sys.stdin.buffer.read() if source == STANDARD_INPUT else Path(source).read_bytes()
    try:
        text = data.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise ValueError(f"line {line} is not UTF-8 text; save the file as UTF-8") from None
    if "\0" in text:
        raise ValueError("it holds NUL bytes, so it is not UTF-8 text; save the file as UTF-8")
    return text


def describe_failure(source: str | Path, error: OSError | ValueError) -> str:
    return f"cannot read {source}: {getattr(error, 'strerror', None) or error}"


def read_named_text(source: str | Path) -> str:
    """`read_text`, with the file's name in any error."""
    try:
        return read_text(str(source))
    except (OSError, ValueError) as error:
        raise ValueError(describe_failure(source, error)) from None


def is_special(path: Path) -> bool:
    """A device or a pipe: it can be neither replaced nor read twice."""
    return path.exists() and not path.is_file() and not path.is_dir()


def protect_inputs(output: Path | None, sources: Iterable[str | Path]) -> None:
    """Refuse an output that is one of the inputs, also through a link or a redirection."""
    if not output or not output.exists() or is_special(output):
        return
    target, folder = output.stat(), output.resolve() if output.is_dir() else None
    for source in map(str, sources):
        is_piped = source == STANDARD_INPUT
        with suppress(OSError):  # what cannot be read is reported when its turn comes
            if os.path.samestat(os.fstat(0) if is_piped else Path(source).stat(), target):
                raise ValueError(f"{output} is also an input. Give the output another name.")
            if folder and not is_piped and folder in Path(source).resolve().parents:
                raise ValueError(
                    f"{output} holds the input {source}. Give the output another name."
                )


def file_digest(source: str | Path) -> str | None:
    """None for what is no readable file, such as standard input."""
    try:
        if source == STANDARD_INPUT or not Path(source).is_file():
            return None
        with Path(source).open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError:
        return None


@contextmanager
def draft_folder(path: Path) -> Iterator[Path]:
    """A hidden folder beside `path`, from which a file reaches it in one step."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(prefix=_draft_prefix(path), dir=path.parent) as folder:
        yield Path(folder)


def remove_drafts(path: Path) -> None:
    """Those that a killed run left behind."""
    path = path.resolve()
    for folder in path.parent.glob(f"{glob.escape(_draft_prefix(path))}*"):
        rmtree(folder, ignore_errors=True)


def _draft_prefix(path: Path) -> str:
    return f".{path.name}.cte-draft-"


@contextmanager
def replace_when_done(path: Path) -> Iterator[Path]:
    """Yields a path to write to, which takes the place of `path` if the block succeeds."""
    if path.exists() and not path.is_file():
        yield path  # a device or a pipe, which must not be replaced
        return
    path = path.resolve()
    with draft_folder(path) as folder:
        draft = folder / path.name
        yield draft
        with draft.open("rb+") as file:
            os.fsync(file.fileno())  # or a power cut could leave an empty file under the name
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
        sys.stdout.flush()  # here, where a failure can still be reported
