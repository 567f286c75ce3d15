"""Registered builders for the features of the interaction-aware network.

A config turns a feature on by giving its block, and off by leaving it out.
"""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from spacy.util import registry

from ..knowledge.graph import NODE_WIDTH
from .pytorch import import_torch_module
from .side_inputs import LINKS, PHRASES


@dataclass(frozen=True)
class Feature:
    make_module: Callable[..., Any]  # called once the widths are known
    reads: dict[str, str] = field(default_factory=dict)  # the spans key of each side input


def _feature(module: str, reads: dict[str, str] | None = None, **settings: Any) -> Feature:
    return Feature(
        partial(getattr(import_torch_module("features"), module), **settings), reads or {}
    )


@registry.architectures("spacy_cte.WordFeature.v1")
def build_word_feature() -> Feature:
    return _feature("EncoderPart", part=import_torch_module("features").WORD)


@registry.architectures("spacy_cte.SentenceFeature.v1")
def build_sentence_feature() -> Feature:
    return _feature("EncoderPart", part=import_torch_module("features").SENTENCE)


@registry.architectures("spacy_cte.PhraseFeature.v1")
def build_phrase_feature(spans_key: str = "phrases") -> Feature:
    return _feature("PooledPhrase", {PHRASES: spans_key})


@registry.architectures("spacy_cte.TaggedPhraseFeature.v1")
def build_tagged_phrase_feature() -> Feature:
    """Reads the columns that `spacy_cte.TaggedPhrases.v1` gives the head."""
    return _feature("EncoderPart", part=import_torch_module("features").TAGGED_PHRASE)


@registry.architectures("spacy_cte.ExternalFeature.v1")
def build_external_feature(
    spans_key: str = "wikidata",
    width: int = 48,
    n_views: int = 3,
    n_layers: int = 2,
    margin: float = 1.0,
    dropout: float = 0.5,
) -> Feature:
    """`dropout` is the share of links hidden in training, so that any base or none will do."""
    sizes = {"node_width": NODE_WIDTH, "width": width, "n_views": n_views, "n_layers": n_layers}
    return _feature("ExternalFeature", {LINKS: spans_key}, margin=margin, dropout=dropout, **sizes)


@registry.architectures("spacy_cte.Fusion.v1")
def build_fusion(
    width: int = 64, n_factors: int = 3, n_blocks: int = 2, dropout: float = 0.1
) -> Feature:
    return _feature(
        "ResidualFusion", width=width, n_factors=n_factors, n_blocks=n_blocks, dropout=dropout
    )


@registry.architectures("spacy_cte.PredicateFeature.v1")
def build_predicate_feature() -> Feature:
    return _feature("PredicateFeature")


@registry.architectures("spacy_cte.Interaction.v1")
def build_interaction(
    encoder_width: int,
    word: Feature | None = None,
    sentence: Feature | None = None,
    phrase: Feature | None = None,
    external: Feature | None = None,
    fusion: Feature | None = None,
) -> Feature:
    parts = {
        "word": word,
        "sentence": sentence,
        "phrase": phrase,
        "external": external,
        "fusion": fusion,
    }
    reads = {name: key for part in parts.values() if part for name, key in part.reads.items()}
    makers = {name: part and part.make_module for name, part in parts.items()}
    return _feature("Interaction", reads, encoder_width=encoder_width, **makers)
