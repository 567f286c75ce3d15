"""A user's tuple labels, in brat or the line format, as reference Docs."""

from collections.abc import Iterator
from pathlib import Path

import spacy
from spacy.tokens import Doc

from .brat import read_brat
from .brat_tuples import to_tuple_docs
from .docs import read_line_format_docs


def read_user_labels(path: Path) -> Iterator[Doc]:
    """A Doc for each sentence. A folder, an `.ann` file and the text beside one are brat."""
    nlp = spacy.blank("en")
    if path.is_dir() or path.with_suffix(".ann").is_file():
        for document in read_brat(path if path.is_dir() else path.with_suffix(".ann")):
            yield from to_tuple_docs(nlp, document)
    else:
        yield from read_line_format_docs(nlp, path)
