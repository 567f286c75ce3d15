"""WikiExtractor's output: a document for each `<doc id url title>` … `</doc>`."""

import html
import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise

from ...boundaries import BULLET
from .prose import close_lead_in
from .rows import Row, read_rows
from .source import MAX_RECORD, Contents, Source

# Older versions leave the quotation marks in a title unescaped.
_ATTRIBUTE = re.compile(r'\b(\w+)="(.{0,2000}?)"(?= \w+="|>\s*$)')
_LEFTOVER_NOTE = re.compile(r"<ref\b[^<>]*>[^<]*</ref>")
_LEFTOVER_TAG = re.compile(r"</?[a-zA-Z]+(?: +\w+ ?=[^<>]*)? ?/?>|__[A-Z]+__")


def read(source: Source) -> Contents:
    options = replace(source.options, text_field=None, id_field=source.options.id_field or "id")
    source = replace(source, options=options)
    return read_rows(source, _articles(source), heading_field="title")


def _articles(source: Source) -> Iterator[Row]:
    start, size = 0, 0
    lines: list[str] = []
    for number, line in enumerate(source.lines(), 1):
        if lines and line.startswith("<doc "):
            yield f"line {start}", ValueError("the article has no </doc>")
            lines = []
        if not lines:
            start, size = number, 0
        if line.strip() == "</doc>":
            try:
                source.check_decoded("".join(lines), None)
                yield f"line {start}", _parse(lines)
            except ValueError as error:
                yield f"line {start}", error
            lines = []
        elif line.strip():
            lines.append(line)
            if (size := size + len(line)) > MAX_RECORD:
                raise ValueError(f"line {start}: the article has over {MAX_RECORD:,} characters")
    if lines:
        yield f"line {start}", ValueError("the article has no </doc>")


def _parse(lines: list[str]) -> dict[str, str]:
    if not lines or not lines[0].lstrip().startswith("<doc "):
        raise ValueError("the article has no <doc> line")
    fields = {name: html.unescape(value) for name, value in _ATTRIBUTE.findall(lines[0])}
    paragraphs = [html.unescape(line).strip() for line in lines[1:]]
    if paragraphs[:1] == [fields.get("title")]:
        del paragraphs[0]
    paragraphs = list(filter(None, map(_without_tags, paragraphs)))
    # The extractor drops lists and tables, so a colon announces only a quotation or a marked item.
    text = "".join(
        f"{paragraph if _is_announced(following) else close_lead_in(paragraph)}\n\n"
        for paragraph, following in pairwise([*paragraphs, ""])
    )
    return fields | {"text": text}


def _without_tags(paragraph: str) -> str:
    return " ".join(_LEFTOVER_TAG.sub(" ", _LEFTOVER_NOTE.sub("", paragraph)).split())


def _is_announced(paragraph: str) -> bool:
    return paragraph.startswith(('"', "“")) or bool(BULLET.match(paragraph))
