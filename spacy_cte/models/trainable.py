"""Thinc builders for the PyTorch architectures. They import PyTorch only when called."""

from collections.abc import Callable
from functools import partial
from importlib.util import find_spec
from typing import Any, Literal

from spacy.util import registry
from thinc.api import Model

from .heads import Network
from .spans import SpanGetter

_BATCH_WORDS = 4096


def require_train_extra() -> None:
    if not (find_spec("torch") and find_spec("spacy_transformers")):
        raise ImportError(
            "Training and the PyTorch backend need the train extra: "
            'run pip install ".[train]" in a clone of en-cte.'
        )


@registry.architectures("spacy_cte.TransformerEncoder.v1")
def build_transformer_encoder(name: str, get_spans: SpanGetter) -> Model:
    """spacy-transformers' model, trained in mixed precision with its word pieces frozen."""
    require_train_extra()
    from spacy_transformers import TransformerModel

    from .pytorch.shims import EncoderShim

    model = TransformerModel(name, get_spans, {}, {}, grad_scaler_config={})
    shims = model.layers[0].shims
    shims[0] = EncoderShim(shims[0]._hfmodel, grad_scaler_config={})
    return model


@registry.architectures("spacy_cte.PredicateNetwork.v1")
def build_predicate_network(width: int = 256) -> Network:
    require_train_extra()
    from .pytorch.networks import PredicateNetwork

    return _wrap(partial(PredicateNetwork, width=width))


@registry.architectures("spacy_cte.ArgumentNetwork.v1")
def build_argument_network(
    width: int = 192,
    n_heads: int = 6,
    n_word_blocks: int = 2,
    n_predicate_blocks: int = 1,
    attention: Literal["sparse", "dense"] = "sparse",
    sampling_factor: float = 5.0,
    dropout: float = 0.1,
) -> Network:
    require_train_extra()
    from .pytorch.networks import ArgumentNetwork

    return _wrap(
        partial(
            ArgumentNetwork,
            width=width,
            n_heads=n_heads,
            n_word_blocks=n_word_blocks,
            n_predicate_blocks=n_predicate_blocks,
            sampling_factor=sampling_factor if attention == "sparse" else None,
            dropout=dropout,
        )
    )


def _wrap(make_module: Callable[..., Any]) -> Network:
    from .pytorch.shims import NetworkShim, initialize_network, run_network

    return Model(
        "torch_network",
        run_network,
        init=initialize_network,
        shims=[NetworkShim(make_module)],
        attrs={"sizes": {}, "batch_words": _BATCH_WORDS},
    )
