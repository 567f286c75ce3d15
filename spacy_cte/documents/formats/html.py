"""HTML: the prose of a page, without its code and furniture."""

import re
from collections.abc import Iterable, Iterator, Mapping

from lxml import etree
from w3lib.encoding import html_body_declared_encoding

from ..passages import Block
from .prose import LINE_BREAK, Prose
from .source import Contents, Source, too_deep

MAX_NESTING = 5_000  # open elements; pages that never close a <font> go deep
_HEADINGS = frozenset("h1 h2 h3 h4 h5 h6".split())
_BLOCKS = _HEADINGS | frozenset(
    """address article aside blockquote body caption center dd details div dl dt fieldset figcaption
    figure footer form header hgroup hr legend li main menu nav ol p pre section summary table td th
    tr ul""".split()
)
_NO_PROSE = frozenset(
    """title script style template noscript pre textarea select button svg math iframe object canvas
    audio video dialog nav menu footer del s strike rt""".split()
)
_FURNITURE_OUTSIDE_CONTENT = frozenset({"header", "aside"})
_CONTENT = frozenset({"main", "article", "section"})
_FURNITURE_ROLES = frozenset(
    "navigation banner contentinfo complementary search dialog menu menubar doc-noteref".split()
)
_FURNITURE_NAMES = re.compile(
    r"(?:(?:site|page|main|top)[-_])?(?:nav|navbar|navbox|navigation|menu|sidebar|footer|masthead)"
    r"|breadcrumbs?|toc|cookies?[-_](?:banner|notice|consent|bar)|advert|advertisement|skip-link"
    r"|sr-only|visually-hidden|headerlink|mw-editsection"
)
_LAST_END_TAG = re.compile(r".*(</(?:p|li|div|tr|h[1-6])>)", re.DOTALL | re.IGNORECASE)
_HIDDEN_STYLE = re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden", re.IGNORECASE)


def read(source: Source) -> Contents:
    yield source.document(), html_blocks(source.chunks(html_body_declared_encoding(source.head())))


def html_blocks(chunks: Iterable[str]) -> Iterator[Block]:
    page = _Page()
    parser = _start_parser(page, [])
    for chunk in chunks:
        # A parser keeps all that it was fed, so a fresh one takes over after an end tag.
        if found := _LAST_END_TAG.match(chunk):
            parser.feed(chunk[: found.start(1)])
            depth = len(page.open)
            parser.feed(found[1])
            if len(page.open) < depth:  # else it stood in a comment or in something left out
                parser = _start_parser(page, page.open, replacing=parser)
            chunk = chunk[found.end() :]
        parser.feed(chunk)
        yield from page.prose.take()
    parser.close()
    yield from page.prose.take(is_final=True)


def _start_parser(
    page: "_Page", tags: list[str], replacing: etree.HTMLParser | None = None
) -> etree.HTMLParser:
    """A parser that stands inside `tags`."""
    page.is_muted, page.open = True, []
    if replacing:
        replacing.close()
    parser = etree.HTMLParser(target=page, huge_tree=True)
    parser.feed("<body>" + "".join(f"<{tag}>" for tag in tags if tag not in ("html", "body")))
    page.is_muted = False
    return parser


class _Page:
    """Takes lxml's events, in which every start has its end."""

    def __init__(self) -> None:
        self.prose = Prose()
        self.open: list[str] = []
        self.is_muted = False  # while one parser takes over from another
        self._n_content = 0  # open elements that hold the page's own content
        self._n_skipped = 0  # open elements, from the outermost that is left out

    def start(self, tag: str, attributes: Mapping[str, str]) -> None:
        if self.is_muted:
            self.open.append(tag)
            return
        if len(self.open) + self._n_skipped >= MAX_NESTING:
            raise too_deep(MAX_NESTING)
        if self._n_skipped or self._is_left_out(tag, attributes):
            if not self._n_skipped and tag in _BLOCKS:
                self.prose.leave_out()
            self._n_skipped += 1
            return
        self.open.append(tag)
        self._n_content += tag in _CONTENT
        if tag in _BLOCKS:
            self.prose.end_paragraph()
        if tag == "li":
            self.prose.depth += 1
            self.prose.marker = "-"
        elif tag == "br":
            self.prose.add(LINE_BREAK)
        elif tag == "img":
            self.prose.add_picture()

    def end(self, tag: str) -> None:
        if self.is_muted:
            return
        if self._n_skipped:
            self._n_skipped -= 1
            return
        self.open.pop()
        self._n_content -= tag in _CONTENT
        if tag in _HEADINGS and not self.prose.depth:
            self.prose.end_heading()
        elif tag in _BLOCKS:
            self.prose.end_paragraph()
        if tag == "li":
            self.prose.depth -= 1
            self.prose.marker = ""

    def data(self, text: str) -> None:
        if not self._n_skipped:
            self.prose.add(text)

    def close(self) -> None:
        """lxml requires it."""

    def _is_left_out(self, tag: str, attributes: Mapping[str, str]) -> bool:
        if tag in ("html", "body", "main", "article"):
            return False
        # A heading's or a section's id is made from its words, which may well be "Navigation".
        own_id = "" if tag in _HEADINGS or self._n_content or tag == "section" else "id"
        names = f"{attributes.get('class', '')} {attributes.get(own_id, '')}".lower().split()
        is_footnote_mark = tag == "a" and self.open[-1:] == ["sup"]
        return bool(
            tag in _NO_PROSE
            or (tag in _FURNITURE_OUTSIDE_CONTENT and not self._n_content)
            or is_footnote_mark
            or "hidden" in attributes
            or attributes.get("aria-hidden") == "true"
            or attributes.get("role") in _FURNITURE_ROLES
            or _HIDDEN_STYLE.search(attributes.get("style", ""))
            or any(map(_FURNITURE_NAMES.fullmatch, names))
        )
