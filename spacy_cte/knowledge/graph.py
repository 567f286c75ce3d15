"""The two-hop graph around an entity, as arrays for the network."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy

from .neighbours import FIRST_HOP, SECOND_HOP, two_hops
from .table import WIDTH, unpack_vectors

if TYPE_CHECKING:  # every pipeline imports this module, and most have no base
    from .store import Node, Store

GRAPH_SIZE = 1 + FIRST_HOP + SECOND_HOP
NODE_WIDTH = WIDTH
GRAPHS_EXTENSION = "wikidata_graphs"

_NO_VECTOR = bytes(WIDTH)


class GraphRow(NamedTuple):
    node: "Node"
    property: "Node | None"  # None for the entity itself, or if the base has no text for it
    parent: int


def two_hop_graph(store: "Store", entity: "Node") -> list[GraphRow]:
    """The entity, up to 5 neighbours, then up to 15 of theirs. No node repeats."""
    places = two_hops(entity.key, lambda key: store.known_node(key).edges())
    return [
        GraphRow(store.known_node(key), None if joined is None else store.node(joined), parent)
        for key, (joined, parent) in places.items()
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
