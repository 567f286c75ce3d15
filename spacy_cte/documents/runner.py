"""`spacy-cte extract` as a function: inputs to an output, on many cores, resumably."""

import json
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import ExitStack, closing
from dataclasses import asdict
from functools import partial
from importlib.metadata import version
from pathlib import Path
from typing import TextIO

from ..files import file_digest, is_special, open_output, protect_inputs, remove_drafts
from .batches import CPU_BATCH, GPU_BATCH, Batch, Part, digest, make_batches
from .exports.writers import Format, check_output, choose_format, write_records
from .extractor import Crash, Extractor, PipelineSettings, Reply, pack, unpack
from .fields import Record
from .passages import ReadOptions
from .readers import find_sources, read_passages
from .records import Outcome, set_aside
from .running import cluster
from .running.journal import Journal, journal_path, open_journal
from .running.progress import show_progress
from .running.report import Notice, Report, Tally
from .running.workers import available_cores, run_in_processes
from .saved.blanks import blank_mark

Backend = Callable[[Iterable[Batch]], Generator[tuple[Batch, Reply], None, None]]
Results = Generator[tuple[Batch, bytes], None, None]


class NothingExtractedError(ValueError):
    """Every input failed, so an earlier output was left alone."""


def extract_files(
    inputs: str | Path | Iterable[str | Path],
    output: str | Path | None = None,
    *,
    format: Format | str | None = None,
    options: ReadOptions | None = None,
    settings: PipelineSettings | None = None,
    processes: int | None = None,
    ray: str | None = None,
    restart: bool = False,
    save_text: str | Path | None = None,
    report: str | Path | None = None,
    progress: bool = False,
    on_notice: Callable[[Notice], None] | None = None,
) -> Report:
    """The arguments are the command's options. `output` None is standard output.

    `on_notice` hears of each failed, empty, tuple-less or repeated document, in input order.
    """
    options, settings = options or ReadOptions(), settings or PipelineSettings()
    paths = [Path(path) if path else None for path in (output, save_text, report)]
    output, save_text, report = paths
    format = _choose_format(format, output, settings)
    if processes is not None and processes < 1:
        raise ValueError(f"processes must be at least 1, not {processes}.")
    if not (
        sources := find_sources([inputs] if isinstance(inputs, str | Path) else inputs, options)
    ):
        raise ValueError("The list of inputs is empty.")
    _check_outputs([path for path in paths if path], [*sources, *filter(None, [settings.kb])])
    extractor = Extractor(settings)
    with ExitStack() as stack:
        journal = None
        if output and not is_special(output):
            was_cut_short = journal_path(output).exists()
            journal = stack.enter_context(open_journal(output))
            journal.begin(_identity(sources, options, extractor), restart)
            for path in filter(None, paths if was_cut_short else []):
                remove_drafts(path)
        backend = _open_backend(stack, extractor, processes, ray)
        passages = read_passages(sources, options)
        batches = make_batches(passages, GPU_BATCH if settings.on_gpu else CPU_BATCH)
        results = stack.enter_context(closing(_results(batches, backend, journal)))
        if progress:
            results = stack.enter_context(closing(show_progress(results, sources)))
        texts = stack.enter_context(open_output(save_text)) if save_text else None
        listing = stack.enter_context(open_output(report)) if report else None
        tally = stack.enter_context(closing(Tally(partial(_announce, listing, on_notice))))
        try:
            records = _records(results, tally, texts, listing, marks_blanks=not settings.relations)
            write_records(records, format, output)
        except NothingExtractedError:
            if journal is not None:
                journal.clear()  # the next run will have other inputs, and must not be refused
            raise
    return tally.report


def _choose_format(
    format: Format | str | None, output: Path | None, settings: PipelineSettings
) -> Format:
    if settings.relations and not output:
        format = format or Format.JSONL
    format = choose_format(Format(format) if format else None, output)
    if settings.relations and format != Format.JSONL:
        raise ValueError(f"Relations are written as JSON Lines, not as {format}.")
    check_output(format, output)
    return format


