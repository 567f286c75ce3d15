"""Markdown, rendered to HTML a stretch at a time."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain, pairwise
from typing import Any

from markdown_it import MarkdownIt
from markdown_it.token import Token

from ...boundaries import BULLET
from .html import html_blocks
from .source import CHUNK, Contents, Source, too_deep

MAX_BLOCK = 5_000_000  # characters of one top-level paragraph, list, table or code block
MAX_NESTING = 60  # a level of a list counts twice
_LINE_END = re.compile(r"\r\n?|\n")
_FRONT_MATTER = re.compile(
    r"\s*(---|\+\+\+)[ \t]*(?:\r\n?|\n)(?=#|[\w\"' -]+[:=])"
    r".*?[\r\n](?:\1|\.\.\.)[ \t]*(?=[\r\n]|$)",
    re.DOTALL,
)
# Footnote marks, template tags, alert labels, task boxes, attribute lists and botched bold type.
_EXTENSIONS = re.compile(
    r"\[\^[\w-]+\]:?|\{%[^{}]*%\}|\{\{[<%][^{}]*\}\}|^\[(?:![A-Z]+|[ xX])\]|\{[:#][^{}]*\}"
    r"|(?<!\S)\*\*(?=\S)|(?<=\S)\*\*(?!\S)|^\*\*|\*\*$"
)
# Named in a sentence and never closed, these would swallow the rest of the page.
_RAW_TEXT_TAG = re.compile(
    r"<(?:script|style|title|textarea|iframe|xmp|plaintext|noembed|noframes)\b", re.IGNORECASE
)


def read(source: Source) -> Contents:
    yield source.document(), html_blocks(_render(source.chunks()))


def _render(chunks: Iterable[str]) -> Iterator[str]:
    # The parser silently drops what lies past its own limit, so ours is met first.
    parser = MarkdownIt("commonmark", {"maxNesting": MAX_NESTING + 1})
    parser.enable(["table", "strikethrough"])
    references: dict[str, Any] = {}
    text, n_held = "", 0
    for number, chunk in enumerate(chain(chunks, [""])):
        front_matter = None if number else _FRONT_MATTER.match(chunk)
        text += chunk[front_matter.end() :] if front_matter else chunk
        if len(chunk) == CHUNK:
            if len(text) < min(2 * n_held, MAX_BLOCK):
                continue  # or a long block would be parsed again for each chunk
            # The last top-level block may go on in the next chunk.
            cut = _last_block_start(parser, text)
            if len(text) - cut > MAX_BLOCK:
                raise ValueError(f"a paragraph, list or table has over {MAX_BLOCK:,} characters")
        else:
            cut = len(text)
        # Else "[^1]: Source" would be taken for the address of a link.
        tokens = parser.parse(re.sub(r"(?m)^\[\^[\w-]+\]:", "\n", text[:cut]), references)
        for token in tokens:
            if token.level + token.nesting > MAX_NESTING:
                raise too_deep(MAX_NESTING)
            _clean(token.children or [])
        yield parser.renderer.render(tokens, parser.options, references)
        text = text[cut:]
        n_held = len(text)


def _last_block_start(parser: MarkdownIt, text: str) -> int:
    whole_lines = _LINE_END.split(text)[:-1]
    tokens: list[Token] = []
    parser.block.parse("\n".join(whole_lines), parser, {}, tokens)
    line = max((token.map[0] for token in tokens if token.map and not token.level), default=0)
    return [0, *(end.end() for end in _LINE_END.finditer(text))][line]


def _clean(inline: list[Token]) -> None:
    for token in inline:
        if token.type == "text":
            token.content = _EXTENSIONS.sub("", token.content)
        elif token.type == "html_inline" and _RAW_TEXT_TAG.match(token.content):
            token.type = "text"
    for token, following in pairwise(inline):
        # Markdown knows no "(a)" items, but its writers use them.
        if token.type == "softbreak" and BULLET.match(following.content):
            token.type = "hardbreak"
