"""From documents to JSON Lines records."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any

from spacy.language import Language

from ..tuples import get_tuples
from .readers import Passage, describe_failure, read_text, split_passages

Record = dict[str, Any]
_BATCH_SIZE = 8  # passages


def _printable(name: str) -> str:
    """A file's name need not be UTF-8, but a record must be."""
    return name.encode(errors="backslashreplace").decode()


def extract_records(
    nlp: Language, sources: Iterable[str], on_failure: Callable[[str], None]
) -> Iterator[Record]:
    """The records of each text file, `-` being standard input.

    For a source that cannot be read `on_failure` gets a message, and the rest go on.
    """

    def passages() -> Iterator[tuple[str, Passage]]:
        for source in sources:
            try:
                parts = list(split_passages(_printable(source), read_text(source)))
                if max(len(part.text) for part in parts) > nlp.max_length:
                    raise ValueError(f"a sentence is longer than {nlp.max_length:,} characters")
            except (OSError, ValueError) as error:
                on_failure(describe_failure(source, error))
            else:
                yield from ((part.text, part) for part in parts)

    extension = nlp.get_pipe("cte_argument").extension  # type: ignore[attr-defined]
    for doc, passage in nlp.pipe(passages(), as_tuples=True, batch_size=_BATCH_SIZE):
        for item in get_tuples(doc, extension):
            yield item.to_dict(passage.doc_id, offset=passage.offset)
