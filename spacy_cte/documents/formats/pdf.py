"""PDF: the lines of each page, with their place and type."""

import ctypes
import re
from collections.abc import Iterator
from contextlib import closing

import pypdfium2
from pypdfium2 import raw

from .layout import Line, page_blocks
from .source import Contents, Source

# PDFium joins the two lines of a hyphenated word, and leaves this in place of the hyphen.
_LINE = re.compile(r"\S(?:[^\r\n\x02\ufffe]*[^\s\x02\ufffe])?[\x02\ufffe]?")
_CODE_FONT = re.compile(r"courier|mono(?!type)|monl|consol|menlo|cmtt|typewriter", re.IGNORECASE)
_BOLD_FONT = re.compile(r"bold|black|cmbx|-medi", re.IGNORECASE)
_REPLACEMENTS = str.maketrans(
    {"ﬀ": "ff", "ﬁ": "fi", "ﬂ": "fl", "ﬃ": "ffi", "ﬄ": "ffl", "\x02": "\u00ad", "\ufffe": "\u00ad"}
    | dict.fromkeys("\uf0b7\uf0a7●▪■", "•")
    | {"○": "◦", "\0": " "}
)


def read(source: Source) -> Contents:
    yield source.document(), page_blocks(_pages(source))


def _pages(source: Source) -> Iterator[list[Line]]:
    with source.seekable() as file:
        try:
            with closing(pypdfium2.PdfDocument(file)) as pdf:
                for page in pdf:
                    with closing(page), closing(page.get_textpage()) as characters:
                        lines = list(_lines(page, characters))
                    yield lines
        except pypdfium2.PdfiumError as error:
            raise ValueError(f"it is damaged, has a password or is no PDF: {error}") from None


def _lines(page: pypdfium2.PdfPage, characters: pypdfium2.PdfTextPage) -> Iterator[Line]:
    # Character by character, so that a place in `text` is also PDFium's index.
    codes = (raw.FPDFText_GetUnicode(characters, i) for i in range(characters.count_chars()))
    text = "".join(chr(code) if code <= 0x10FFFF else "\ufffd" for code in codes)
    _, page_bottom, _, page_top = page.get_bbox()
    for line in _LINE.finditer(text):
        samples = [line.start() + (len(line[0]) - 1) * quarter // 4 for quarter in range(5)]
        samples = [index for index in samples if not text[index].isspace()]
        boxes = [characters.get_charbox(index, loose=True) for index in samples]
        fonts = [_font_name(characters, index) for index in samples]
        # The median passes over a bullet, a dropped capital or a footnote mark.
        _, bottom, _, top = sorted(boxes, key=lambda box: box[3] - box[1])[len(boxes) // 2]
        words = line[0].translate(_REPLACEMENTS).encode("utf-16", "surrogatepass")
        yield Line(
            text=words.decode("utf-16", "replace"),
            left=boxes[0][0],
            top=page_top - top,
            size=top - bottom,
            margin=min(page_top - top, bottom - page_bottom) / (page_top - page_bottom or 1),
            is_bold=all(map(_BOLD_FONT.search, fonts)),
            is_code=all(map(_CODE_FONT.search, fonts)),
        )


def _font_name(characters: pypdfium2.PdfTextPage, index: int) -> str:
    name = ctypes.create_string_buffer(256)
    raw.FPDFText_GetFontInfo(characters, index, name, len(name), None)
    return name.value.decode(errors="replace")