def _check_outputs(outputs: list[Path], inputs: list[str | Path]) -> None:
    files = [path.resolve() for path in outputs if not is_special(path)]
    for number, path in enumerate(files):
        if any(
            path.is_relative_to(other) or other.is_relative_to(path) for other in files[:number]
        ):
            raise ValueError("-o, --save-text and --report each need a place of their own.")
    for path in outputs:
        protect_inputs(path, inputs)


def _identity(sources: list[str], options: ReadOptions, extractor: Extractor) -> dict[str, str]:
    """All that the records depend on. The format and the number of workers are not among it."""
    settings, kb = extractor.settings, extractor.settings.kb
    # A base can be too large to read through at each start.
    kb_stamp = kb and (kb.stat().st_size, kb.stat().st_mtime_ns)
    return {
        "inputs": digest([(source, file_digest(source)) for source in sources]),
        "model": extractor.model_digest,
        "settings": digest([asdict(options), asdict(settings) | {"model": None, "kb": kb_stamp}]),
        "version of en-cte": version("en-cte"),
    }


def _open_backend(
    stack: ExitStack, extractor: Extractor, processes: int | None, ray: str | None
) -> Backend:
    gpu = extractor.settings.on_gpu
    _ = extractor.nlp  # a bad model is refused here, and forked workers share a good one
    if ray:
        if extractor.settings.gpu_id > 0:
            raise ValueError("Ray chooses each worker's GPU, so give --gpu-id 0.")
        capacity = stack.enter_context(cluster.connect(ray, gpu))
        return partial(cluster.run_on_ray, extractor=extractor, n_workers=processes or capacity)
    processes = processes or (1 if gpu else available_cores())
    return partial(run_in_processes, extractor=extractor, n_processes=processes)


def _results(batches: Iterator[Batch], backend: Backend, journal: Journal | None) -> Results:
    if journal is not None:
        yield from journal.replay(batches)
    with closing(backend(batches)) as replies:
        for batch, reply in replies:
            result = pack(_rescue(batch, backend)) if isinstance(reply, Crash) else reply
            if journal is not None:
                journal.append(batch, result)
            yield batch, result


def _rescue(batch: Batch, backend: Backend) -> list[Outcome]:
    """Split a batch that killed its worker. An item is set aside after two more deaths."""
    outcomes: list[Outcome] = []
    for single, reply in list(backend([item] for item in batch)):
        if isinstance(reply, Crash):
            [(_, reply)] = backend([single])
        if isinstance(reply, Crash):
            outcomes.append(set_aside(single[0], f"it keeps killing its worker ({reply.cause})"))
        else:
            outcomes += unpack(reply)
    return outcomes


def _records(
    results: Results,
    tally: Tally,
    texts: TextIO | None,
    listing: TextIO | None,
    *,
    marks_blanks: bool,
) -> Iterator[Record]:
    for batch, result in results:
        for item, outcome in zip(batch, unpack(result), strict=True):
            if (blank := tally.add(item, outcome)) and marks_blanks:
                yield blank_mark(blank.id)
            if texts and isinstance(item, Part):
                _save_text(item, texts)
            if not isinstance(outcome, str):
                yield from outcome
    if tally.report.failed and not tally.has_extracted:
        raise NothingExtractedError("Nothing could be extracted, so nothing was written.")
    for file in filter(None, (texts, listing)):
        file.flush()  # a full disk must show before any earlier output is replaced


def _save_text(part: Part, file: TextIO) -> None:
    """One line a document, written a passage at a time."""
    passage, document = part.passage, part.passage.document
    if not passage.offset:
        head = {"doc_id": document.id, "doc_version": part.version, "doc_date": document.date}
        file.write(json.dumps(head | {"text": ""}).removesuffix('"}'))
    file.write(json.dumps(passage.text)[1:-1] + '"}\n' * passage.is_last)


def _announce(
    listing: TextIO | None, on_notice: Callable[[Notice], None] | None, notice: Notice
) -> None:
    if listing:
        listing.write(json.dumps(notice._asdict()) + "\n")
    if on_notice:
        on_notice(notice)
