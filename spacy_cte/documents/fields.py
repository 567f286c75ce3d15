"""What every export reads off a record."""

from collections.abc import Iterator
from typing import Any

from ..claims import CONDITIONAL, SPATIAL, STATEMENT, TEMPORAL
from ..drafts import ARGUMENT, ATTRIBUTION, OBJECT, RELATION, SUBJECT

Record = dict[str, Any]
FieldRecord = dict[str, Any]
ASSERTED = "asserted"
DOCUMENT_KEYS = ("doc_id", "doc_date", "doc_fields", "doc_version", "page", "heading")


def labelled_fields(record: Record) -> Iterator[tuple[str, FieldRecord]]:
    """Each field with its label, which for a constraint is its kind."""
    yield from ((label, record[label]) for label in (SUBJECT, RELATION, OBJECT) if record[label])
    yield from ((ARGUMENT, argument) for argument in record["arguments"])
    yield from ((constraint["kind"], constraint) for constraint in record["constraints"])
    if record[ATTRIBUTION]:
        yield ATTRIBUTION, record[ATTRIBUTION]


def status(record: Record) -> str:
    """`asserted` if the writer states that it is so, at its time and place; else why not."""
    kinds = {constraint["kind"] for constraint in record["constraints"]}
    reasons = [
        record["negated"] and "negated",
        CONDITIONAL in kinds and CONDITIONAL,
        *sorted(kinds - {TEMPORAL, SPATIAL, CONDITIONAL}),  # a user's own kind may limit as much
        record[ATTRIBUTION] and "reported",
        record["modality"],
        record["mood"] != STATEMENT and record["mood"],
    ]
    return " ".join(reason for reason in reasons if reason) or ASSERTED


def qualifier_columns(record: Record) -> dict[str, str | None]:
    """The words of the further fields, for formats with one value to a name."""
    groups: dict[str, list[str]] = {
        "arguments": [argument["text"] for argument in record["arguments"]],
        TEMPORAL: [],
        SPATIAL: [],
        CONDITIONAL: [],
        "other_constraints": [],
        ATTRIBUTION: [record[ATTRIBUTION]["text"]] if record[ATTRIBUTION] else [],
    }
    for constraint in record["constraints"]:
        kind, text = constraint["kind"], constraint["text"]
        if kind in (TEMPORAL, SPATIAL, CONDITIONAL):
            groups[kind].append(text)
        else:
            groups["other_constraints"].append(f"{kind}: {text}")
    return {name: " | ".join(texts) or None for name, texts in groups.items()}
