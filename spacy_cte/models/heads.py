"""The Thinc model of the parser and the stages: features, then a network over chosen words."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import accumulate, chain, count, pairwise
from typing import Any

import numpy
from spacy.attrs import IS_DIGIT, IS_LOWER, IS_PUNCT, IS_TITLE, IS_UPPER, LIKE_NUM
from spacy.tokens import Doc
from spacy.util import registry
from thinc.api import Model, to_numpy
from thinc.types import Floats2d

from .side_inputs import SideInputs

Arrays = tuple[Any, ...]


@dataclass(frozen=True)
class Batch:
    """One call of a network."""

    rows: numpy.ndarray  # the words that it reads, as distinct indices into all Docs joined
    inputs: dict[str, numpy.ndarray]  # its arguments beside the word features


FeatureLayer = Model[list[Doc], list[Floats2d]]
Network = Model[dict[str, Any], Arrays]
Head = Model[tuple[list[Doc], list[Batch]], list[Arrays]]

_SHAPE_ATTRIBUTES = [IS_LOWER, IS_TITLE, IS_UPPER, IS_DIGIT, LIKE_NUM, IS_PUNCT]


@registry.architectures("spacy_cte.Head.v1")
def build_head(
    tok2vec: FeatureLayer,
    features: FeatureLayer,
    network: Network,
    phrases: FeatureLayer | None = None,
) -> Head:
    """`features` gives each token further columns; `concatenate.v1` joins several such layers."""
    return Model(
        "cte_head",
        _forward,
        init=_initialize,
        layers=[tok2vec, *([phrases] if phrases else []), features, network],
        refs={"tok2vec": tok2vec, "network": network},
    )


@registry.architectures("spacy_cte.WordShape.v1")
def build_word_shape() -> FeatureLayer:
    """Capitals and digits, which an uncased encoder does not see."""
    return Model("word_shape", _word_shape)


@registry.architectures("spacy_cte.LastLayer.v1")
def build_last_layer(tok2vec: FeatureLayer, width: int) -> FeatureLayer:
    """Only the last layer's part of a multi-grained encoder, which is `width` wide."""
    return Model(
        "last_layer", _last_layer, init=initialize_sublayer, layers=[tok2vec], dims={"nO": width}
    )


def initialize_sublayer(model: Model, X: Any = None, Y: Any = None) -> None:
    model.layers[0].initialize(X=X)


def pad(arrays: Sequence[numpy.ndarray], value: float) -> numpy.ndarray:
    """Stack arrays of one rank. No axis is left empty, which ONNX Runtime would refuse."""
    if len(arrays) == 1 and arrays[0].size:
        return arrays[0][None].copy()
    shape = [max(1, *sizes) for sizes in zip(*(array.shape for array in arrays), strict=True)]
    stacked = numpy.full((len(arrays), *shape), value, dtype=arrays[0].dtype)
    for row, array in zip(stacked, arrays, strict=True):
        row[tuple(map(slice, array.shape))] = array
    return stacked


def padded_batch(sequences: Sequence[list[int]], **inputs: numpy.ndarray) -> Batch:
    """For a network that reads `positions`: each sequence's words as places among the rows."""
    rows = sorted(set(chain(*sequences)))
    place_of = dict(zip(rows, count()))
    longest = max(map(len, sequences))
    positions = [[*map(place_of.get, words), *[-1] * (longest - len(words))] for words in sequences]
    return Batch(numpy.array(rows), {"positions": numpy.array(positions), **inputs})


def split_by_doc(rows: Any, docs: Sequence[Doc]) -> list[Any]:
    return [rows[start:end] for start, end in pairwise(doc_starts(docs))]


def doc_starts(docs: Sequence[Doc]) -> list[int]:
    """Where each Doc begins among the tokens of all, and where the last one ends."""
    return list(accumulate(map(len, docs), initial=0))


def _last_layer(model: Model, docs: list[Doc], is_train: bool) -> tuple[list[Any], Callable]:
    arrays, backprop_arrays = model.layers[0](docs, is_train)
    xp, width = model.ops.xp, model.get_dim("nO")

    def backprop(d_outputs: list[Any]) -> Any:
        pairs = zip(arrays, d_outputs, strict=True)
        return backprop_arrays([xp.hstack([d, xp.zeros_like(a[:, width:])]) for a, d in pairs])

    return [xp.ascontiguousarray(array[:, :width]) for array in arrays], backprop


def _word_shape(model: Model, docs: list[Doc], is_train: bool) -> tuple[list[Any], Callable]:
    shapes: Any = numpy.concatenate([doc.to_array(_SHAPE_ATTRIBUTES) for doc in docs], dtype="f")
    return split_by_doc(model.ops.asarray2f(shapes), docs), lambda d_shapes: []


def _initialize(model: Head, X: tuple[list[Doc], list[Batch]], Y: Any = None) -> None:
    *layers, network = model.layers
    for layer in layers:
        layer.initialize(X=X[0])
    network.attrs["sizes"]["input_width"] = sum(layer.predict(X[0])[0].shape[1] for layer in layers)
    network.initialize()


def _join(arrays: list[Any], xp: Any) -> Any:
    filled = [array for array in arrays if len(array)]  # an empty Doc's may have no width
    return filled[0] if len(filled) == 1 else xp.concatenate(filled)  # a long Doc's is not copied


def _require_vectors(docs: list[Doc], vectors: Any) -> None:
    """A listener gives zeros for a Doc that its encoder has not seen, and they look like data."""
    for doc, values in zip(docs, split_by_doc(to_numpy(vectors[:, 0]), docs), strict=True):
        if not values.any() and any(token.is_alpha for token in doc):
            raise ValueError("A Doc has no vectors. Keep the transformer component enabled.")


def _forward(
    model: Head, inputs: tuple[list[Doc], list[Batch]], is_train: bool
) -> tuple[list[Arrays], Callable]:
    docs, batches = inputs
    *layers, network = model.layers
    xp = model.ops.xp
    features, feature_backprops = zip(*(layer(docs, is_train) for layer in layers), strict=True)
    columns = [_join(arrays, xp) for arrays in features]
    if not is_train:
        _require_vectors(docs, columns[0])
    side = SideInputs(docs, network.attrs["side_inputs"])
    calls = []
    for batch in batches:
        rows = xp.asarray(batch.rows)
        words = xp.concatenate([column.take(rows, 0) for column in columns], axis=1)
        calls.append(network({"words": words, **batch.inputs, **side.select(batch.rows)}, is_train))

    def backprop(d_outputs: list[Arrays]) -> None:
        column_ends = list(accumulate(column.shape[1] for column in columns))
        d_vectors: Any = model.ops.alloc2f(len(columns[0]), column_ends.pop())
        for batch, (_, backprop_call), d_output in zip(batches, calls, d_outputs, strict=True):
            d_vectors[batch.rows] += backprop_call(d_output)
        # Also without batches: the encoder updates only when its last listener calls back.
        for d_column, callback in zip(
            xp.split(d_vectors, column_ends, axis=1), feature_backprops, strict=True
        ):
            callback(split_by_doc(xp.ascontiguousarray(d_column), docs))

    return [tuple(map(to_numpy, outputs)) for outputs, _ in calls], backprop
