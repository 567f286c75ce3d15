"""The two-hop graph around an entity, as arrays for the network."""

from collections.abc import Sequence
from itertools import zip_longest
from typing import NamedTuple

import numpy

from .store import Node, Store, unpack_vectors
from .table import WIDTH

FIRST_HOP, SECOND_HOP = 5, 15
GRAPH_SIZE = 1 + FIRST_HOP + SECOND_HOP
NODE_WIDTH = WIDTH
GRAPHS_EXTENSION = "wikidata_graphs"

_NO_VECTOR = bytes(WIDTH)


class GraphRow(NamedTuple):
    node: Node
    property: Node | None  # None for the entity itself, or if the base has no text for it
    parent: int


def two_hop_graph(store: Store, entity: Node) -> list[GraphRow]:
    """The entity, up to 5 neighbours, then up to 15 of theirs, taken in turn. No node repeats."""
    places: dict[int, tuple[int | None, int]] = {entity.key: (None, 0)}
    places |= {
        key: (property_key, 0)
        for key, property_key in zip(entity.neighbours[:FIRST_HOP], entity.properties, strict=False)
    }
    first_hop = [node for key in list(places)[1:] if (node := store.node(key))]
    size = len(places) + SECOND_HOP
    for turn in zip_longest(*(zip(n.neighbours, n.properties, strict=True) for n in first_hop)):
        for parent, edge in enumerate(turn, 1):
            if edge and len(places) < size:
                places.setdefault(edge[0], (edge[1], parent))
        if len(places) == size:
            break
    return [
        GraphRow(node, None if property_key is None else store.node(property_key), parent)
        for key, (property_key, parent) in places.items()
        if (node := store.node(key))
    ]


def graph_arrays(graphs: Sequence[list[GraphRow]]) -> dict[str, numpy.ndarray]:
    """`nodes` and `edges` of shape (n, GRAPH_SIZE, NODE_WIDTH); `parents` of (n, GRAPH_SIZE).

    Padding comes last, with zero vectors and the parent -1.
    """
    nodes, edges, parents = [], [], []
    for rows in graphs:
        padding = GRAPH_SIZE - len(rows)
        nodes += [row.node.vector for row in rows] + [_NO_VECTOR] * padding
        edges += [row.property.vector if row.property else _NO_VECTOR for row in rows]
        edges += [_NO_VECTOR] * padding
        parents += [row.parent for row in rows] + [-1] * padding
    return {
        "nodes": unpack_vectors(nodes).reshape(-1, GRAPH_SIZE, NODE_WIDTH),
        "edges": unpack_vectors(edges).reshape(-1, GRAPH_SIZE, NODE_WIDTH),
        "parents": numpy.array(parents, dtype="int64").reshape(-1, GRAPH_SIZE),
    }
