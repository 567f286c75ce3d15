"""Entity records from graphs given as triples: RDF and tab-separated files."""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import Any, TextIO
from urllib.parse import unquote

from .entities import LANGUAGES, Entity
from .names import without_qualifier

TSV_COLUMNS = "head,relation,tail"

_HEADERS = (
    {"head", "subject", "source", "node1"},
    {"relation", "predicate", "property", "label"},
    {"tail", "object", "target", "node2"},
)
# By the relation's local name, which covers RDFS, SKOS, FOAF, Dublin Core and schema.org.
_TEXT_RELATIONS = {
    **dict.fromkeys(["label", "preflabel", "name"], "label"),
    **dict.fromkeys(["alias", "altlabel", "alternatename"], "alias"),
    **dict.fromkeys(["description", "comment", "definition"], "description"),
}
_WIKIDATA_ID = re.compile(r"[QP]\d+")
_WIKIDATA_IRI = re.compile(r"https?://www\.wikidata\.org/(?:entity|prop/direct)/([QP]\d+)")
_WIKIMEDIA_IRI = re.compile(r"https?://[\w.-]*\bwiki(?:data|pedia|media)\.org/|http://wikiba\.se/")
_IRI_PREFIX = re.compile(r"^\w+://[^#]*[#/]")
_CAMEL_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])")


def read_rdf(file: TextIO, syntax: str) -> Iterator[Entity]:
    """`syntax` is `nt` or `ttl`. Blank nodes, and literals other than English text, are skipped."""
    from pyoxigraph import Literal, RdfFormat, parse

    # Lenient about IRIs, as DBpedia's and YAGO's own dumps have invalid ones.
    for triple in parse(file, RdfFormat.from_extension(syntax), lenient=True):
        head, value = _node_id(triple.subject), triple.object
        if not head:
            continue
        if not isinstance(value, Literal):
            if (tail := _node_id(value)) and (relation := _node_id(triple.predicate)):
                yield from _edge(head, relation, tail)
        elif (value.language or "en").split("-")[0] in LANGUAGES:
            yield from _text(head, triple.predicate.value, value.value)


def read_tsv(lines: Iterable[str], columns: str = TSV_COLUMNS) -> Iterator[Entity]:
    """A header, if there is one, names the columns; otherwise `columns` gives their order."""
    order, width = _column_order(columns.split(",")), 3
    if not order or max(order) > 2:
        raise ValueError(f"the columns must be an order of {TSV_COLUMNS}, not {columns}")
    for number, line in enumerate(lines, 1):
        cells = [_unquoted(cell.strip()) for cell in line.rstrip().split("\t")]
        if not any(cells) or (line.startswith("#") and len(cells) == 1):
            continue
        if header := _column_order(cells):
            order, width = header, len(cells)
            continue
        if not max(order) < len(cells) <= width or not all(cells[i] for i in order):
            raise ValueError(
                f"line {number} is not a head, a relation and a tail between tabs: "
                f"{line.strip()[:60]!r}"
            )
        head, relation, tail = (cells[i] for i in order)
        if _local_name(relation).lower() in _TEXT_RELATIONS:
            yield from _text(head, relation, tail)
        else:
            yield from _edge(head, relation, tail)


def _column_order(cells: list[str]) -> list[int]:
    names = [cell.strip().lower() for cell in cells]
    if _HEADERS[0].isdisjoint(names):
        return []
    order = [next((i for i, name in enumerate(names) if name in role), -1) for role in _HEADERS]
    return [] if -1 in order else order


def _unquoted(cell: str) -> str:
    """Not `csv`, which misreads names that only begin with a quotation mark."""
    is_quoted = len(cell) > 1 and cell[0] == cell[-1] == '"'
    return cell[1:-1].replace('""', '"').strip() if is_quoted else cell


def _node_id(term: Any) -> str | None:
    """Wikidata's entities get their short ids; its statements and pages are not nodes."""
    iri = str(term)
    if not iri.startswith("<") or iri.startswith("<<"):
        return None
    if short := _WIKIDATA_IRI.fullmatch(term.value):
        return short[1]
    return None if _WIKIMEDIA_IRI.match(term.value) else term.value


def _local_name(node_id: str) -> str:
    return unquote(_IRI_PREFIX.sub("", node_id.strip("<>"))).replace("_", " ")


@lru_cache(2**14)
def _named_by_id(node_id: str) -> Entity:
    """`Mercury_(planet)` may be called Mercury; `Q308` has no name until a label gives it one."""
    if _WIKIDATA_ID.fullmatch(node_id):
        return Entity(node_id, is_property=node_id[0] == "P")
    name = _local_name(node_id)
    return Entity(node_id, aliases=(without_qualifier(name), name.split(", ")[0]))


def _edge(head: str, relation: str, tail: str) -> Iterator[Entity]:
    if not _WIKIDATA_ID.fullmatch(relation):
        name = _CAMEL_HUMP.sub(" ", _local_name(relation)).lower()
        # A bare relation such as `country` may also be the id of an entity.
        relation = relation if "://" in relation else f"relation:{relation}"
        yield Entity(relation, aliases=(name,), is_property=True)
    yield _named_by_id(head)._replace(edges=((relation, tail),))
    yield _named_by_id(tail)


def _text(head: str, relation: str, text: str) -> Iterator[Entity]:
    entity = _named_by_id(head)
    match _TEXT_RELATIONS.get(_local_name(relation).lower()):
        case "label":
            yield entity._replace(label=text)
        case "alias":
            yield entity._replace(aliases=(*entity.aliases, text))
        case "description":
            yield entity._replace(description=text)
