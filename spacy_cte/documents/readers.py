"""Documents in: files, folders and standard input, as passages small enough for one Doc."""

import logging
from collections import Counter
from collections.abc import Iterable, Iterator
from importlib import import_module
from pathlib import Path

from ..files import STANDARD_INPUT, describe_failure
from .cutting import cut_passages
from .formats import SUFFIXES, format_of, suffix_of
from .formats.source import Source, open_source, printable
from .passages import Failure, InputFormat, Passage, ReadOptions

_NEEDING_EXTRAS = (InputFormat.PDF, InputFormat.DOCX, InputFormat.PARQUET)
_HIDDEN = (".", "~$", "__MACOSX")  # with Word's lock files and a zipped Mac folder's debris
logger = logging.getLogger(__name__)


def find_sources(inputs: Iterable[str | Path], options: ReadOptions | None = None) -> list[str]:
    """The inputs, with each folder replaced by the files under it, in sorted order.

    A folder without a readable file stays, so that `read_passages` reports it.
    """
    takes_any_suffix = bool(options and options.input_format)
    sources = []
    for name in map(str, inputs):
        found, unknown = [], Counter[str]()
        for path in _walk(Path(name), ()) if name != STANDARD_INPUT and _is_folder(name) else ():
            suffix = suffix_of(path.name)
            if takes_any_suffix or not suffix or suffix in SUFFIXES or _is_folder(path):
                found.append(str(path))
            else:
                unknown[suffix] += 1
        if unknown:
            counts = ", ".join(f"{n} {suffix}" for suffix, n in unknown.most_common())
            logger.warning(printable(f"Passed over files of no known format in {name}: {counts}"))
        sources += found or [name]
    return sources


def read_passages(
    sources: Iterable[str], options: ReadOptions | None = None
) -> Iterator[Passage | Failure]:
    """The passages of each document in turn. A bad file or row gives a `Failure` in its place."""
    for name in sources:
        try:
            with open_source(name, options or ReadOptions()) as source:
                for item in _read_source(source):
                    yield _failure(name, item) if isinstance(item, ValueError) else item
        except (OSError, ValueError) as error:
            yield _failure(name, error)


def _read_source(source: Source) -> Iterator[Passage | ValueError]:
    input_format = format_of(source)
    try:
        reader = import_module(f".formats.{input_format}", __package__)
    except ImportError:
        if input_format not in _NEEDING_EXTRAS:
            raise
        remedy = f'run pip install ".[{input_format}]" in a clone of en-cte'
        raise ValueError(f"its format needs an extra: {remedy}") from None
    for item in reader.read(source):
        if isinstance(item, ValueError):
            yield item
            continue
        document, blocks = item
        try:
            yield from cut_passages(document, blocks)
        except ValueError as error:
            yield error if document.id == source.name else ValueError(f"{document.id}: {error}")


def _failure(source: str, error: OSError | ValueError) -> Failure:
    message = " ".join(describe_failure(source, error).splitlines())
    return Failure(printable(source), printable(message))


def _is_folder(path: str | Path) -> bool:
    try:
        return Path(path).is_dir()
    except OSError:  # reported when the path is read
        return False


def _walk(folder: Path, ancestors: tuple[Path, ...]) -> Iterator[Path]:
    """Files, and folders that cannot be listed. Links are followed, but not in a circle."""
    if folder.resolve() in ancestors:
        return
    try:
        paths = sorted(path for path in folder.iterdir() if not path.name.startswith(_HIDDEN))
        paths = [path for path in paths if not (path.is_fifo() or path.is_socket())]
    except OSError:
        yield folder
        return
    for path in paths:
        yield from _walk(path, (*ancestors, folder.resolve())) if path.is_dir() else [path]
