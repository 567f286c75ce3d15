"""Packs a graph, the style and the scripts into one HTML page."""

import base64
import hashlib
import html
import json
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from string import Template
from typing import Any, TextIO

from ..fields import Record
from ..graph.facts import GRAPH_VERSION, Evidence, Graph, build_graph

MAX_RECORDS = 200_000  # a browser holds the whole page in memory
_FOLDER = Path(__file__).parent
_SCRIPTS = ("dom.js", "facts.js", "layout.js", "drawing.js", "views.js", "app.js")


@dataclass(frozen=True, repr=False)
class Page:
    """Shows itself in a notebook."""

    html: str
    height: int = 640

    def _repr_html_(self) -> str:
        # The frame keeps the page and the notebook out of each other's styles and scripts.
        return (
            f'<iframe sandbox="allow-scripts" title="Facts" srcdoc="{html.escape(self.html)}" '
            f'style="width:100%;height:{self.height}px;border:0"></iframe>'
        )


def write_html(records: Iterable[Record], file: TextIO) -> None:
    file.write(render(records))


def render(records: Iterable[Record]) -> str:
    data = _pack(build_graph(_within_limit(records)))
    script = '"use strict";\n' + "\n".join(map(_read, _SCRIPTS))
    return Template(_read("page.html")).substitute(
        style=_read("style.css"),
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        # Without "<", no text can end the element that holds it.
        data=json.dumps(data, ensure_ascii=False, separators=(",", ":")).replace("<", "\\u003c"),
    )


def _within_limit(records: Iterable[Record]) -> Iterator[Record]:
    for number, record in enumerate(records, 1):
        if number > MAX_RECORDS:
            raise ValueError(
                f"A page holds at most {MAX_RECORDS:,} tuples. Save them as JSON Lines and view "
                "a part, or use a graph format."
            )
        yield record


def _read(name: str) -> str:
    return (_FOLDER / name).read_text(encoding="utf-8")


def _pack(graph: Graph) -> dict[str, Any]:
    """Nodes and sentences are stored once and referred to by position; facts.js unpacks them."""
    nodes = {node_id: position for position, node_id in enumerate(graph.nodes)}
    sentences: dict[tuple[Any, ...], int] = {}

    def quote(item: Evidence) -> list[Any]:
        start = item.sentence_start
        place = (item.doc_id, item.doc_date, item.page, item.heading, start, item.sentence)
        marks = [[label, a - start, b - start] for label, a, b in item.offsets]
        return [sentences.setdefault(place, len(sentences)), round(item.confidence, 4), marks]

    facts = [
        [
            fact.id,
            *map(fact.properties.get, ("status", "negated", "date_start", "date_end")),
            [[part.label, part.text, nodes.get(part.node or "")] for part in fact.parts],
            list(map(quote, fact.evidence)),
        ]
        for fact in graph.facts.values()
    ]
    return {
        "version": GRAPH_VERSION,
        "nodes": [[node.label, node.kind, node.kb_id] for node in graph.nodes.values()],
        "sentences": list(sentences),
        "facts": facts,
    }
