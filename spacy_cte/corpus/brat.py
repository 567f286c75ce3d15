"""brat's stand-off format: `NAME.txt`, with its annotations in `NAME.ann`."""

import re
from dataclasses import dataclass, field
from itertools import combinations
from pathlib import Path

from ..files import read_named_text
from ..lines import at_line, line_fault, read_lines
from .line_format import MAX_LINE, check_runs

MAX_TEXT = 1_000_000  # characters; what spaCy takes as one Doc
MAX_EQUIVALENTS = 100  # in one `*` line, which stands for every pair of them

Offsets = tuple[tuple[int, int], ...]
Arguments = tuple[tuple[str, str], ...]  # (role, id), in the file's order


@dataclass(frozen=True)
class BratEntity:
    """Any marked text, an event's trigger included."""

    id: str
    type: str
    offsets: Offsets  # in characters; several if the text is discontinuous
    text: str


@dataclass(frozen=True)
class BratRelation:
    id: str  # "*" for a pair of an equivalence set
    type: str
    head: str  # the id of an entity or event
    tail: str


@dataclass(frozen=True)
class BratEvent:
    id: str
    type: str
    trigger: str
    arguments: Arguments  # roles are as written, so a second `Theme` is `Theme2`


@dataclass(frozen=True)
class BratAttribute:
    id: str
    type: str
    target: str
    value: str | None  # None for a flag


@dataclass
class BratDocument:
    path: Path  # of the .ann file
    text: str
    entities: dict[str, BratEntity] = field(default_factory=dict)
    events: dict[str, BratEvent] = field(default_factory=dict)
    relations: list[BratRelation] = field(default_factory=list)
    attributes: list[BratAttribute] = field(default_factory=list)
    lines: dict[BratEvent | BratAttribute, int] = field(default_factory=dict)  # for messages


def read_brat(path: Path) -> list[BratDocument]:
    """The document of a .ann file, or every document under a folder.

    Notes and normalizations are skipped. Every id that is referred to exists.
    """
    return [_read_document(file) for file in annotation_files(path)]


def annotation_files(path: Path) -> list[Path]:
    files = sorted(path.rglob("[!.]*.ann")) if path.is_dir() else [path]
    if not files:
        raise ValueError(f"{path} holds no .ann file.")
    return files


def _read_document(path: Path) -> BratDocument:
    text_file = path.with_suffix(".txt")
    document = BratDocument(path, read_named_text(text_file))
    if len(document.text) > MAX_TEXT:
        raise ValueError(f"{text_file} has more than {MAX_TEXT:,} characters. Split it.")
    for number, line in enumerate(document.text.split("\n"), 1):
        with at_line(text_file, number):
            check_runs(line)
    references: dict[str, int] = {}
    for number, line in enumerate(read_lines(path, MAX_LINE), 1):
        with at_line(path, number):
            references |= dict.fromkeys(_add(document, line.strip(), number), number)
    known = {*document.entities, *document.events, *(item.id for item in document.relations)}
    for name, number in references.items():
        if name not in known:
            raise line_fault(path, number, f"{name} is not defined.")
    return document


def _add(document: BratDocument, line: str, number: int) -> list[str]:
    """Add one line's annotation, and return the ids that it refers to."""
    if not line or re.match(r"#|N\S*\s+\S+ \S+ \S+:", line):
        return []
    name, *fields = line.split()
    if name in document.entities or name in document.events:
        raise ValueError(f"{name} is defined twice.")
    if match := re.fullmatch(r"T\S*\s+(\S+) (\d+ \d+(?:;\d+ \d+)*)(?:\s+(.*))?", line):
        document.entities[name] = _entity(document.text, name, *match.groups(""))
        return []
    if re.fullmatch(r"R\S*\s+\S+(\s+[^\s:]+:\S+){2}", line):
        arguments = _arguments(fields[1:])
        (_, head), (_, tail) = arguments[::-1] if arguments[0][0] == "Arg2" else arguments
        document.relations.append(BratRelation(name, fields[0], head, tail))
        return [head, tail]
    if name == "*" and len(fields) > 2:
        if len(fields) - 1 > MAX_EQUIVALENTS:
            raise ValueError(f"a set has more than {MAX_EQUIVALENTS} members.")
        pairs = combinations(fields[1:], 2)
        document.relations += [BratRelation(name, fields[0], *pair) for pair in pairs]
        return fields[1:]
    if re.fullmatch(r"E\S*(\s+[^\s:]+:\S+)+", line):
        (kind, trigger), *roles = _arguments(fields)
        document.events[name] = BratEvent(name, kind, trigger, tuple(roles))
        document.lines[document.events[name]] = number
        return [trigger, *(target for _, target in roles)]
    if name[0] in "AM" and len(fields) > 1:
        attribute = BratAttribute(name, fields[0], fields[1], " ".join(fields[2:]) or None)
        document.attributes.append(attribute)
        document.lines[attribute] = number
        return [fields[1]]
    raise ValueError(f"{line[:60]!r} is not a brat entity, relation, event or attribute.")


def _arguments(fields: list[str]) -> Arguments:
    return tuple((role, target) for role, _, target in (item.partition(":") for item in fields))


def _entity(text: str, name: str, kind: str, places: str, quoted: str) -> BratEntity:
    offsets = tuple((int(start), int(end)) for start, end in map(str.split, places.split(";")))
    if not all(start < end <= len(text) for start, end in offsets):
        raise ValueError(f"the offsets {places} of {name} are not a range of the text.")
    if sum(end - start for start, end in offsets) > MAX_LINE:
        raise ValueError(f"{name} marks more than {MAX_LINE:,} characters.")
    marked = " ".join(text[start:end] for start, end in offsets)
    if quoted and marked.split() != quoted.split():
        raise ValueError(
            f"{name} should be {quoted[:200]!r}, but the text has {marked[:200]!r} at {places}. "
            "The text or its line ends have changed since it was annotated."
        )
    return BratEntity(name, kind, offsets, marked)
