"""Writing marked-up paragraphs as the plain text that the pipeline reads best."""

import re
from collections.abc import Iterator
from dataclasses import replace

from ...pipeline.lead_ins import MAX_DEPTH
from ..passages import Block
from .source import MAX_RECORD

LINE_BREAK = "\u2028"  # one that is meant, as opposed to white space in the markup
_INVISIBLE = dict.fromkeys(map(ord, "\u00ad\u200b\ufeff"))
_MAX_HEADING = 300  # characters that a record quotes


class Prose:
    """Collects paragraphs, with a blank line after each and list items marked and indented."""

    def __init__(self) -> None:
        self.heading: str | None = None
        self.depth = 0  # of open list items
        self.marker = ""  # for the next paragraph
        self._pieces: list[str] = []
        self._size = 0
        self._has_words = False  # among the pieces
        self._blocks: list[Block] = []
        self._is_closed = True  # the last block announces nothing

    def add(self, text: str) -> None:
        self._pieces.append(text)
        self._size += len(text)
        self._has_words = self._has_words or bool(text.strip())
        if self._size > MAX_RECORD:
            raise ValueError(f"a paragraph is longer than {MAX_RECORD:,} characters")

    def add_picture(self) -> None:
        if not self._has_words:  # else it is an icon in text
            self.leave_out()

    def end_paragraph(self) -> None:
        if text := self._take_text():
            depth = min(self.depth, MAX_DEPTH)
            lead = "  " * (depth - 1) + f"{self.marker} " if self.marker else "  " * depth
            text = re.sub(r"\n(?=.)", "\n" + "  " * depth, text)
            self._append(lead + text)
            self.marker = ""

    def end_heading(self, *, is_shown: bool = True) -> None:
        if text := " ".join(self._take_text().split()):
            self.heading = text[:_MAX_HEADING]
            if is_shown:
                self._append(text)

    def leave_out(self) -> None:
        """Drop a block. The next paragraph must not pass for what a colon announced."""
        self.end_paragraph()
        if not self._is_closed:
            self._is_closed = True
            self._blocks[-1] = replace(self._blocks[-1], text=close_lead_in(self._blocks[-1].text))

    def take(self, *, is_final: bool = False) -> Iterator[Block]:
        """The finished blocks. The last one waits, since `leave_out` may change it."""
        if is_final:
            self.end_paragraph()
        count = len(self._blocks) if is_final else max(0, len(self._blocks) - 1)
        taken, self._blocks = self._blocks[:count], self._blocks[count:]
        return iter(taken)

    def _append(self, paragraph: str) -> None:
        self._blocks.append(Block(f"{paragraph}\n\n", heading=self.heading))
        self._is_closed = not paragraph.endswith(":")

    def _take_text(self) -> str:
        lines = "".join(self._pieces).translate(_INVISIBLE).split(LINE_BREAK)
        self._pieces, self._size, self._has_words = [], 0, False
        return "\n".join(" ".join(line.split()) for line in lines).strip()


def close_lead_in(text: str) -> str:
    return re.sub(r":(\s*)$", r".\1", text)
