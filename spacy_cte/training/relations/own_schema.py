"""Training on a user's own labelled sentences."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from ...relations.recipe import MARKER_RATES, PRETRAINING, Recipe
from ...relations.schema import Schema
from ...relations.sentences import Sentence, hold_out
from .files import read_sentences

_DEV_SHARE = 0.2


def read_training_sets(labelled: Path, dev: Path | None) -> tuple[list[Sentence], list[Sentence]]:
    """The sentences to learn from, and those that choose the thresholds."""
    sentences = read_sentences(labelled)
    sentences, held = (sentences, read_sentences(dev)) if dev else hold_out(sentences, _DEV_SHARE)
    Schema.of(sentences)  # refuses data without relations before any time is spent
    return sentences, held


def fit(
    learner: Any,
    sentences: list[Sentence],
    dev: list[Sentence],
    silver: list[list[Sentence]],
    *,
    epochs: int,
    entities: bool,
    seed: int,
) -> Any:
    """Pre-train on the silver corpora, if there are any, and then fine-tune."""
    recipe, pretraining = Recipe(epochs=epochs), PRETRAINING
    if learner.network.architecture == "markers":
        if entities:
            raise ValueError("The marker architecture cannot find entities. Leave out --entities.")
        recipe, pretraining = (replace(r, **MARKER_RATES) for r in (recipe, pretraining))
    if silver:
        learner = learner.pretrain(silver, pretraining, seed=seed)
    return learner.train([sentences], recipe, seed=seed, dev=dev, learn_entities=entities)
