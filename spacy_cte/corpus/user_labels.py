"""A user's tuple labels, in brat or the line format, as reference Docs."""

from collections.abc import Iterator
from pathlib import Path

import spacy
from spacy.tokens import Doc

from .brat import annotation_files, read_brat
from .brat_tuples import to_tuple_docs
from .docs import read_line_format_docs


def read_user_labels(path: Path) -> Iterator[Doc]:
    """A Doc for each sentence. A folder, an `.ann` file and the text beside one are brat."""
    nlp = spacy.blank("en")
    if brat := _as_brat(path):
        for document in read_brat(brat):
            yield from to_tuple_docs(nlp, document)
    else:
        yield from read_line_format_docs(nlp, path)


def label_files(path: Path) -> list[Path]:
    """Every file that `read_user_labels` reads."""
    if brat := _as_brat(path):
        return [file.with_suffix(x) for file in annotation_files(brat) for x in (".ann", ".txt")]
    return [path]


def _as_brat(path: Path) -> Path | None:
    if path.is_dir():
        return path
    return path.with_suffix(".ann") if path.with_suffix(".ann").is_file() else None
