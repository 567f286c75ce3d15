"""Gathering the two-hop graphs of some entities from a source that is asked in rounds."""

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from functools import cache
from itertools import chain, zip_longest

from .entities import Entity
from .graph import FIRST_HOP, SECOND_HOP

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
    neighbours = cache(lambda id_: _ranked_neighbours(entities[id_], known))
    unknown: set[str] = set()
    for root in filter(None, map(known.get, roots)):
        nodes = dict.fromkeys([root.id, *neighbours(root.id)[:FIRST_HOP]])
        if all(id_ in known for id_ in nodes):
            size = len(nodes) + SECOND_HOP
            turns = zip_longest(*map(neighbours, list(nodes)[1:]))
            for id_ in filter(None, chain.from_iterable(turns)):
                nodes[id_] = None
                if len(nodes) == size:
                    break
        unknown.update(id_ for id_ in nodes if id_ not in known)
    return unknown


def _ranked_neighbours(entity: Entity, known: Known) -> list[str]:
    """Properties take turns, as they do in a base."""
    turns: Counter[str] = Counter()
    places: dict[str, int] = {}
    for property_id, id_ in entity.edges:
        target = known.get(id_, Entity(id_))
        if target and target.id != entity.id and target.id not in places:
            turns[property_id] += 1
            places[target.id] = turns[property_id]
    return sorted(places, key=places.__getitem__)
