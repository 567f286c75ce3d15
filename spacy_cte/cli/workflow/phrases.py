"""The steps that mine and score the shipped lexicon."""

import json
from pathlib import Path
from typing import Annotated

import spacy
import typer

from ...corpus.phrase_sources import read_wikipedia
from ...corpus.splits import HeldOut
from ...evaluation.phrases import Split, evaluate_mining
from ...evaluation.tuples import read_references
from ...files import read_named_text
from ...phrases.mining import mine_phrases
from ...phrases.tokens import name_keys, split_sentences, tokenize
from ..phrases import save_phrases

app = typer.Typer()

_WikipediaFolder = Annotated[
    Path, typer.Argument(exists=True, file_okay=False, help="A folder of WikiExtractor files.")
]


@app.command()
def mine_wikipedia(
    wikipedia: _WikipediaFolder,
    output: Path,
    held_out: Annotated[
        Path | None, typer.Option(exists=True, help="A JSON list of sentences to leave out.")
    ] = None,
) -> None:
    """Mine the shipped lexicon from Wikipedia articles, with their titles as positives."""
    titles, bodies = read_wikipedia(wikipedia)
    left_out = HeldOut(json.loads(read_named_text(held_out))) if held_out else ()
    save_phrases(mine_phrases(bodies, titles, held_out=left_out), output)


@app.command()
def score_phrases(
    wikipedia: _WikipediaFolder,
    treebank: Annotated[Path, typer.Argument(exists=True, help="A DocBin with gold parses.")],
    split: Annotated[Split, typer.Option(help="The fifth of the titles to recall.")] = Split.DEV,
) -> None:
    """Score mining with and without titles, and a frequency-only baseline."""
    titles, bodies = read_wikipedia(wikipedia)
    docs = read_references(spacy.blank("en"), treebank)
    scores = evaluate_mining(tokenize(split_sentences(bodies)), name_keys(titles), docs, split)
    typer.echo(json.dumps(scores, indent=2))
