"""Labelled sentences as spaCy's examples, to train a pipeline on or to score it."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from spacy.language import Language
from spacy.training import Example
from spacy.util import registry

from ...relations.docs import to_doc
from ...relations.sentences import Sentence
from .files import read_sentences
from .pipelines import NAME, get_classifier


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
