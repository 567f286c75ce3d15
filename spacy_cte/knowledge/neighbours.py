"""Which neighbours of an entity count, and in what order: in a base, its graphs and a fetch."""

from collections.abc import Callable, Hashable, Iterable, Sequence
from itertools import islice, zip_longest
from typing import TypeVar

Key = TypeVar("Key", bound=Hashable)  # of a node or a property

MAX_NEIGHBOURS = 48
EDGES_CONSIDERED = 10 * MAX_NEIGHBOURS
FIRST_HOP, SECOND_HOP = 5, 15


def rank_neighbours(edges: Iterable[tuple[Key, Key, bool]]) -> list[tuple[Key, Key]]:
    """(property, neighbour), from (property, neighbour, is_incoming) in the source's order.

    Outgoing edges come first, and properties take turns, so that a film's first neighbours are
    not five of its actors.
    """
    turns: dict[Key, int] = {}
    ranks: dict[Key, tuple[bool, int, int, Key]] = {}
    for property_key, other, is_incoming in islice(edges, EDGES_CONSIDERED):
        if other not in ranks:
            turns[property_key] = turn = turns.get(property_key, 0) + 1
            ranks[other] = (is_incoming, turn, len(ranks), property_key)
    best = sorted(ranks, key=ranks.__getitem__)[:MAX_NEIGHBOURS]
    return [(ranks[other][-1], other) for other in best]


def two_hops(
    root: Key, neighbours: Callable[[Key], Sequence[tuple[Key, Key]]]
) -> dict[Key, tuple[Key | None, int]]:
    """The root, up to 5 neighbours, then up to 15 of theirs, taken in turn.

    Each comes with the property that joins it to its parent, and with the parent's position.
    """
    places: dict[Key, tuple[Key | None, int]] = {root: (None, 0)}
    places |= {other: (property_key, 0) for property_key, other in neighbours(root)[:FIRST_HOP]}
    size = len(places) + SECOND_HOP
    for turn in zip_longest(*map(neighbours, list(places)[1:])):
        for parent, edge in enumerate(turn, 1):
            if edge:
                places.setdefault(edge[1], (edge[0], parent))
                if len(places) == size:
                    return places
    return places
