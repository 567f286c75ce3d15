"""Valid files with a few bytes changed, and what a reader may do with them."""

import re
from contextlib import contextmanager

from hypothesis import strategies as st

from spacy_cte.files import DamagedFileError

_SCRAPS = [b"", b"\xff", b"\0", "é٣\u2028".encode(), b"\\ud800", b"null", b"-1", b"9" * 30, b"[]"]
_SCRAPS += [bytes([byte]) for byte in b" \t\r\n|:;,.#*01\"'[]{}<>()\\"]


@st.composite
def mutated(draw, text):
    """Up to four stretches replaced by scraps, or by other stretches of the same text."""
    data = text.encode()
    for _ in range(draw(st.integers(1, 4))):
        start, origin = draw(st.integers(0, len(data))), draw(st.integers(0, len(data)))
        scrap = draw(st.sampled_from([*_SCRAPS, data[origin : origin + 12], data[origin:]]))
        data = data[:start] + scrap + data[start + draw(st.integers(0, 6)) :]
    return data


@contextmanager
def read_or_refused(path, place=r", line \d+: "):
    """A refusal is a plain ValueError of one line, which opens with the file and the place."""
    try:
        yield
    except ValueError as error:
        assert type(error) in (ValueError, DamagedFileError)
        assert re.fullmatch(f"{re.escape(str(path))}{place}.+", str(error))
