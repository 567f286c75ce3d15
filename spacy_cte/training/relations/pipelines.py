"""From labelled sentences to a pipeline, and from that into an extractor's folder."""

import random
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import spacy
from spacy.language import Language
from spacy.training import Example
from spacy.util import registry

from ...files import draft_folder
from ...models.backends import SAMPLE_TEXT
from ...models.pytorch import require_train_extra
from ...pipeline import entities, senter  # noqa: F401  (their factories)
from ...pipeline.syntax_re import RelationClassifier
from ...relations.docs import to_doc
from ...relations.recipe import Architecture
from ...relations.sentences import Sentence
from .files import read_sentences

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


def hold_out(sentences: Sequence[Sentence], share: float) -> tuple[list[Sentence], list[Sentence]]:
    """The rest, and a random share. Copies of a sentence stay together.

    The rest keeps every label and entity type, since a model has only those that it trains on.
    """
    texts = sorted({sentence.text for sentence in sentences})
    held = set(random.Random(0).sample(texts, int(share * len(texts))))
    taught = {name for s in sentences if s.text not in held for name in _names(s)}
    for sentence in sentences:
        if not _names(sentence) <= taught:
            taught |= _names(sentence)
            held.discard(sentence.text)
    return [s for s in sentences if s.text not in held], [s for s in sentences if s.text in held]


def _names(sentence: Sentence) -> set[tuple[str, str]]:
    labels = {("relation", link.label) for link in sentence.links}
    return labels | {("entity", entity.type) for entity in sentence.entities}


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


def make_examples(nlp: Language, sentences: Iterable[Sentence], raw: bool = False) -> list[Example]:
    """The inputs have the gold words and entities or, with `raw`, are the text alone."""
    examples = []
    for sentence in sentences:
        reference = to_doc(nlp.vocab, sentence)
        predicted = nlp.make_doc(reference.text) if raw else reference.copy()
        predicted.user_data.clear()
        examples.append(Example(predicted, reference))
    return examples


def score_pipeline(nlp: Language, sentences: Sequence[Sentence], raw: bool) -> dict[str, Any]:
    """Relation scores from the gold entities or, with `raw`, from the text alone."""
    get_classifier(nlp)
    if raw and "ner" not in nlp.component_names:
        raise ValueError("The pipeline has no ner, so it cannot be scored from raw text.")
    wanted = [NAME, *(name for name in ("senter", "ner") if raw and name in nlp.component_names)]
    pipes = [pipe for name, pipe in nlp.components if name in wanted]
    examples = make_examples(nlp, sentences, raw)
    for example in examples:
        for pipe in pipes:
            example.predicted = pipe(example.predicted)
    scores = [pipe.score(examples) for pipe in pipes if hasattr(pipe, "score")]
    return {name: value for part in scores for name, value in part.items()}


@registry.readers("spacy_cte.RelationCorpus.v1")
def make_relation_corpus(path: Path) -> Any:
    """JSON Lines or brat for `spacy train`. The inputs keep their gold entities."""
    return lambda nlp: make_examples(nlp, read_sentences(Path(path)))
