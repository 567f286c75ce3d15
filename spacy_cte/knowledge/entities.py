"""The record that every source of a knowledge base is read into."""

from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

LANGUAGES = ("en", "mul")  # in order of preference; many names are stored only under `mul`
_SKIPPED_TYPES = ("lexeme", "form", "sense", "mediainfo")


class Entity(NamedTuple):
    """An item or a property. Records that share an id are merged when a base is built."""

    id: str
    label: str = ""
    description: str = ""
    aliases: tuple[str, ...] = ()
    edges: tuple[tuple[str, str], ...] = ()  # (property id, target id)
    sitelinks: int = 0
    is_property: bool = False


def entity_from_json(data: Mapping[str, Any]) -> Entity | None:
    """Read one entity of a Wikidata dump or of a `wbgetentities` reply.

    Returns None for a missing entity, a lexeme, or one without an English name.
    """
    if "missing" in data or data["type"] in _SKIPPED_TYPES:
        return None
    if data["type"] not in ("item", "property"):
        raise ValueError(f"{data['type']!r} is not a type of Wikidata entity.")
    labels = [term["value"] for term in _in_english(data, "labels")]
    aliases = [term["value"] for terms in _in_english(data, "aliases") for term in terms]
    names = list(dict.fromkeys(labels + aliases))
    if not names:
        return None
    return Entity(
        data["id"],
        names[0],
        next((term["value"] for term in _in_english(data, "descriptions")), ""),
        tuple(names[1:]),
        tuple(dict.fromkeys(_edges(data))),
        len(_map(data, "sitelinks")),
        data["type"] == "property",
    )


def _map(data: Mapping[str, Any], key: str) -> Mapping[str, Any]:
    return data.get(key) or {}  # an empty map may be written as `[]`


def _in_english(data: Mapping[str, Any], key: str) -> list[Any]:
    terms = _map(data, key)
    return [terms[language] for language in LANGUAGES if language in terms]


def _edges(data: Mapping[str, Any]) -> Iterator[tuple[str, str]]:
    for property_id, statements in _map(data, "claims").items():
        for statement in sorted(statements, key=lambda s: s.get("rank") != "preferred"):
            value = statement["mainsnak"].get("datavalue", {})
            if statement.get("rank") == "deprecated" or value.get("type") != "wikibase-entityid":
                continue
            target = value["value"]
            if target.get("entity-type") == "item":
                # Older dumps have only the number.
                yield property_id, target.get("id") or f"Q{target['numeric-id']}"
