"""`spacy-cte kb`."""

import re
import sys
from itertools import chain, islice
from pathlib import Path
from typing import Annotated

import typer

from ..files import protect_inputs
from ..knowledge.build import build_kb
from ..knowledge.dumps.tsv import TSV_COLUMNS
from ..knowledge.fetch import REQUESTS_PER_MINUTE, WIKIDATA_URL, WIKIPEDIA_URL, fetch_kb
from ..knowledge.fetch_names import corpus_names
from ..knowledge.sources import Format, read_source, select_entities, source_format
from .results import report_build

app = typer.Typer(help="Make knowledge bases for wikidata_linker.", no_args_is_help=True)


@app.command()
def build(
    sources: Annotated[
        list[Path],
        typer.Argument(
            exists=True,
            dir_okay=False,
            help="Wikidata JSON, N-Triples, Turtle or TSV; plain, .gz, .bz2 or .xz.",
        ),
    ],
    output: Annotated[Path, typer.Option("--output", "-o", help="The base to write.")],
    format: Annotated[Format | None, typer.Option(help="By default, from each suffix.")] = None,
    min_sitelinks: Annotated[
        int, typer.Option(min=0, help="Keep items with this many Wikimedia pages (JSON).")
    ] = 0,
    instance_of: Annotated[
        list[str] | None, typer.Option(help="Keep direct instances of this QID (JSON); repeatable.")
    ] = None,
    limit: Annotated[
        int | None, typer.Option(min=1, help="Stop after this many kept entities of a JSON dump.")
    ] = None,
    columns: Annotated[str, typer.Option(help="The order in TSV without a header.")] = TSV_COLUMNS,
) -> None:
    """Build a knowledge base from dumps, in constant memory."""
    formats = [format or source_format(path) for path in sources]
    protect_inputs(output, sources)
    if (min_sitelinks or instance_of or limit) and "json" not in formats:
        raise ValueError("--min-sitelinks, --instance-of and --limit filter only JSON dumps.")
    for class_id in instance_of or ():
        if not re.fullmatch(r"Q\d+", class_id):
            raise ValueError(f"--instance-of takes an id such as Q5, not {class_id}.")
    streams = []
    for path, kind in zip(sources, formats, strict=True):
        records = read_source(path, kind, columns=columns)
        if kind == "json":
            records = select_entities(
                records, min_sitelinks=min_sitelinks, instance_of=instance_of or ()
            )
            records = islice(records, limit)
        streams.append(records)
    report_build(build_kb(chain.from_iterable(streams), output), output)


@app.command()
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
