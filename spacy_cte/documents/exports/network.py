"""One edge a fact: GraphML and a NetworkX graph."""

import json
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, Any, TextIO
from xml.etree.ElementTree import Element, SubElement, tostring

from ...drafts import OBJECT, SUBJECT
from ..fields import Record
from ..graph.facts import FACT_PROPERTIES, GRAPH_VERSION, Fact, Graph, build_graph
from .characters import one_line
from .extras import require

if TYPE_CHECKING:
    from networkx import MultiDiGraph

Attributes = dict[str, Any]

_KEYS: dict[str, dict[str, type]] = {
    "graph": {"graph_version": int},
    "node": {"label": str, "kind": str, "kb_id": str},
    "edge": {"fact_id": str, **FACT_PROPERTIES, "evidence_count": int, "evidence": str},
}
_TYPES = {str: "string", int: "int", float: "double", bool: "boolean"}


def to_networkx(records: Iterable[Record]) -> "MultiDiGraph":
    require("networkx")
    from networkx import MultiDiGraph

    graph, network = build_graph(records), MultiDiGraph(graph_version=GRAPH_VERSION)
    network.add_nodes_from(_nodes(graph))
    network.add_edges_from((*_ends(fact), fact.id, _edge(fact)) for fact in graph.facts.values())
    return network


def write_graphml(records: Iterable[Record], file: TextIO) -> None:
    graph = build_graph(records)

    def write(tag: str, identity: dict[str, str], attributes: Attributes) -> None:
        element = Element(tag, {name: one_line(value) for name, value in identity.items()})
        for name, value in attributes.items():
            text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
            SubElement(element, "data", key=f"{tag}_{name}").text = one_line(text)
        file.write(tostring(element, "unicode") + "\n")

    file.write('<?xml version="1.0" encoding="UTF-8"?>\n')
    file.write('<graphml xmlns="http://graphml.graphdrawing.org/xmlns">\n')
    for owner, keys in _KEYS.items():
        for name, kind in keys.items():
            key = {"id": f"{owner}_{name}", "for": owner}
            write("key", key | {"attr.name": name, "attr.type": _TYPES[kind]}, {})
    file.write('<graph edgedefault="directed">\n')
    file.write(f'<data key="graph_graph_version">{GRAPH_VERSION}</data>\n')
    for node_id, attributes in _nodes(graph):
        write("node", {"id": node_id}, attributes)
    for fact in graph.facts.values():
        source, target = _ends(fact)
        write("edge", {"id": fact.id, "source": source, "target": target}, _edge(fact))
    file.write("</graph>\n</graphml>\n")


def _ends(fact: Fact) -> tuple[str, str]:
    """A fact without a subject or an object gets an empty node of its own there."""
    return fact.node(SUBJECT) or f"{fact.id}-{SUBJECT}", fact.node(OBJECT) or f"{fact.id}-{OBJECT}"


def _nodes(graph: Graph) -> Iterator[tuple[str, Attributes]]:
    for node_id in dict.fromkeys(end for fact in graph.facts.values() for end in _ends(fact)):
        if node := graph.nodes.get(node_id):
            linked = {"kb_id": node.kb_id} if node.kb_id else {}
            yield node_id, {"label": node.label, "kind": str(node.kind), **linked}
        else:
            yield node_id, {"label": "", "kind": "empty"}


def _edge(fact: Fact) -> Attributes:
    evidence = [item._asdict() for item in fact.evidence]
    return {
        "fact_id": fact.id,
        **fact.properties,
        "evidence_count": len(evidence),
        "evidence": evidence,
    }
