"""CSV files for `neo4j-admin database import`. A claim is a node, so none is a bare edge."""

import csv
import json
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from ...claims import SPATIAL
from ..fields import ASSERTED, Record
from ..graph.facts import FACT_PROPERTIES, GRAPH_VERSION, Evidence, Fact, Graph, build_graph
from ..periods import first_day, last_day
from .characters import one_line

Row = Iterable[Any]

_TYPES = {str: "", bool: ":boolean", float: ":double"}
_EVIDENCE_TYPES = {
    "page": ":int",
    "sentence_start": ":long",
    "sentence_end": ":long",
    "confidence": ":double",
}


def write_neo4j(records: Iterable[Record], folder: Path) -> None:
    graph = build_graph(records)
    properties = [name + _TYPES[kind] for name, kind in FACT_PROPERTIES.items()]
    _write(
        folder / "nodes.csv",
        ["id:ID", "label", "kind", "kb_id", ":LABEL"],
        ([*node, "Node"] for node in graph.nodes.values()),
    )
    _write(
        folder / "claims.csv",
        ["id:ID", *properties, "first_day:date", "last_day:date", "graph_version:int", ":LABEL"],
        map(_claim, graph.facts.values()),
    )
    _write(
        folder / "evidence.csv",
        ["id:ID", *(name + _EVIDENCE_TYPES.get(name, "") for name in Evidence._fields), ":LABEL"],
        (
            [name, *item, "Evidence"]
            for fact in graph.facts.values()
            for name, item in _evidence(fact)
        ),
    )
    _write(folder / "relationships.csv", [":START_ID", ":END_ID", ":TYPE", "text"], _links(graph))


def _claim(fact: Fact) -> Row:
    start, end = fact.properties.get("date_start"), fact.properties.get("date_end")
    return [
        fact.id,
        *map(fact.properties.get, FACT_PROPERTIES),
        start and first_day(start),
        end and last_day(end),
        GRAPH_VERSION,
        "Claim;Asserted" if fact.properties["status"] == ASSERTED else "Claim",
    ]


def _evidence(fact: Fact) -> Iterator[tuple[str, Evidence]]:
    return ((f"{fact.id}-e{number}", item) for number, item in enumerate(fact.evidence, 1))


def _links(graph: Graph) -> Iterator[Row]:
    for fact in graph.facts.values():
        for part in fact.parts:
            if part.node:
                kind = "PLACE" if part.label == SPATIAL else part.label.upper()
                yield fact.id, part.node, kind, part.text
        yield from ((fact.id, name, "EVIDENCE", None) for name, _ in _evidence(fact))


def _write(path: Path, header: list[str], rows: Iterable[Row]) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow(header)
        writer.writerows(map(_cell, row) for row in rows)


def _cell(value: Any) -> Any:
    if isinstance(value, bool | tuple):
        return json.dumps(value)
    return one_line(value) if isinstance(value, str) else value
