"""Plain documents from the raw corpora.

Stand-off labels point into this output, so any change to it needs a new `CLEANER_VERSION`
and moved offsets.
"""

import csv
import html
import re
from pathlib import Path
from xml.etree import ElementTree

CLEANER_VERSION = 1

_MARKDOWN_EDITS = (
    (re.compile(r"\A---\n.*?\n---\n", re.DOTALL), ""),
    (re.compile(r"^\s*[|#].*$", re.MULTILINE), ""),
    (re.compile(r"!?\[([^\]]*)\]\([^)]*\)"), r"\1"),
    (re.compile(r"<[^>\n]*>|[*`\\]"), ""),
    (re.compile(r"^\s*(?:[+-]|\d+\.) ", re.MULTILINE), ""),
)


def read_documents(path: Path) -> list[str]:
    """The documents of one file, each as paragraphs separated by a blank line."""
    return [
        "\n\n".join(" ".join(line.split()) for line in text.splitlines() if line.strip())
        for text in _extract(path)
    ]


def _extract(path: Path) -> list[str]:
    if path.suffix == ".xml":
        elements = ElementTree.parse(path).iter()
        prose = ("".join(e.itertext()) for e in elements if e.tag in ("Answer", "{eregs}content"))
        return ["\n".join(" ".join(text.split()) for text in prose)]
    if path.suffix == ".csv":
        with path.open(encoding="utf-8", newline="") as file:
            return [row["text"] for row in csv.DictReader(file)]
    text = path.read_text(encoding="utf-8-sig")
    if path.suffix == ".md":
        for pattern, replacement in _MARKDOWN_EDITS:
            text = pattern.sub(replacement, text)
    elif text.startswith("<doc "):
        return list(map(html.unescape, re.findall(r"<doc [^\n]*\n(.*?)</doc>", text, re.DOTALL)))
    return [text]
