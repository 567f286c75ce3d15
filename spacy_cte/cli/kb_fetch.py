"""`spacy-cte kb fetch`."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from ..files import protect_inputs
from ..knowledge.fetch import REQUESTS_PER_MINUTE, WIKIDATA_URL, WIKIPEDIA_URL, fetch_kb
from ..knowledge.fetch_names import corpus_names
from .kb import report_build


def fetch(
    corpus: Annotated[list[str], typer.Argument(help="UTF-8 text files; '-' is standard input.")],
    output: Annotated[
        Path | None, typer.Option("--output", "-o", help="The base to write.")
    ] = None,
    contact: Annotated[
        str | None,
        typer.Option(envvar="SPACY_CTE_CONTACT", help="Your own email or URL, sent to Wikimedia."),
    ] = None,
    cache: Annotated[
        Path | None, typer.Option(help="Where answers are kept. Default: the base's name + .cache.")
    ] = None,
    rate: Annotated[float, typer.Option(help="Requests a minute.")] = REQUESTS_PER_MINUTE,
    names_only: Annotated[
        bool, typer.Option(help="Leave out spans that start in lower case.")
    ] = True,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Print the spans that would be sent, and stop.")
    ] = False,
    wikipedia_url: Annotated[str, typer.Option(help="Wikipedia's api.php.")] = WIKIPEDIA_URL,
    wikidata_url: Annotated[str, typer.Option(help="Wikidata's api.php.")] = WIKIDATA_URL,
) -> None:
    """Build a knowledge base for a corpus. Sends its candidate names to Wikipedia and Wikidata."""
    if dry_run:
        names = sorted(corpus_names(corpus, names_only=names_only))
        sys.stdout.buffer.writelines(f"{name}\n".encode() for name in names)
        return
    if not output:
        raise ValueError("Name the base to write with -o.")
    if not contact:
        raise ValueError(
            "Wikimedia asks who is calling. Give your own email address or URL "
            "with --contact or SPACY_CTE_CONTACT."
        )
    protect_inputs(output, corpus)
    report = fetch_kb(
        corpus_names(corpus, names_only=names_only),
        output,
        contact=contact,
        cache=cache,
        requests_per_minute=rate,
        wikipedia_url=wikipedia_url,
        wikidata_url=wikidata_url,
    )
    report_build(report, output)
