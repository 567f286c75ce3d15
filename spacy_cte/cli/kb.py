"""`spacy-cte kb`, and the workflow's steps that build and score knowledge bases."""

import re
from itertools import chain, islice
from pathlib import Path
from typing import Annotated

import typer

from ..evaluation.linking import evaluate_linking
from ..files import protect_inputs
from ..knowledge.build import BuildReport, build_kb
from ..knowledge.dumps.tsv import TSV_COLUMNS
from ..knowledge.extracts import OTHER_GRAPHS, read_other_graph, read_wikidata_extracts
from ..knowledge.sources import Format, read_source, select_entities, source_format
from ..pipeline.linker import THRESHOLD
from .evaluate import report_scores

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


def build_wikidata_kb(
    assets: Path,
    output: Path,
    litwd: Annotated[bool, typer.Option(help="Add LiterallyWikidata; not for shipping.")] = False,
) -> None:
    """Build a base from the Wikidata extracts."""
    entities = read_wikidata_extracts(assets / "kb-wikidata", litwd=litwd)
    report_build(build_kb(entities, output), output)


def build_other_kbs(assets: Path, folder: Path) -> None:
    """Build dbpedia.kb and yago.kb from their extracts."""
    for name in OTHER_GRAPHS:
        output = folder / f"{name}.kb"
        report_build(build_kb(read_other_graph(assets / "kb-other", name), output), output)


def score_linking(
    assets: Path,
    kb: Path,
    output: Annotated[Path | None, typer.Option("--output", "-o", help="JSON scores.")] = None,
    threshold: Annotated[float, typer.Option(help="Lowest probability linked.")] = THRESHOLD,
) -> None:
    """Score the linker and the most-connected baseline on the ELEVANT sets."""
    report_scores(evaluate_linking(assets / "kb-linking/elevant", kb, threshold), output)


def report_build(report: BuildReport, path: Path) -> None:
    counts = ", ".join(f"{count:,} {name}" for name, count in report._asdict().items())
    typer.echo(f"{path}: {counts}")
