"""From a trained network to a pipeline, and from that into an extractor's folder."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import spacy
from spacy.language import Language

from ...files import draft_folder
from ...models.backends import SAMPLE_TEXT
from ...models.pytorch import require_train_extra
from ...pipeline import entities, senter  # noqa: F401  (their factories)
from ...pipeline.syntax_re import RelationClassifier
from ...relations.recipe import Architecture

NAME = "syntax_re"
_MODELS = {"pairs": "spacy_cte.PairScorer.v1", "markers": "spacy_cte.MarkerScorer.v1"}


def start_learner(
    encoder: str, architecture: Architecture, pipeline: str | None = None, seed: int = 0
) -> Any:
    """An untrained network on `encoder`, or else the trained one of a pipeline."""
    require_train_extra()
    from ...relations.checkpoints import from_hub

    if not pipeline:
        return from_hub(encoder, architecture, seed)
    source = get_classifier(spacy.load(pipeline))
    return replace(source.shim.learner, schema=source.schema)


def get_classifier(nlp: Language) -> RelationClassifier:
    pipe = dict(nlp.components).get(NAME)
    if not isinstance(pipe, RelationClassifier):
        raise ValueError(f"The pipeline {nlp.path or nlp.meta['name']} has no {NAME}.")
    return pipe


def build_pipeline(learner: Any) -> Language:
    """`senter`, `ner` if entities were learned, and `syntax_re`; in int8 unless it has markers."""
    architecture = learner.network.architecture
    nlp = spacy.blank("en")
    nlp.meta["name"] = "relations"
    nlp.add_pipe("cte_senter", "senter")
    if learner.schema.entity_types:
        nlp.add_pipe("cte_entities", "ner")
    nlp.add_pipe(NAME, config={"model": {"@architectures": _MODELS[architecture]}})
    get_classifier(nlp).adopt(learner)
    if architecture == "pairs":
        get_classifier(nlp).export(SAMPLE_TEXT)
    return nlp


def add_relations(pipeline: Path, relations: Path) -> None:
    """Add `ner` and `syntax_re`, disabled and read on first use, to a pipeline's folder.

    They take the place of earlier ones. The other components' files are left as they are.
    """
    source, nlp = spacy.load(relations), spacy.load(pipeline)
    trained = get_classifier(source)
    for name in ("ner", NAME):
        if name in nlp.component_names:
            if nlp.get_pipe_meta(name).factory not in ("cte_entities", NAME):
                raise ValueError(f"{pipeline} has a {name} of another kind, which would be lost.")
            nlp.remove_pipe(name)
    place: Any = {"before": "doc_cleaner"} if "doc_cleaner" in nlp.component_names else {}
    if trained.schema.entity_types:
        nlp.add_pipe("cte_entities", "ner", **place)
        nlp.disable_pipe("ner")
    settings = {key: v for key, v in source.get_pipe_config(NAME).items() if key != "factory"}
    nlp.add_pipe(NAME, config=settings | {"lazy": True}, **place)
    nlp.disable_pipe(NAME)
    get_classifier(nlp).from_bytes(trained.to_bytes(exclude=["vocab"]), exclude=["vocab"])
    # All is written before anything is replaced, so that a full disk leaves the pipeline whole.
    with draft_folder(pipeline / NAME) as draft:
        others = [name for name in nlp.component_names if name != NAME]
        nlp.to_disk(draft, exclude=["vocab", "tokenizer", *others])
        (pipeline / NAME).mkdir(exist_ok=True)
        for file in [*(draft / NAME).iterdir(), draft / "meta.json", draft / "config.cfg"]:
            file.replace(pipeline / file.relative_to(draft))
