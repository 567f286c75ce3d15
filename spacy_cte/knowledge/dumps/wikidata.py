"""Entity records from Wikidata's JSON: its dumps, and the replies of `wbgetentities`."""

import json
import logging
from collections.abc import Iterable, Iterator, Mapping
from itertools import chain
from pathlib import Path
from typing import Any

from ...lines import is_text, line_fault
from ..entities import LANGUAGES, Entity

_SKIPPED_TYPES = ("lexeme", "form", "sense", "mediainfo")
logger = logging.getLogger(__name__)


def read_json(lines: Iterable[str], source: Path) -> Iterator[Entity]:
    """A dump is an array with one entity on each line. JSON Lines and API replies also fit."""
    is_open = False
    for number, line in enumerate(lines, 1):
        line = line.strip().removesuffix(",")
        if line in ("[", "]"):
            is_open = line == "["
        elif line:
            try:
                data = json.loads(line)
                items = data if isinstance(data, list) else data.get("entities", {0: data}).values()
                entities = list(filter(None, map(entity_from_json, items)))
            except RecursionError:
                raise line_fault(source, number, "it is nested too deeply") from None
            except (ValueError, KeyError, TypeError, AttributeError, OverflowError):
                cause = (
                    f"it is not one whole Wikidata entity: {line[:60]!r}. "
                    "If the file is indented, give each entity one line, as `jq -c` does."
                )
                raise line_fault(source, number, cause) from None
            yield from entities
    if is_open:  # as when someone tries the first lines of a dump
        logger.warning("%s ends before its closing bracket, so it is partial.", source)


def entity_from_json(data: Mapping[str, Any]) -> Entity | None:
    """Read one entity of a Wikidata dump or of a `wbgetentities` reply.

    Returns None for a missing entity, a lexeme, or one without an English name.
    """
    if data.get("missing") is not None or data["type"] in _SKIPPED_TYPES:
        return None
    if data["type"] not in ("item", "property"):
        raise ValueError(f"{data['type']!r} is not a type of Wikidata entity.")
    labels = [term["value"] for term in _in_english(data, "labels")]
    aliases = [term["value"] for terms in _in_english(data, "aliases") for term in terms]
    names = list(dict.fromkeys(labels + aliases))
    if not names:
        return None
    entity = Entity(
        data["id"],
        names[0],
        next((term["value"] for term in _in_english(data, "descriptions")), ""),
        tuple(names[1:]),
        tuple(dict.fromkeys(_edges(data))),
        len(_map(data, "sitelinks")),
        data["type"] == "property",
    )
    texts = chain(entity[:3], entity.aliases, *entity.edges)
    if not (entity.id and is_text("".join(texts))):  # type: ignore[arg-type]
        raise ValueError(f"{entity.id!r} lacks an id, or has a name that is not text.")
    return entity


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
                yield property_id, target.get("id") or f"Q{target['numeric-id']:.0f}"
