"""`spacy-cte extract`."""

import sys
from pathlib import Path
from typing import Annotated, Any

import typer

from ..documents.exports.writers import choose_format
from ..documents.extractor import PipelineSettings
from ..documents.passages import InputFormat, ReadOptions
from ..documents.runner import extract_files
from ..documents.running.report import Notice
from ..files import STANDARD_INPUT
from .endings import complain
from .options import FormatOption, GpuOption, ModelOption, SplitListsOption, ThresholdOption


def _reading(help: str, *names: str, **more: Any) -> Any:
    return typer.Option(*names, help=help, rich_help_panel="Reading", **more)


def _running(help: str, *names: str, **more: Any) -> Any:
    return typer.Option(*names, help=help, rich_help_panel="Running", **more)


def extract(
    inputs: Annotated[
        list[str] | None, typer.Argument(help="Files and folders; '-' or none is standard input.")
    ] = None,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", help="Write here, and resume after a kill.")
    ] = None,
    format: FormatOption = None,
    save_text: Annotated[
        Path | None,
        typer.Option(dir_okay=False, help="Save the text that offsets point into, as JSON Lines."),
    ] = None,
    report: Annotated[
        Path | None,
        typer.Option(
            dir_okay=False,
            help="List the failed, empty, tuple-less and repeated documents, as JSON Lines.",
        ),
    ] = None,
    model: ModelOption = "en_cte",
    threshold: ThresholdOption = None,
    split_lists: SplitListsOption = None,
    kb: Annotated[
        Path | None, typer.Option(exists=True, help="Link entities to this knowledge base.")
    ] = None,
    relations: Annotated[
        bool, typer.Option("--relations", help="Typed relations between entities, not tuples.")
    ] = False,
    input_format: Annotated[InputFormat | None, _reading("Default: by the file's suffix.")] = None,
    encoding: Annotated[str | None, _reading("Of text files, if it is not UTF-8.")] = None,
    text_field: Annotated[str | None, _reading("The column with the text. Default: text.")] = None,
    id_field: Annotated[str | None, _reading("The column with the document's id.")] = None,
    date_field: Annotated[str | None, _reading("The column with the document's date.")] = None,
    keep_field: Annotated[
        list[str] | None, _reading("Copy this column into each record. May be repeated.")
    ] = None,
    xml_element: Annotated[str | None, _reading("The XML elements to read.")] = None,
    date: Annotated[str | None, _reading("The date of documents that have none.")] = None,
    processes: Annotated[
        int | None, _running("Workers. Default: one for each core.", "--processes", "-j", min=1)
    ] = None,
    ray: Annotated[
        str | None, _running("Run on this Ray cluster: HOST:PORT, or auto.", metavar="ADDRESS")
    ] = None,
    gpu_id: GpuOption = -1,
    gpu: Annotated[bool, typer.Option("--gpu", help="Short for --gpu-id 0.")] = False,
    restart: Annotated[bool, _running("Discard an unfinished run's work.", "--restart")] = False,
    quiet: Annotated[bool, _running("No progress bar or closing report.", "--quiet", "-q")] = False,
) -> None:
    """Extract the tuples of files, folders or standard input."""
    try:
        choose_format(format, output)
    except ValueError as error:
        raise typer.BadParameter(str(error), param_hint="--output") from None
    options = ReadOptions(
        text_field=text_field,
        id_field=id_field,
        date_field=date_field,
        keep_fields=tuple(keep_field or ()),
        xml_element=xml_element,
        input_format=input_format,
        encoding=encoding,
        date=date,
    )
    gpu_id = max(gpu_id, 0) if gpu else gpu_id
    settings = PipelineSettings(model, threshold, split_lists, kb, relations, gpu_id)
    is_screen_free = bool(output) or not sys.stdout.isatty()
    found = extract_files(
        inputs or [STANDARD_INPUT],
        output,
        format=format,
        options=options,
        settings=settings,
        processes=processes,
        ray=ray,
        restart=restart,
        save_text=save_text,
        report=report,
        progress=not quiet and sys.stderr.isatty() and is_screen_free,
        on_notice=_print_failure,
    )
    if not quiet:
        hint = " --report FILE lists them." if found.problems and not report else ""
        typer.echo(found.summary("relation" if relations else "tuple") + hint, err=True)
    if found.failed:
        raise typer.Exit(1)


def _print_failure(notice: Notice) -> None:
    if notice.message:
        complain(notice.message)
