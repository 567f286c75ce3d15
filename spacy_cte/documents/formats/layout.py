"""From the lines of printed pages to paragraphs, without running heads, page numbers and code."""

import re
from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain, pairwise

from ...boundaries import BULLET
from ..passages import Block
from .prose import close_lead_in

_NEIGHBOURS = 2  # pages on each side; left and right pages may have different running heads
_MARGIN = 0.12  # share of the page's height, at the top and the bottom
_SIZE_CHANGE = 1.2  # ratio of two lines' heights past which they are set in different type
_WIDER_GAP = 1.25  # times the page's line spacing
_WIDEST_SPACING = 2.5  # times the height of a line
_INDENT_STEP = (8, 100)  # points; less is the alignment of numbers, and more another column
_PAGE_NUMBER = re.compile(
    r"[-– ]*(?:page )?(?:\d+|[ivx]+)(?: ?(?:of|/) ?\d+)?[-– ]*", re.IGNORECASE
)
_CONTENTS_ENTRY = re.compile(r"(?:\. ?){5}\s*\w{1,4}$")
_FINISHED = re.compile(r"[.!?][\"'”’)]*$")
_SOFT_HYPHEN = "\u00ad"


@dataclass(frozen=True)
class Line:
    text: str
    left: float  # in points, as are `top` and `size`
    top: float
    size: float
    margin: float  # its distance from the nearer of top and bottom, as a share of the page
    is_bold: bool
    is_code: bool


def page_blocks(pages: Iterable[list[Line]]) -> Iterator[Block]:
    """A block a line. A sentence runs on over the end of a column or a page."""
    held, held_page, held_text = None, 0, ""
    bullets: list[float] = []  # the left edges of the open lists
    for number, (page, neighbours) in enumerate(_with_neighbours(pages), 1):
        spacing = _line_spacing(page)
        for line, is_dropped in _body(page, neighbours, spacing):
            if is_dropped:
                held_text = close_lead_in(held_text)
                continue
            joint = "\n\n"
            if held:
                joint = _joint(held, line, spacing, is_same_page=held_page == number)
                hyphen = "" if line.text[0].islower() else "-"  # as in "Anglo-Saxon"
                yield Block(held_text.replace(_SOFT_HYPHEN, hyphen) + joint, held_page)
            indent = _indent(line, bullets, opens_paragraph=joint == "\n\n") if joint else ""
            held, held_page, held_text = line, number, indent + line.text
    if held:
        yield Block(held_text.replace(_SOFT_HYPHEN, "") + "\n", held_page)


def _with_neighbours(pages: Iterable[list[Line]]) -> Iterator[tuple[list[Line], list[Line]]]:
    """Each page with the lines of the pages around it."""
    padding: list[list[Line]] = [[]] * _NEIGHBOURS
    window = deque(padding, maxlen=2 * _NEIGHBOURS + 1)
    for page in chain(pages, padding):
        window.append(page)
        if len(window) == window.maxlen:
            others = (other for index, other in enumerate(window) if index != _NEIGHBOURS)
            yield window[_NEIGHBOURS], list(chain.from_iterable(others))


def _line_spacing(page: list[Line]) -> float:
    """The usual step between the lines of a paragraph, in heights of a line."""
    steps = sorted(
        step
        for line, following in pairwise(page)
        if line.size and 0.7 < (step := (following.top - line.top) / line.size) < _WIDEST_SPACING
    )
    return steps[len(steps) // 4] if steps else 1


def _body(page: list[Line], neighbours: list[Line], spacing: float) -> Iterator[tuple[Line, bool]]:
    """The lines that are no furniture, and for each whether it is code."""
    margins = [line for line in neighbours if line.margin < _MARGIN]
    lines = page + neighbours
    is_typewritten = sum(line.is_code for line in lines) > 0.8 * len(lines)
    is_in_sentence = False
    for index, line in enumerate(page):
        if _CONTENTS_ENTRY.search(line.text[-40:]) or _is_furniture(line, margins):
            continue
        # A long name in typewriter type can fill a line of a sentence.
        previous = page[index - 1]
        runs_on = is_in_sentence and _joint(previous, line, spacing, is_same_page=True) != "\n\n"
        is_dropped = line.is_code and not is_typewritten and not runs_on
        is_in_sentence = not is_dropped and not line.text.endswith((":", "."))
        yield line, is_dropped


def _is_furniture(line: Line, margins: list[Line]) -> bool:
    if line.margin >= _MARGIN:
        return False

    def wording(other: Line) -> str:
        # Sentences that differ in a number are different facts; running heads count pages.
        return other.text if _FINISHED.search(other.text) else re.sub(r"\d+", "", other.text)

    level = (other for other in margins if abs(other.top - line.top) < line.size / 2)
    return bool(_PAGE_NUMBER.fullmatch(line.text)) or wording(line) in map(wording, level)


def _joint(line: Line, following: Line, spacing: float, *, is_same_page: bool) -> str:
    """What stands between two lines: a paragraph break, a line break, or nothing inside a word."""
    if line.text.endswith(_SOFT_HYPHEN):
        return ""
    step = following.top - line.top
    smaller, larger = sorted((line.size, following.size))
    is_resized = larger > _SIZE_CHANGE * smaller and line.is_code == following.is_code
    is_new_type = is_resized or line.is_bold != following.is_bold
    if is_new_type and not following.text[0].islower():
        return "\n\n"
    if not is_same_page or step < -line.size:
        return "\n\n" if _FINISHED.search(line.text) else "\n"
    return "\n\n" if step > _WIDER_GAP * spacing * larger else "\n"


def _indent(line: Line, bullets: list[float], *, opens_paragraph: bool) -> str:
    """Spaces for the depth of a list item. It updates `bullets`."""
    least, most = _INDENT_STEP
    if line.is_bold or not BULLET.match(line.text):  # headings have numbers too
        if opens_paragraph and bullets and line.left < bullets[0] + least:
            bullets.clear()
        return "  " * len(bullets) * opens_paragraph
    bullets[:] = [left for left in bullets if least < line.left - left < most] + [line.left]
    return "  " * (len(bullets) - 1)
