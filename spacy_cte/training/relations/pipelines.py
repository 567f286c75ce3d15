"""From labelled sentences to a pipeline, and from that into an extractor's folder."""

import random
import shutil
from collections.abc import Iterable, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import spacy
from spacy.language import Language
from spacy.training import Example
from spacy.util import registry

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
    from ...relations.learner import Learner

    if not pipeline:
        return Learner(*from_hub(encoder, architecture, seed))
    source = get_classifier(spacy.load(pipeline))
    return Learner(source.shim.learner.network, source.shim.tokenizer, source.schema)


def get_classifier(nlp: Language) -> RelationClassifier:
    pipe = dict(nlp.components).get(NAME)
    if not isinstance(pipe, RelationClassifier):
        raise ValueError(f"The pipeline {nlp.path or nlp.meta['name']} has no {NAME}.")
    return pipe


def hold_out(sentences: Sequence[Sentence], share: float) -> tuple[list[Sentence], list[Sentence]]:
    """The rest, and a random share. Copies of a sentence stay together."""
    texts = sorted({sentence.text for sentence in sentences})
    held = set(random.Random(0).sample(texts, int(share * len(texts))))
    return [s for s in sentences if s.text not in held], [s for s in sentences if s.text in held]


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
    model = source.get_pipe_config(NAME)["model"]
    nlp.add_pipe(NAME, config={"model": model, "lazy": True}, **place)
    nlp.disable_pipe(NAME)
    get_classifier(nlp).from_bytes(trained.to_bytes(exclude=["vocab"]), exclude=["vocab"])
    with TemporaryDirectory() as folder:
        others = [name for name in nlp.component_names if name != NAME]
        nlp.to_disk(folder, exclude=["vocab", "tokenizer", *others])
        shutil.copytree(Path(folder) / NAME, pipeline / NAME, dirs_exist_ok=True)
        for name in ("meta.json", "config.cfg"):
            shutil.copyfile(Path(folder) / name, pipeline / name)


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
