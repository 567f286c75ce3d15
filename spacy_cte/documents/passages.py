"""What the readers are told, and what they give back."""

from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any

from ..dates import parse_date


class InputFormat(StrEnum):
    TEXT = "text"
    MARKDOWN = "markdown"
    HTML = "html"
    XML = "xml"
    PDF = "pdf"
    DOCX = "docx"
    JSONL = "jsonl"
    CSV = "csv"
    TSV = "tsv"
    PARQUET = "parquet"
    WIKIPEDIA = "wikipedia"


@dataclass(frozen=True)
class ReadOptions:
    text_field: str | None = None  # `text`, if None
    id_field: str | None = None
    date_field: str | None = None
    keep_fields: tuple[str, ...] = ()
    xml_element: str | None = None
    input_format: InputFormat | None = None  # by the file's suffix, if None
    encoding: str | None = None  # UTF-8, if None and the file declares no other
    date: str | None = None  # of the documents that have none of their own

    def __post_init__(self) -> None:
        """A mistyped option is refused once, and not for each file."""
        if self.input_format:
            InputFormat(self.input_format)
        if self.date:
            parse_date(self.date)
        try:
            "".encode(self.encoding or "utf-8")
        except LookupError:
            raise ValueError(f"{self.encoding} is not a text encoding that Python knows") from None

    @property
    def iso_date(self) -> str | None:
        return parse_date(self.date) if self.date else None


@dataclass(frozen=True)
class Document:
    id: str
    source: str
    date: str | None = None  # ISO: a day, a month or a year
    fields: dict[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class Block:
    """The next stretch of a document's text, of any length."""

    text: str
    page: int | None = None
    heading: str | None = None


@dataclass(frozen=True)
class Passage:
    """A part of a document's text that is small enough for one Doc."""

    document: Document
    offset: int
    text: str
    page: int | None = None
    heading: str | None = None
    is_last: bool = True


@dataclass(frozen=True)
class Failure:
    source: str
    message: str  # one line, which names the source
