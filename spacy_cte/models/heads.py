"""The Thinc model of both stages: feature layers, then a network over chosen words."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy
from spacy.attrs import IS_DIGIT, IS_LOWER, IS_PUNCT, IS_TITLE, IS_UPPER, LIKE_NUM
from spacy.tokens import Doc
from spacy.util import registry
from thinc.api import Model, to_numpy
from thinc.types import Floats2d

Arrays = tuple[Any, ...]


@dataclass(frozen=True)
class Batch:
    """One call of a network."""

    rows: numpy.ndarray  # the words that it reads, as distinct indices into all Docs joined
    inputs: Arrays  # its arguments after the word features


FeatureLayer = Model[list[Doc], list[Floats2d]]
Network = Model[Arrays, Arrays]
Head = Model[tuple[list[Doc], list[Batch]], list[Arrays]]

_SHAPE_ATTRIBUTES = [IS_LOWER, IS_TITLE, IS_UPPER, IS_DIGIT, LIKE_NUM, IS_PUNCT]


@registry.architectures("spacy_cte.Head.v1")
def build_head(tok2vec: FeatureLayer, features: FeatureLayer, network: Network) -> Head:
    """`features` gives each token further columns; `concatenate.v1` joins several such layers."""
    return Model(
        "cte_head",
        _forward,
        init=_initialize,
        layers=[tok2vec, features, network],
        refs={"tok2vec": tok2vec, "network": network},
    )


@registry.architectures("spacy_cte.WordShape.v1")
def build_word_shape() -> FeatureLayer:
    """Capitals and digits, which an uncased encoder does not see."""
    return Model("word_shape", _word_shape)


def _word_shape(model: Model, docs: list[Doc], is_train: bool) -> tuple[list[Any], Callable]:
    shapes = [doc.to_array(_SHAPE_ATTRIBUTES).astype("float32") for doc in docs]
    return [model.ops.asarray2f(shape) for shape in shapes], lambda d_shapes: []


def _initialize(model: Head, X: tuple[list[Doc], list[Batch]], Y: Any = None) -> None:
    *layers, network = model.layers
    for layer in layers:
        layer.initialize(X=X[0])
    network.attrs["sizes"]["input_width"] = sum(layer.predict(X[0])[0].shape[1] for layer in layers)
    network.initialize()


def _forward(
    model: Head, inputs: tuple[list[Doc], list[Batch]], is_train: bool
) -> tuple[list[Arrays], Callable]:
    docs, batches = inputs
    *layers, network = model.layers
    xp = model.ops.xp
    features, feature_backprops = zip(*(layer(docs, is_train) for layer in layers), strict=True)
    # Listeners give an empty Doc a width of zero.
    columns = [xp.concatenate([a for a in arrays if len(a)]) for arrays in features]
    vectors = xp.concatenate(columns, axis=1)
    calls = [network((vectors[batch.rows], *batch.inputs), is_train) for batch in batches]

    def backprop(d_outputs: list[Arrays]) -> None:
        d_vectors = xp.zeros_like(vectors)
        for batch, (_, backprop_call), d_output in zip(batches, calls, d_outputs, strict=True):
            d_vectors[batch.rows] += backprop_call(d_output)
        doc_ends = numpy.cumsum([len(doc) for doc in docs])[:-1].tolist()
        column_ends = numpy.cumsum([column.shape[1] for column in columns])[:-1].tolist()
        # Also without batches: the encoder updates only when its last listener calls back.
        for d_column, callback in zip(
            xp.split(d_vectors, column_ends, axis=1), feature_backprops, strict=True
        ):
            callback(xp.split(xp.ascontiguousarray(d_column), doc_ends))

    return [tuple(map(to_numpy, outputs)) for outputs, _ in calls], backprop
