"""Thinc builders for the PyTorch architectures. They import PyTorch only when called."""

from collections.abc import Callable
from functools import partial
from typing import Any, Literal

from spacy.util import registry
from thinc.api import Model, chain, reduce_mean

from .features import Feature
from .heads import FeatureLayer, Network
from .pytorch import import_torch_module
from .spans import SpanGetter

_BATCH_WORDS = 4096


@registry.architectures("spacy_cte.TransformerEncoder.v1")
def build_transformer_encoder(
    name: str, get_spans: SpanGetter, multi_grained: bool = False, frozen_layers: int = 0
) -> Model:
    """spacy-transformers' model, trained in mixed precision with its word pieces frozen.

    `multi_grained` triples the width, with the word and sentence features of the paper.
    `frozen_layers` at the bottom are not trained, which saves their backward pass; the last
    layer always is.
    """
    shims = import_torch_module("shims")
    from spacy_transformers import TransformerModel

    model: Any = TransformerModel(name, get_spans, {}, {}, grad_scaler_config={})
    shim = shims.EncoderShim(model.layers[0].shims[0]._hfmodel, grad_scaler_config={})
    shim.multi_grained, shim.frozen_layers = multi_grained, frozen_layers
    model.layers[0].shims[0] = shim
    if multi_grained:
        model.attrs["set_transformer"] = partial(_set_wide, model.attrs["set_transformer"])
    return model


def _set_wide(set_transformer: Callable, model: Any, loaded: Any) -> None:
    set_transformer(model, loaded)
    model.set_dim("nO", model.layers[0].shims[0].module.width, force=True)


@registry.architectures("spacy_cte.EmbeddedEncoder.v1")
def build_embedded_encoder(name: str, get_spans: SpanGetter) -> FeatureLayer:
    """An encoder that belongs to one layer, with a vector a token."""
    encoder = build_transformer_encoder(name, get_spans)
    from spacy_transformers.layers import split_trf_batch, trfs2arrays

    return chain(encoder, split_trf_batch(), trfs2arrays(reduce_mean(), 1.0))


@registry.architectures("spacy_cte.ParserNetwork.v1")
def build_parser_network(width: int = 128, n_heads: int = 4, dropout: float = 0.1) -> Network:
    network = import_torch_module("parser").ParserNetwork
    return _wrap(partial(network, width=width, n_heads=n_heads, dropout=dropout), {})


@registry.architectures("spacy_cte.PredicateNetwork.v1")
def build_predicate_network(width: int = 256) -> Network:
    return _wrap(partial(import_torch_module("networks").PredicateNetwork, width=width), {})


@registry.architectures("spacy_cte.ArgumentNetwork.v1")
def build_argument_network(
    width: int = 192,
    n_heads: int = 6,
    n_word_blocks: int = 2,
    n_predicate_blocks: int = 1,
    attention: Literal["sparse", "dense"] = "sparse",
    sampling_factor: float = 5.0,
    dropout: float = 0.1,
    output_dropout: float = 0.0,
    interaction: Feature | None = None,
    predicate: Feature | None = None,
) -> Network:
    make_module = partial(
        import_torch_module("networks").ArgumentNetwork,
        width=width,
        n_heads=n_heads,
        n_word_blocks=n_word_blocks,
        n_predicate_blocks=n_predicate_blocks,
        sampling_factor=sampling_factor if attention == "sparse" else None,
        dropout=dropout,
        output_dropout=output_dropout,
        make_interaction=interaction and interaction.make_module,
        make_predicate=predicate and predicate.make_module,
    )
    return _wrap(make_module, interaction.reads if interaction else {})


def _wrap(make_module: Callable[..., Any], side_inputs: dict[str, str]) -> Network:
    shims = import_torch_module("shims")
    return Model(
        "torch_network",
        shims.run_network,
        init=shims.initialize_network,
        shims=[shims.NetworkShim(make_module)],
        attrs={"sizes": {}, "batch_words": _BATCH_WORDS, "side_inputs": side_inputs},
    )
