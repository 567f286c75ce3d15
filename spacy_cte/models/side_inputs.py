"""Phrases and entity graphs as a network's inputs, beside the word vectors."""

from collections.abc import Sequence
from typing import Any

import numpy
from spacy.tokens import Doc

from ..knowledge.graph import GRAPH_SIZE, GRAPHS_EXTENSION, NODE_WIDTH

PHRASES, LINKS = "phrases", "links"


def span_numbers(docs: Sequence[Doc], key: str) -> numpy.ndarray:
    """For each token of all Docs, the number of its span among all Docs' spans, or -1."""
    numbers = numpy.full(sum(map(len, docs)), -1, dtype="int64")
    start = count = 0
    for doc in docs:
        for span in doc.spans.get(key, ()):
            numbers[start + span.start : start + span.end] = count
            count += 1
        start += len(doc)
    return numbers


def empty_graphs(n_links: int) -> dict[str, numpy.ndarray]:
    parents = numpy.full((n_links, GRAPH_SIZE), -1, dtype="int64")
    parents[:, 0] = 0
    shape = (n_links, GRAPH_SIZE, NODE_WIDTH)
    return {
        "nodes": numpy.zeros(shape, "float32"),
        "edges": numpy.zeros(shape, "float32"),
        "parents": parents,
    }


class SideInputs:
    """`keys` gives the spans key of each side input that the network reads."""

    def __init__(self, docs: Sequence[Doc], keys: dict[str, str]) -> None:
        self.numbers = {name: span_numbers(docs, key) for name, key in keys.items()}
        if LINKS in keys:
            graphs = [_graphs(doc) for doc in docs if doc.spans.get(keys[LINKS])]
            graphs.append(empty_graphs(1))
            self.graphs = {name: numpy.concatenate([g[name] for g in graphs]) for name in graphs[0]}

    def select(self, rows: numpy.ndarray) -> dict[str, numpy.ndarray]:
        inputs = {name: numbers[rows] for name, numbers in self.numbers.items()}
        if LINKS in inputs:
            # Without a link the last, empty graph stands in: an axis may not have length zero.
            links = inputs[LINKS]
            used = numpy.unique(links[links >= 0]) if links.max() >= 0 else numpy.array([-1])
            inputs[LINKS] = numpy.where(links >= 0, used.searchsorted(links), -1)
            inputs |= {name: array[used] for name, array in self.graphs.items()}
        return inputs


def _graphs(doc: Doc) -> dict[str, Any]:
    graphs = getattr(doc._, GRAPHS_EXTENSION, None)
    if graphs is None:
        raise ValueError(
            "The external feature needs the graphs of the links. "
            "Set components.wikidata_linker.graphs = true."
        )
    return graphs
