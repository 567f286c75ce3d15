"""`spacy-cte silver`."""

from collections import Counter
from collections.abc import Iterator
from itertools import chain
from pathlib import Path
from typing import Annotated

import spacy
import typer

from ..corpus.phrase_sources import list_text_files
from ..files import protect_inputs, read_named_text
from ..relations.sentences import Sentence
from ..training.relations.files import write_sentences
from ..training.relations.silver import (
    ARC_LABELS,
    ARCS_A_SENTENCE,
    Kind,
    Labeller,
    draw_equally,
    shuffled_sentences,
)
from .options import ModelOption


def silver(
    domains: Annotated[
        list[Path],
        typer.Argument(exists=True, help="For each domain, a text file or a folder of .txt files."),
    ],
    output: Annotated[
        Path | None, typer.Option("--output", "-o", dir_okay=False, help="A JSON Lines file.")
    ] = None,
    kind: Annotated[Kind, typer.Option(help="What the instances are.")] = Kind.ARCS,
    size: Annotated[int, typer.Option(min=1, help="Instances in all.")] = 20_400,
    labels: Annotated[str, typer.Option(help="The arcs' UD labels.")] = ",".join(ARC_LABELS),
    per_sentence: Annotated[int, typer.Option(min=1, help="Most arcs kept.")] = ARCS_A_SENTENCE,
    seed: int = 0,
    model: ModelOption = "en_cte",
) -> None:
    """Make pre-training instances for relations from raw text, with the pipeline's parser."""
    files = [list_text_files([path], [".txt"]) for path in domains]
    protect_inputs(output, chain.from_iterable(files))
    labeller = Labeller(kind, labels.replace(",", " ").split(), per_sentence, seed)
    texts = [shuffled_sentences(map(read_named_text, own), seed) for own in files]
    nlp, counts = spacy.load(model), Counter[int]()

    def sentences() -> Iterator[Sentence]:
        for domain, sentence in draw_equally([labeller(nlp, own) for own in texts], size):
            counts[domain] += len(sentence.links)
            yield sentence
        if not counts:
            raise ValueError("The text gave no instance.")

    write_sentences(sentences(), output)
    for domain, path in enumerate(domains):
        typer.echo(f"{path}: {counts[domain]:,} instances", err=True)
