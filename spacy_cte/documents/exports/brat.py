"""A brat collection: a tuple is an event, in a text of its document's quoted sentences."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path

from ...claims import CONDITIONAL, MODALITIES, MOODS, SPATIAL, STATEMENT, TEMPORAL
from ...drafts import ARGUMENT, ATTRIBUTION, OBJECT, RELATION, SUBJECT
from ..fields import Record, labelled_fields
from .characters import one_line
from .quotes import by_document

_UNSAFE = re.compile(r"[^A-Za-z0-9_-]+")
_MAX_NAME = 80
_CONFIGURATION = """\
[entities]
Phrase

[relations]
<OVERLAP>\tArg1:<ANY>, Arg2:<ANY>, <OVL-TYPE>:<ANY>

[events]
Relation\t{roles}
Implied\t{roles}

[attributes]
Negated\tArg:<EVENT>
Modality\tArg:<EVENT>, Value:{modalities}
Mood\tArg:<EVENT>, Value:{moods}
ImpliedWord\tArg:<EVENT>, Value:is|was|has
"""


def write_brat(records: Iterable[Record], folder: Path) -> None:
    kinds = {TEMPORAL, SPATIAL, CONDITIONAL}
    for number, group in enumerate(by_document(records), 1):
        # The number keeps the order, and keeps apart ids that differ only in unsafe characters.
        name = f"{number:06}-{_UNSAFE.sub('_', group[0]['doc_id'] or '')[-_MAX_NAME:]}".rstrip("-")
        text, shifts = _join_quotes(group)
        lines = _annotations(text, group, shifts)
        (folder / f"{name}.txt").write_bytes(text.encode())
        (folder / f"{name}.ann").write_bytes("".join(f"{line}\n" for line in lines).encode())
        kinds.update(constraint["kind"] for item in group for constraint in item["constraints"])
    roles = [f"{_role(label)}?:Phrase" for label in (SUBJECT, OBJECT, ATTRIBUTION)]
    roles += [f"{_role(label)}*:Phrase" for label in (ARGUMENT, *sorted(kinds))]
    configuration = _CONFIGURATION.format(
        roles=", ".join(roles), modalities="|".join(MODALITIES), moods="|".join(MOODS)
    )
    (folder / "annotation.conf").write_bytes(configuration.encode())


def _join_quotes(records: list[Record]) -> tuple[str, dict[int, int]]:
    """One line for each sentence, or run of overlapping ones; and how far each start has moved."""
    pieces: list[str] = []
    shifts, length, end = {}, 0, -1
    for start, quote in sorted({(r["sentence_offsets"][0], r["sentence"]) for r in records}):
        if start >= end:
            if pieces:
                pieces.append("\n")
                length += 1
            end = start
        shifts[start] = length - end
        pieces.append(one_line(quote[end - start :]))
        length += len(pieces[-1])
        end += len(pieces[-1])
    return "".join(pieces) + "\n", shifts


def _annotations(text: str, records: list[Record], shifts: dict[int, int]) -> Iterator[str]:
    entities: dict[str, str] = {}  # ids by content; tuples share their spans

    def entity(kind: str, offsets: list[list[int]], shift: int) -> str:
        places = ";".join(f"{start + shift} {end + shift}" for start, end in offsets)
        words = " ".join(text[start + shift : end + shift] for start, end in offsets)
        return entities.setdefault(f"{kind} {places}\t{words}", f"T{len(entities) + 1}")

    events, attributes, notes = [], [], []
    for number, record in enumerate(records, 1):
        shift, relation = shifts[record["sentence_offsets"][0]], record[RELATION]
        kind = "Relation" if relation["offsets"] else "Implied"
        links = [f"{kind}:{entity(kind, relation['offsets'] or record[OBJECT]['offsets'], shift)}"]
        seen: Counter[str] = Counter()
        for label, field in labelled_fields(record):
            if label != RELATION and field["offsets"]:
                seen[label] += 1
                role = _role(label) + (str(seen[label]) if seen[label] > 1 else "")
                links.append(f"{role}:{entity('Phrase', field['offsets'], shift)}")
        events.append(f"E{number}\t{' '.join(links)}")
        attributes += [f"Negated E{number}"] * record["negated"]
        values = {
            "Modality": record["modality"],
            "Mood": record["mood"] != STATEMENT and record["mood"],
            "ImpliedWord": relation.get("implied"),
        }
        attributes += [f"{k} E{number} {_UNSAFE.sub('_', v)}" for k, v in values.items() if v]
        source = f"{record['doc_id']}, sentence at {record['sentence_offsets'][0]}"
        note = one_line(f"confidence {record['confidence']:.2f}; {source}")
        notes.append(f"#{number}\tAnnotatorNotes E{number}\t{note}")
    yield from (f"{name}\t{content}" for content, name in entities.items())
    yield from events
    yield from (f"A{number}\t{attribute}" for number, attribute in enumerate(attributes, 1))
    yield from notes


def _role(label: str) -> str:
    return _UNSAFE.sub("_", label).capitalize()
