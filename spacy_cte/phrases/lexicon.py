"""The files of mined phrases and of a user's terms."""

import math
import unicodedata
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple, TextIO

from ..lines import line_fault, read_lines, tab_cells

MAX_LINE = 1000  # characters; the index of a phrase grows with the square of its length

_OPENING, _VERSION = "# spacy-cte phrases ", "1"


class Phrase(NamedTuple):
    text: str  # folded tokens, with one space between them
    quality: float  # from 0 to 1
    frequency: int  # rectified: the times that segmentation chose it
    gain: float  # log-probability won by reading it as a unit; decides between overlaps


def fold(text: str) -> str:
    """The form in which text is compared."""
    return unicodedata.normalize("NFC", text).lower().replace("’", "'")


def phrase_key(words: Iterable[object]) -> str:
    """The lexicon's spelling of some tokens or strings."""
    return " ".join(fold(" ".join(map(str, words))).split())


def read_terms(path: Path) -> list[str]:
    """One term a line."""
    terms = []
    for number, cells in _rows(path):
        if len(cells) > 1:
            raise line_fault(path, number, "a tab inside a term. Give one term a line.")
        terms += cells
    return terms


def read_lexicon(path: Path) -> list[Phrase]:
    rows = _rows(path)
    (_, [first, *_]), (_, columns) = (next(rows, (0, [""])) for _ in range(2))
    version = first.removeprefix(_OPENING)
    if version != first and version != _VERSION:
        raise ValueError(
            f"{path} is a lexicon of format {version[:20]!r}, and this release reads format "
            f"{_VERSION}. Upgrade en-cte, or mine it again."
        )
    if version == first or columns != list(Phrase._fields):
        raise ValueError(
            f"{path} is not a lexicon from `spacy-cte phrases`, which opens with "
            f"{_OPENING + _VERSION!r} and the tab-separated columns {', '.join(Phrase._fields)}. "
            "Give a plain list as `terms`."
        )
    phrases = []
    for number, cells in rows:
        try:
            text, quality, frequency, gain = cells
            phrases.append(Phrase(phrase_key([text]), float(quality), int(frequency), float(gain)))
            if not (text and 0 <= float(quality) <= 1 and 0 < float(gain) < math.inf):
                raise ValueError
        except ValueError:
            cause = (
                "wanted a phrase, a quality from 0 to 1, a frequency and a gain above 0, between"
            )
            raise line_fault(path, number, f"{cause} tabs, but found {cells}.") from None
    return phrases


def write_lexicon(phrases: Iterable[Phrase], file: TextIO) -> None:
    print(_OPENING + _VERSION, "\t".join(Phrase._fields), sep="\n", file=file)
    for text, quality, frequency, gain in phrases:
        print(f"{text}\t{quality:.3f}\t{frequency}\t{gain:.3g}", file=file)


def _rows(path: Path) -> Iterator[tuple[int, list[str]]]:
    for number, line in enumerate(read_lines(path, MAX_LINE), 1):
        if cells := tab_cells(line.lstrip()):
            yield number, cells
