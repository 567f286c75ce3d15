"""Gathering the two-hop graphs of some entities from a source that is asked in rounds."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from functools import cache

from ..entities import Entity
from ..neighbours import FIRST_HOP, rank_neighbours, two_hops

Known = dict[str, Entity | None]  # by the id that was asked for; None where there is no entity
Source = Callable[[Collection[str]], Mapping[str, Entity | None]]


def gather_graphs(roots: Collection[str], source: Source) -> Known:
    """The roots, the neighbours that a base will choose for them, and the properties between."""
    known: Known = {}
    wanted = set(roots)
    while wanted:
        known |= source(wanted)
        known |= {entity.id: entity for entity in known.values() if entity}
        # A neighbour that proves to be missing gives way to the next, in another round.
        wanted = _unknown_nodes(roots, known)
    properties = {p for e in filter(None, known.values()) for p, id_ in e.edges if known.get(id_)}
    for id_, entity in source(properties).items():
        known[id_] = entity and entity._replace(edges=())
    return known


def distinct_entities(known: Known) -> Iterator[Entity]:
    """Each entity once, its edges led past redirects.

    Edges to entities that were not fetched stay: a build reads from them what is a person and
    what is a disambiguation page.
    """
    present_ids = {id_: entity.id for id_, entity in known.items() if entity}
    for _, entity in sorted({entity.id: entity for entity in known.values() if entity}.items()):
        edges = ((property_id, present_ids.get(id_, id_)) for property_id, id_ in entity.edges)
        yield entity._replace(edges=tuple(edges))


def _unknown_nodes(roots: Iterable[str], known: Known) -> set[str]:
    entities = {entity.id: entity for entity in known.values() if entity}

    @cache
    def neighbours(id_: str) -> list[tuple[str, str]]:
        # A target that has not been asked for is taken to exist.
        targets = ((p, known.get(other, Entity(other))) for p, other in entities[id_].edges)
        return rank_neighbours((p, e.id, False) for p, e in targets if e and e.id != id_)

    unknown: set[str] = set()
    for root in filter(None, map(known.get, roots)):
        first_hop = [id_ for _, id_ in neighbours(root.id)[:FIRST_HOP] if id_ not in known]
        unknown.update(
            id_ for id_ in first_hop or two_hops(root.id, neighbours) if id_ not in known
        )
    return unknown
