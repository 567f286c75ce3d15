"""From rows of named values to documents: what JSON Lines, tables and article dumps share."""

import json
from collections.abc import Iterable, Mapping
from typing import Any

from ...dates import parse_date
from ..passages import Block, Document, ReadOptions
from .source import MAX_RECORD, Contents, Source, too_deep

# A row's place, such as "line 7", and its values or its fault.
Row = tuple[str, Mapping[str, Any] | ValueError]
MAX_NESTING = 100  # of a value that is read; records must stay within what JSON parsers take
_NAMES_SHOWN = 20


def text_field(options: ReadOptions) -> str:
    return options.text_field or "text"


def wanted_fields(options: ReadOptions) -> list[str]:
    names = (text_field(options), options.id_field, options.date_field, *options.keep_fields)
    return list(dict.fromkeys(filter(None, names)))


def find_field(name: str, names: Iterable[str]) -> str | None:
    """Letter case and outer spaces count only where they tell two fields apart."""
    alike = [other for other in names if other.strip().casefold() == name.strip().casefold()]
    if len(alike) > 1 and alike.count(name) != 1:
        raise ValueError(f"several fields are called {name!r}; rename all but one")
    return name if name in alike else next(iter(alike), None)


def require_fields(options: ReadOptions, names: list[str]) -> list[str]:
    """The wanted fields, as a table's header spells them."""
    found = []
    for name in wanted_fields(options):
        if (spelling := find_field(name, names)) is None:
            raise missing_field(name, names, options)
        found.append(spelling)
    return list(dict.fromkeys(found))


def missing_field(name: str, names: Iterable[str], options: ReadOptions) -> ValueError:
    shown = ", ".join(repr(other[:40]) for other in list(names)[:_NAMES_SHOWN]) or "none"
    remedy = "; give --text-field" if name == text_field(options) else ""
    return ValueError(f"there is no field {name!r} (found: {shown}){remedy}")


def read_rows(source: Source, rows: Iterable[Row], heading_field: str | None = None) -> Contents:
    """A document for each row, or its fault."""
    options, wanted = source.options, wanted_fields(source.options)
    unseen = set(wanted)
    names: list[str] | None = None
    for number, (place, row) in enumerate(rows, 1):
        try:
            if isinstance(row, ValueError):
                raise row
            values = {name: row[key] for name in wanted if (key := find_field(name, row))}
            if text_field(options) not in values:
                raise missing_field(text_field(options), row, options)
            _check_nesting(list(values.values()))
            text, document = _text(values, options), _document(source, number, values)
            json.dumps([text, document.id, document.fields], ensure_ascii=False).encode()
        except UnicodeEncodeError:
            yield ValueError(f"{place}: it holds half of a surrogate pair, which is no character")
        except ValueError as error:
            yield ValueError(f"{place}: {error}")
        else:
            unseen, names = unseen - values.keys(), list(row)
            yield document, [Block(text, heading=row.get(heading_field or "") or None)]
    # A row may lack a date or a kept field. If all do, the name was mistyped.
    if names is not None:
        yield from (missing_field(name, names, options) for name in wanted if name in unseen)


def _check_nesting(level: list[Any]) -> None:
    for _ in range(MAX_NESTING + 1):
        if not (nested := [value for value in level if isinstance(value, dict | list | tuple)]):
            return
        level = [
            item for value in nested for item in (value.values() if type(value) is dict else value)
        ]
    raise too_deep(MAX_NESTING)


def _text(values: Mapping[str, Any], options: ReadOptions) -> str:
    text = values[text_field(options)]
    if not isinstance(text, str | None):
        raise ValueError(f"{text_field(options)!r} holds {type(text).__name__}, not text")
    if text and len(text) > MAX_RECORD:
        raise ValueError(f"its text is longer than {MAX_RECORD:,} characters")
    return text or ""


def _document(source: Source, number: int, values: Mapping[str, Any]) -> Document:
    options = source.options
    # Dates and decimals become strings, and NaN null, since a record is JSON.
    plain = json.loads(
        json.dumps({**values, text_field(options): None}, default=str),
        parse_constant=lambda _: None,
    )
    doc_id = _label(plain.get(options.id_field)) if options.id_field else f"{source.name}:{number}"
    if not doc_id:
        raise ValueError(f"it has no id in {options.id_field!r}")
    date = _label(plain.get(options.date_field))
    plain[text_field(options)] = values[text_field(options)]
    fields = {name: plain.get(name) for name in options.keep_fields}
    return Document(doc_id, source.name, parse_date(date) if date else options.iso_date, fields)


def _label(value: Any) -> str:
    if isinstance(value, float) and value.is_integer():
        value = int(value)  # a column of whole numbers with gaps is stored as floats
    return "" if value is None else str(value).strip()
