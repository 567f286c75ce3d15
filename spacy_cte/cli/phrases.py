"""`spacy-cte phrases`."""

from pathlib import Path
from typing import Annotated

import typer
from tqdm import tqdm

from ..corpus.phrase_sources import kb_name_test, list_text_files
from ..files import open_output, protect_inputs, read_named_text
from ..phrases.lexicon import Phrase, read_terms, write_lexicon
from ..phrases.mining import MIN_COUNT, MIN_QUALITY, mine_phrases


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
    min_count: Annotated[
        int, typer.Option(min=1, help="Times that a phrase must occur.")
    ] = MIN_COUNT,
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
    save_phrases(found, output)


def save_phrases(found: list[Phrase], output: Path | None) -> None:
    with open_output(output) as file:
        write_lexicon(found, file)
    if output:
        typer.echo(f"{len(found):,} phrases written to {output}", err=True)
