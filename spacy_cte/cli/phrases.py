"""`spacy-cte phrases`, and the workflow steps that mine and score the shipped lexicon."""

import json
from pathlib import Path
from typing import Annotated

import spacy
import typer
from spacy.tokens import DocBin
from tqdm import tqdm

from ..corpus.phrase_sources import kb_name_test, list_text_files, read_wikipedia
from ..corpus.splits import HeldOut
from ..evaluation.phrases import Split, evaluate_mining
from ..files import open_output, protect_inputs, read_named_text
from ..phrases.lexicon import Phrase, read_terms, write_lexicon
from ..phrases.mining import MIN_COUNT, MIN_QUALITY, mine_phrases
from ..phrases.tokens import name_keys, split_sentences, tokenize

_WikipediaFolder = Annotated[
    Path, typer.Argument(exists=True, file_okay=False, help="A folder of WikiExtractor files.")
]
_MinCount = Annotated[int, typer.Option(min=1, help="Times that a phrase must occur.")]


def phrases(
    inputs: Annotated[
        list[Path],
        typer.Argument(
            exists=True,
            allow_dash=True,
            help="UTF-8 text files, folders of .txt and .md files, or '-' for standard input.",
        ),
    ],
    output: Annotated[
        Path | None, typer.Option("--output", "-o", dir_okay=False, help="Write to this file.")
    ] = None,
    names: Annotated[
        Path | None, typer.Option(exists=True, dir_okay=False, help="Known phrases, one a line.")
    ] = None,
    kb: Annotated[
        Path | None, typer.Option(help="A knowledge base whose names are known phrases.")
    ] = None,
    min_count: _MinCount = MIN_COUNT,
    min_quality: Annotated[
        float, typer.Option(min=0, max=1, help="Lowest quality kept.")
    ] = MIN_QUALITY,
) -> None:
    """Mine the phrases of your texts, as a lexicon for `phrase_marker`."""
    files = list_text_files(inputs)
    protect_inputs(output, filter(None, (*files, names, kb)))
    found = mine_phrases(
        map(read_named_text, tqdm(files, "Reading", unit=" files", disable=None, leave=False)),
        read_terms(names) if names else (),
        is_name=kb_name_test(kb) if kb else None,
        min_count=min_count,
        min_quality=min_quality,
    )
    if not found:
        raise ValueError(
            "No phrase was found. Give more text, or lower --min-count or --min-quality."
        )
    _write(found, output)


def mine_wikipedia(
    wikipedia: _WikipediaFolder,
    output: Path,
    held_out: Annotated[
        Path | None, typer.Option(exists=True, help="A JSON list of sentences to leave out.")
    ] = None,
    min_count: _MinCount = MIN_COUNT,
) -> None:
    """Mine the shipped lexicon from Wikipedia articles, with their titles as positives."""
    titles, bodies = read_wikipedia(wikipedia)
    left_out = HeldOut(json.loads(read_named_text(held_out))) if held_out else ()
    _write(mine_phrases(bodies, titles, held_out=left_out, min_count=min_count), output)


def score_phrases(
    wikipedia: _WikipediaFolder,
    treebank: Annotated[Path, typer.Argument(exists=True, help="A DocBin with gold parses.")],
    split: Annotated[Split, typer.Option(help="The fifth of the titles to recall.")] = Split.DEV,
) -> None:
    """Score mining with and without titles, and a frequency-only baseline."""
    titles, bodies = read_wikipedia(wikipedia)
    docs = list(DocBin().from_disk(treebank).get_docs(spacy.blank("en").vocab))
    scores = evaluate_mining(tokenize(split_sentences(bodies)), name_keys(titles), docs, split)
    typer.echo(json.dumps(scores, indent=2))


def _write(found: list[Phrase], output: Path | None) -> None:
    with open_output(output) as file:
        write_lexicon(found, file)
    if output:
        typer.echo(f"{len(found):,} phrases written to {output}", err=True)
