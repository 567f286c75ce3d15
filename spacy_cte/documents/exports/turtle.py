"""RDF Turtle: each fact is a statement resource, with its constraints as qualifiers."""

import json
import re
from collections.abc import Iterable, Iterator
from typing import Any, TextIO
from urllib.parse import quote

from pyoxigraph import Literal, NamedNode, RdfFormat, Triple, serialize

from ...drafts import FIELD_LABELS, OBJECT, RELATION, SUBJECT
from ..fields import Record
from ..graph.facts import GRAPH_VERSION, Fact, Graph, Part, build_graph
from ..graph.nodes import Node
from ..periods import first_day, last_day

PREFIXES = {
    "rdf": "http://www.w3.org/1999/02/22-rdf-syntax-ns#",
    "rdfs": "http://www.w3.org/2000/01/rdf-schema#",
    "xsd": "http://www.w3.org/2001/XMLSchema#",
    "wd": "http://www.wikidata.org/entity/",
    "cte": "urn:spacy-cte:term:",
    "node": "urn:spacy-cte:node:",
    "fact": "urn:spacy-cte:fact:",
    "rel": "urn:spacy-cte:relation:",
}
_DATE_TYPES = ("xsd:gYear", "xsd:gYearMonth", "xsd:date")  # by the number of hyphens
_QID = re.compile(r"Q\d+")

Pairs = Iterable[tuple[str, Any]]


def write_turtle(records: Iterable[Record], file: TextIO) -> None:
    triples = _triples(build_graph(records))
    file.flush()
    serialize(triples, file.buffer, RdfFormat.TURTLE, prefixes=PREFIXES)


def _triples(graph: Graph) -> Iterator[Triple]:
    yield from _describe(_iri("cte:graph"), [("cte:version", GRAPH_VERSION)])
    iris = {node.id: _node_iri(node) for node in graph.nodes.values()}
    for node in graph.nodes.values():
        pairs = [("rdfs:label", node.label), ("cte:nodeKind", str(node.kind))]
        yield from _describe(iris[node.id], pairs)
    relations = {_relation(fact) for fact in graph.facts.values()}
    for words in sorted(relations):
        yield from _describe(_relation_iri(words), [("rdfs:label", words)])
    for fact in graph.facts.values():
        yield from _fact_triples(fact, iris)


def _fact_triples(fact: Fact, iris: dict[str, NamedNode]) -> Iterator[Triple]:
    about, values = _iri(f"fact:{fact.id}"), fact.properties
    subject, object = (iris.get(fact.node(label) or "") for label in (SUBJECT, OBJECT))
    predicate = _relation_iri(_relation(fact))
    further = [part for part in fact.parts if part.label not in (SUBJECT, RELATION, OBJECT)]
    parts = {_iri(f"fact:{fact.id}-{n}"): part for n, part in enumerate(further, 1)}
    evidence = {_iri(f"fact:{fact.id}-e{n}"): item for n, item in enumerate(fact.evidence, 1)}
    yield from _describe(
        about,
        [
            ("rdf:type", _iri("rdf:Statement")),
            ("rdfs:label", values["text"]),
            ("rdf:subject", subject),
            ("rdf:predicate", predicate),
            ("rdf:object", object),
            *((f"cte:{name}", values.get(name)) for name in ("status", "plain", "negated")),
            *((f"cte:{name}", values.get(name)) for name in ("modality", "mood", "confidence")),
            *_dates(values.get("date_start"), values.get("date_end")),
            *((_link(part), iri) for iri, part in parts.items()),
            *(("cte:evidence", iri) for iri in evidence),
        ],
    )
    for iri, part in parts.items():
        pairs = [
            ("rdfs:label", part.text),
            ("cte:kind", None if part.label in FIELD_LABELS else part.label),
            ("cte:role", part.role),
            ("cte:node", iris.get(part.node or "")),
        ]
        yield from _describe(iri, [*pairs, *_dates(part.date_start, part.date_end)])
    for iri, item in evidence.items():
        quoted = item._asdict() | {"offsets": json.dumps(item.offsets)}
        yield from _describe(iri, [(f"cte:{_camel(k)}", value) for k, value in quoted.items()])
    # A triple asserts itself, so only a claim that it holds entirely may be one.
    if values["plain"] and subject and object and not further:
        yield Triple(subject, predicate, object)


def _describe(subject: NamedNode, pairs: Pairs) -> Iterator[Triple]:
    for name, value in pairs:
        if value is not None:
            term = value if isinstance(value, NamedNode | Literal) else Literal(value)
            yield Triple(subject, _iri(name), term)


def _dates(start: str | None, end: str | None) -> Pairs:
    """At the text's precision, and as whole days, which SPARQL can compare."""
    for iso, name, day, to_day in (
        (start, "cte:dateStart", "cte:firstDay", first_day),
        (end, "cte:dateEnd", "cte:lastDay", last_day),
    ):
        if iso:
            yield name, Literal(iso, datatype=_iri(_DATE_TYPES[iso.count("-")]))
            yield day, Literal(to_day(iso).isoformat(), datatype=_iri("xsd:date"))


def _link(part: Part) -> str:
    return f"cte:{part.label}" if part.label in FIELD_LABELS else "cte:constraint"


def _relation(fact: Fact) -> str:
    return fact.properties["relation"].casefold()


def _relation_iri(words: str) -> NamedNode:
    return _iri("rel:" + quote(words, safe="").replace("_", "%5F").replace("%20", "_"))


def _node_iri(node: Node) -> NamedNode:
    if node.kb_id and _QID.fullmatch(node.kb_id):
        return _iri(f"wd:{node.kb_id}")
    try:
        return NamedNode(node.id)  # a base built from RDF has IRIs as ids
    except ValueError:
        return _iri(f"node:{quote(node.id, safe='')}")


def _iri(name: str) -> NamedNode:
    prefix, _, local = name.partition(":")
    return NamedNode(PREFIXES[prefix] + local)


def _camel(name: str) -> str:
    return re.sub(r"_(\w)", lambda match: match[1].upper(), name)
