"""Entities from Wikidata's own API, which `wikipedia-api` has no methods for."""

import re
from collections.abc import Sequence

from ..dumps.wikidata import entity_from_json
from ..entities import LANGUAGES, Entity
from ..names import name_key
from ..schema import MAX_CANDIDATES
from .api import ActionApi, RefusedError, ServiceError

_ID = re.compile(r"[QP][1-9][0-9]{0,9}")
_SEARCH_HITS = 50  # the most that a page can hold
# An id that is refused fails its whole batch, and a smaller batch may pass.
_BATCH_ERRORS = ("no-such-entity", "toomanyvalues")


def get_entities(wikidata: ActionApi, ids: Sequence[str]) -> dict[str, Entity | None]:
    """For each id of one batch: its entity, whose own id differs after a redirect, or None if
    it is missing, malformed or without an English name."""
    entities: dict[str, Entity | None] = dict.fromkeys(ids)
    wanted = [id_ for id_ in ids if _ID.fullmatch(id_)]
    if not wanted:
        return entities
    try:
        found = wikidata.ask(
            "entities",
            action="wbgetentities",
            ids="|".join(wanted),
            languages="|".join(LANGUAGES),
            props="labels|descriptions|aliases|sitelinks|claims",
        )["entities"]
    except RefusedError as error:
        if error.code == "no-such-entity" and len(wanted) == 1:
            return entities
        if error.code not in _BATCH_ERRORS or len(wanted) == 1:
            raise
        found = {}
    entities |= {id_: entity_from_json(found[id_]) for id_ in wanted if id_ in found}
    # A reply that grows too large is cut short, with only a warning: absent is not missing.
    left = [id_ for id_ in wanted if id_ not in found]
    if left and len(wanted) == 1:
        raise ServiceError(f"{wikidata.url} left {left[0]} out of its answer.")
    for half in (left[: len(left) // 2], left[len(left) // 2 :]):
        entities |= get_entities(wikidata, half)
    return entities


def search_namesakes(wikidata: ActionApi, names: Sequence[str]) -> dict[str, list[str]]:
    """For each name, the ids of the best-ranked items that have it as a label or an alias."""
    return {name: _search(wikidata, name) for name in names}


def _search(wikidata: ActionApi, name: str) -> list[str]:
    ids: list[str] = []
    for hits in wikidata.ask_pages(
        "search",
        action="wbsearchentities",
        search=name,
        type="item",
        language="en",
        uselang="en",
        limit=_SEARCH_HITS,
    ):
        # The search also matches the start of a longer name.
        ids += [h["id"] for h in hits if name_key(h["match"]["text"]) == name_key(name)]
        if len(ids) >= MAX_CANDIDATES:
            break
    return ids[:MAX_CANDIDATES]
