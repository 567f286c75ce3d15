"""From Docs and passages to JSON Lines records."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any

from spacy.language import Language
from spacy.tokens import Doc

from ..dates import resolve_dates
from ..files import DamagedFileError
from ..tuples import DEFAULT_EXTENSION, get_tuples
from .batches import Batch, Part, make_batches
from .coreference import add_coreferents
from .fields import Record
from .passages import Failure, ReadOptions
from .readers import find_sources, read_passages

Outcome = list[Record] | str  # an item's records, or the message of its failure


def doc_records(
    doc: Doc,
    doc_id: str | None = None,
    *,
    date: str | None = None,
    offset: int = 0,
    extension: str = DEFAULT_EXTENSION,
) -> list[Record]:
    """The records of a Doc, with coreferents, and with relative dates resolved against `date`."""
    records = [item.to_dict(doc_id, offset=offset) for item in get_tuples(doc, extension)]
    for record in records:
        record["doc_date"] = date
        resolve_dates(record, date)
        add_coreferents(doc, record, offset)
    return records


def extract_records(
    nlp: Language,
    inputs: Iterable[str],
    on_failure: Callable[[str], None],
    options: ReadOptions | None = None,
) -> Iterator[Record]:
    """The records of files, folders and `-` (standard input), extracted in this process.

    For a file or row that cannot be read `on_failure` gets a message, and the rest go on.
    """
    options = options or ReadOptions()
    find_component(nlp)
    for batch in make_batches(read_passages(find_sources(inputs, options), options)):
        for outcome in extract_batch(nlp, batch):
            if isinstance(outcome, str):
                on_failure(outcome)
            else:
                yield from outcome


def find_component(nlp: Language, relations: bool = False) -> Any:
    """The component that writes tuples, or relations."""
    factories = ("syntax_re",) if relations else ("cte_argument", "cte")
    for name, component in nlp.pipeline:
        if nlp.get_pipe_meta(name).factory in factories:
            return component
    product = "relations" if relations else "tuples"
    raise ValueError(f"The pipeline has no {factories[0]}, so it extracts no {product}.")


def extract_batch(nlp: Language, batch: Batch, relations: bool = False) -> list[Outcome]:
    """One outcome for each item. A passage on which the pipeline raises fails alone."""
    extension = find_component(nlp, relations).extension
    texts = [item.passage.text for item in batch if isinstance(item, Part)]
    try:
        docs = iter(nlp.pipe(texts))
        return [
            item.message
            if isinstance(item, Failure)
            else _part_records(next(docs), item, extension, relations)
            for item in batch
        ]
    except DamagedFileError:
        raise
    except Exception as error:
        if len(batch) == 1:
            return [set_aside(batch[0], f"{type(error).__name__}: {error}")]
    return [outcome for item in batch for outcome in extract_batch(nlp, [item], relations)]


def set_aside(item: Part | Failure, cause: str) -> str:
    """The message for an item that could not be extracted."""
    if isinstance(item, Failure):
        return item.message
    passage, document = item.passage, item.passage.document
    place = document.id
    if document.source not in place:
        place += f" in {document.source}"
    if passage.offset or not passage.is_last:
        place = f"characters {passage.offset}-{passage.offset + len(passage.text)} of {place}"
    return f"set aside {place}: {' '.join(cause.split())}"


def _part_records(doc: Doc, part: Part, extension: str, relations: bool) -> list[Record]:
    passage, document = part.passage, part.passage.document
    shared: dict[str, Any] = {"offset": passage.offset, "extension": extension}
    if relations:
        from ..relations.annotations import relation_records

        records = relation_records(doc, document.id, **shared)
    else:
        records = doc_records(doc, document.id, date=document.date, **shared)
    origin = {
        "doc_date": document.date,
        "doc_fields": document.fields,
        "doc_version": part.version,
        "page": passage.page,
        "heading": passage.heading,
    }
    return [record | origin for record in records]
