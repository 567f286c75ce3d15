"""The spans of a corpus that are worth asking Wikipedia about."""

import re
import unicodedata
from collections.abc import Iterable, Iterator

import spacy

from ..files import read_named_text
from .mentions import Text, possible_ends, possible_starts
from .names import MAX_WORDS

MAX_NAMES = 100_000  # a fetch holds its entities in memory, and a dump is kinder to the services

_MAX_TITLE = 255  # bytes
# No name spans a blank line, or a run that is too long for a title, and slow to tokenize.
_BREAK = re.compile(rf"\n\s*\n|(?<!\S)\S{{{_MAX_TITLE + 1},}}")
# No title holds these. A bar would split the request, and `#` would cut the name short.
_FORBIDDEN = re.compile(r"[#<>\[\]|{}\x00-\x1f\x7f\ufffd]")


def corpus_names(sources: Iterable[str], *, names_only: bool = True) -> set[str]:
    """The candidate titles in text files, `-` being standard input.

    `names_only`, as in the linker, leaves out common nouns: here, spans that start in lower case.
    """
    tokenizer = spacy.blank("en").tokenizer
    names: set[str] = set()
    for source in sources:
        for passage in _BREAK.split(read_named_text(source)):
            spans = _candidate_spans(Text(tokenizer(passage)), names_only)
            names.update(filter(None, map(as_title, spans)))
            if len(names) > MAX_NAMES:
                raise ValueError(
                    f"The corpus has more than {MAX_NAMES:,} candidate names. "
                    "Build its base from a dump, with `spacy-cte kb build`."
                )
    return names


def as_title(name: str) -> str | None:
    """A name as Wikipedia would write it, or None if no page can have it as its title."""
    title = " ".join(unicodedata.normalize("NFC", name).replace("’", "'").split())
    return title if 0 < len(title.encode()) <= _MAX_TITLE and not _FORBIDDEN.search(title) else None


def _candidate_spans(text: Text, names_only: bool) -> Iterator[str]:
    for start in possible_starts(text, names_only):
        if not names_only or text.starts_as_name(start):
            for end in possible_ends(text, start, MAX_WORDS):
                yield text.between(start, end)
