"""Cutting a document's text, as it streams in, into passages that can be read alone."""

import re
from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import groupby

from ..pipeline.lead_ins import free_starts
from .passages import Block, Document, Passage

MAX_PART = 10_000  # characters; bounds memory, and lets a file exceed `nlp.max_length`
MAX_UNCUT = 1_000_000  # characters of one sentence or list; spaCy's own limit for a Doc
_BLANK_LINE = re.compile(r"\n\s*\n\s*$")


def cut_passages(document: Document, blocks: Iterable[Block]) -> Iterator[Passage]:
    """Passages that tile the text. If `blocks` fails, the passages so far are closed first."""
    held, offset = None, 0
    try:
        for heading, section in groupby(blocks, lambda block: block.heading):
            for text, page in _cut_section(section):
                if held:
                    yield held
                held = Passage(document, offset, text, page, heading, is_last=False)
                offset += len(text)
    except (OSError, ValueError) as error:
        if not held:
            raise
        yield replace(held, is_last=True)
        raise ValueError(f"{error} (only its first {offset:,} characters were read)") from error
    yield replace(held, is_last=True) if held else Passage(document, 0, "")


def _cut_section(blocks: Iterable[Block]) -> Iterator[tuple[str, int | None]]:
    """Each part with the page on which it starts. The sizes of the blocks change nothing."""
    pieces = (
        (block.text[start : start + MAX_PART], block.page)
        for block in blocks
        for start in range(0, len(block.text), MAX_PART)
    )
    pages: deque[tuple[int, int | None]] = deque()  # where each starts in the section
    text, offset = "", 0
    reach = MAX_PART
    while True:
        window = reach + MAX_PART  # what follows a cut shows whether a list goes on
        while len(text) < window and (piece := next(pieces, None)):
            if not pages or pages[-1][1] != piece[1]:
                pages.append((offset + len(text), piece[1]))
            text += piece[0]
        if not text:
            return
        while len(pages) > 1 and pages[1][0] <= offset:
            pages.popleft()
        page_end = pages[1][0] - offset if len(pages) > 1 else window
        if cut := _find_cut(text[:window], page_end, reach):
            yield text[:cut], pages[0][1]
            text, offset, reach = text[cut:], offset + cut, MAX_PART
        elif reach < MAX_UNCUT:
            reach = min(2 * reach, MAX_UNCUT)
        else:
            raise ValueError(f"a sentence or a list is longer than {MAX_UNCUT:,} characters")


def _find_cut(text: str, page_end: int, reach: int) -> int | None:
    """Where the first passage ends, if that is within `reach`."""
    if len(text) <= min(MAX_PART, page_end):
        return len(text)
    starts = [start for start in (*free_starts(text), len(text)) if start <= reach]
    fitting = [start for start in starts if start <= MAX_PART]
    if not fitting:
        return starts[0] if starts else None
    if fitting[-1] >= page_end:
        return next(start for start in fitting if start >= page_end)
    # The splitter judges a line break by its whole paragraph, so paragraphs stay whole if they can.
    paragraphs = (s for s in reversed(fitting) if _BLANK_LINE.search(text, max(0, s - 80), s))
    return next(paragraphs, fitting[-1])
