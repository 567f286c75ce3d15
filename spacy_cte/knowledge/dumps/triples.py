"""What a triple says of its entities, whatever the format of its file."""

import re
from collections.abc import Iterator
from functools import lru_cache
from urllib.parse import unquote

from ..entities import LANGUAGES, Entity
from ..names import without_qualifier

_LANGUAGES = (*LANGUAGES, "eng")  # YAGO writes three letters
# By the relation's local name, which covers RDFS, SKOS, FOAF, Dublin Core and schema.org.
_TEXT_RELATIONS = {
    **dict.fromkeys(["label", "preflabel", "name"], "label"),
    **dict.fromkeys(["alias", "altlabel", "alternatename"], "alias"),
    **dict.fromkeys(["description", "comment", "definition"], "description"),
}
_WIKIDATA_ID = re.compile(r"[QP]\d+")
_IRI_PREFIX = re.compile(r"^\w+://[^#]*[#/]")
_CAMEL_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])")


def gives_text(relation: str) -> bool:
    return _local_name(relation).lower() in _TEXT_RELATIONS


def edge_records(head: str, relation: str, tail: str) -> Iterator[Entity]:
    if not _WIKIDATA_ID.fullmatch(relation):
        name = _CAMEL_HUMP.sub(" ", _local_name(relation)).lower()
        # A bare relation such as `country` may also be the id of an entity.
        relation = relation if "://" in relation else f"relation:{relation}"
        yield Entity(relation, aliases=(name,), is_property=True)
    yield _named_by_id(head)._replace(edges=((relation, tail),))
    yield _named_by_id(tail)


def text_records(head: str, relation: str, text: str, language: str | None) -> Iterator[Entity]:
    if language and language.lower().split("-")[0] not in _LANGUAGES:
        return
    entity = _named_by_id(head)
    match _TEXT_RELATIONS.get(_local_name(relation).lower()):
        case "label":
            yield entity._replace(label=text)
        case "alias":
            yield entity._replace(aliases=(*entity.aliases, text))
        case "description":
            yield entity._replace(description=text)


def _local_name(node_id: str) -> str:
    return unquote(_IRI_PREFIX.sub("", node_id.strip("<>"))).replace("_", " ")


@lru_cache(2**14)
def _named_by_id(node_id: str) -> Entity:
    """`Mercury_(planet)` may be called Mercury; `Q308` has no name until a label gives it one."""
    if _WIKIDATA_ID.fullmatch(node_id):
        return Entity(node_id, is_property=node_id[0] == "P")
    name = _local_name(node_id)
    return Entity(node_id, aliases=(without_qualifier(name), name.split(", ")[0]))
