"""What a saved record must hold. Further keys are allowed, and pass through."""

from typing import Annotated, Any

from pydantic import AfterValidator, BaseModel, ConfigDict, Field

from ...tuples import SCHEMA_VERSION
from ..periods import first_day


def _check_range(offsets: tuple[int, int]) -> tuple[int, int]:
    if offsets[0] > offsets[1]:
        raise ValueError("the offsets are not a range")
    return offsets


def _check_date(text: str) -> str:
    first_day(text)
    return text


_Count = Annotated[int, Field(ge=0, lt=2**63)]  # what a table's column can hold
_Range = Annotated[tuple[_Count, _Count], AfterValidator(_check_range)]
_Date = Annotated[str, Field(pattern=r"^\d{4}(-\d\d){0,2}$"), AfterValidator(_check_date)]
_Word = Annotated[str, Field(min_length=1)]


class _Strict(BaseModel):
    model_config = ConfigDict(strict=True)  # the string "false" must not count as true


class _Link(_Strict):
    id: str
    label: str
    offsets: _Range


class _Text(_Strict):
    text: str
    offsets: list[_Range]


class _Field(_Text):
    links: list[_Link]
    implied: str | None = None
    coreferent: _Text | None = None


class _Constraint(_Field):
    kind: _Word
    role: str | None
    date_start: _Date | None
    date_end: _Date | None


class _Record(_Strict):
    schema_version: int = Field(ge=1, le=SCHEMA_VERSION)
    doc_id: str | None
    doc_date: str | None = None
    doc_fields: dict[str, Any] | None = None
    doc_version: str | None = None
    page: _Count | None = None
    heading: str | None = None
    text: str
    subject: _Field | None
    relation: _Field
    object: _Field | None
    arguments: list[_Field]
    constraints: list[_Constraint]
    attribution: _Field | None
    negated: bool
    modality: _Word | None
    mood: _Word
    confidence: float = Field(ge=0, le=1)
    sentence: str
    sentence_offsets: _Range


def check_record(line: bytes) -> None:
    _Record.model_validate_json(line)
