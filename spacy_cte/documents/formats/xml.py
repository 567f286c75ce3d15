"""XML: the text of the selected elements, with list markers and headings from around them."""

from collections import deque
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from lxml import etree
from w3lib.encoding import html_body_declared_encoding

from ...boundaries import BULLET
from ..passages import Block
from .prose import LINE_BREAK, Prose
from .source import Contents, Source, too_deep

MAX_NESTING = 250  # below libxml2's own limit, which depends on its version
_HEADINGS = frozenset("title subject heading head h1 h2 h3 h4 h5 h6".split())
_ITEMS = frozenset("li item listitem list-item".split())
_BLOCKS = _ITEMS | frozenset("p para paragraph div list ul ol table row tr td th cell".split())
_LINE_BREAKS = frozenset({"br", "lb"})
_LEFT_OUT = frozenset("footnote fn script style pre programlisting codeblock screen".split())
_LOOK_AHEAD = 1000  # events within which an element's own text shows that its children are inline
_NAMES_SHOWN = 30


@dataclass
class _Element:
    name: str
    parent: "_Element | None"
    marker: str | None  # None if it is no list item
    has_own_text: bool = False
    is_selected: bool = False  # itself or through an ancestor
    is_inline: bool = False
    is_heading: bool = False
    is_left_out: bool = False
    outer_heading: str | None = None

    def matches(self, path: list[str]) -> bool:
        *above, name = path
        return name == self.name and (not above or bool(self.parent and self.parent.matches(above)))


_Event = tuple[str, _Element, str]  # start, text or end; the element; the text


def read(source: Source) -> Contents:
    yield source.document(), _blocks(source)


def _blocks(source: Source) -> Iterator[Block]:
    selector = source.options.xml_element
    paths = [
        [_local_name(name) for name in path.strip().strip("/").split("/")]
        for path in (selector.split(",") if selector else [])
    ]
    prose, is_found = Prose(), False
    names: dict[str, None] = {}
    for kind, element, text in _events(source):
        if kind == "start":
            _classify(element, paths, prose)
            _start(element, prose)
            is_found |= element.is_selected
            if len(names) < _NAMES_SHOWN:
                names[element.name] = None
        elif kind == "end":
            _end(element, prose)
            yield from prose.take()
        elif not element.is_left_out and (element.is_selected or element.is_heading):
            prose.add(text)
    if selector and names and not is_found:
        raise ValueError(f"there is no element {selector!r} (found: {', '.join(names)})")
    yield from prose.take(is_final=True)


def _classify(element: _Element, paths: list[list[str]], prose: Prose) -> None:
    parent = element.parent or _Element("", None, None, is_selected=not paths)
    is_named = any(map(element.matches, paths))
    is_block = element.name in _BLOCKS or element.marker is not None
    is_block |= is_named and (element.name in _LEFT_OUT or not parent.is_selected)
    element.is_selected = is_named or parent.is_selected
    element.is_left_out = not is_named and (parent.is_left_out or element.name in _LEFT_OUT)
    is_in_text = parent.has_own_text or parent.is_inline or parent.is_heading
    element.is_inline = is_in_text and not is_block
    if element.is_inline:
        element.is_heading = parent.is_heading
    else:  # a heading inside a list would part the items from their lead-in
        element.is_heading = element.name in _HEADINGS and not prose.depth


def _start(element: _Element, prose: Prose) -> None:
    element.outer_heading = prose.heading
    if element.name in _LINE_BREAKS:
        prose.add(LINE_BREAK)
    elif not element.is_inline:
        prose.leave_out() if element.is_left_out else prose.end_paragraph()
    if element.marker:
        prose.depth += 1
        prose.marker = element.marker


def _end(element: _Element, prose: Prose) -> None:
    if element.is_inline or element.name in _LINE_BREAKS:
        return
    if element.is_heading:
        prose.end_heading(is_shown=element.is_selected)
        return
    prose.end_paragraph()
    if element.marker:
        prose.depth -= 1
        prose.marker = ""
    prose.heading = element.outer_heading


def _events(source: Source) -> Iterator[_Event]:
    collector = _Collector()
    parser = etree.XMLParser(target=collector, resolve_entities="internal", no_network=True)
    is_empty = True
    try:
        for chunk in source.chunks(html_body_declared_encoding(source.head())):
            chunk = chunk.lstrip() if is_empty else chunk
            is_empty &= not chunk
            parser.feed(chunk)
            while len(collector.events) > _LOOK_AHEAD:
                yield collector.events.popleft()
        if not is_empty:
            parser.close()
    except etree.XMLSyntaxError as error:
        raise ValueError(f"it is not well-formed XML: {error.msg}") from None
    yield from collector.events


class _Collector:
    """Takes lxml's events, so that no tree is built."""

    def __init__(self) -> None:
        self.events: deque[_Event] = deque()
        self._open: list[_Element] = []

    def start(self, tag: str, attributes: Mapping[str, str]) -> None:
        if len(self._open) >= MAX_NESTING:
            raise too_deep(MAX_NESTING)
        name = _local_name(tag)
        marker = attributes.get("marker", "-" if name in _ITEMS else None)
        parent = self._open[-1] if self._open else None
        self._open.append(_Element(name, parent, marker and _known_marker(marker.strip())))
        self.events.append(("start", self._open[-1], ""))

    def end(self, tag: str) -> None:
        self.events.append(("end", self._open.pop(), ""))

    def data(self, text: str) -> None:
        if self._open:
            self._open[-1].has_own_text |= bool(text.strip())
            self.events.append(("text", self._open[-1], text))

    def close(self) -> None:
        """lxml requires it."""


def _local_name(tag: str) -> str:
    return tag.rpartition("}")[2].rpartition(":")[2].strip().lower()


def _known_marker(marker: str) -> str:
    """The marker in a form that the pipeline knows."""
    forms = (marker, f"({marker.strip('().')})")
    return next((form for form in forms if BULLET.fullmatch(f"{form} ")), "-")
