"""The line format for labels: a sentence line, then one indented line a tuple."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from ..claims import (
    CONDITIONAL,
    MODALITIES,
    MOODS,
    NEGATING_MODALITIES,
    SPATIAL,
    STATEMENT,
    TEMPORAL,
    Claim,
    LabelledSentence,
)
from ..drafts import FIELD_LABELS
from ..lexicon import is_negative
from ..lines import at_line

MAX_LINE = 10_000  # characters; also of brat's lines
MAX_RUN = 2000  # characters without a space; spaCy's tokenizer can take their square in time
_LONG_RUN = re.compile(rf"(?<!\S)\S{{{MAX_RUN + 1}}}")
ITEM_BREAK = "\n\n"  # between a lead-in and its item
_ITEM_BREAK = re.compile(r"(?<=[:—]) ¶ ")
_KINDS = {"T": TEMPORAL, "L": SPATIAL, "C": CONDITIONAL}
_CHOICES = {"M": MOODS, "D": MODALITIES, "N": ("yes", "no")}
_MARKED = re.compile(r"([XTLCAMDN]|[a-z_]{2,}):\s*(\S.*)")


@dataclass(frozen=True)
class NumberedSentence(LabelledSentence):
    line_numbers: tuple[int, ...]  # of its claims


def parse_claim(line: str) -> Claim:
    parts = [part.strip() for part in line.split("|")]
    if len(parts) < 2 or not parts[1]:
        raise ValueError("a tuple needs a subject, a relation and an object, separated by ' | '")
    subject, relation, object, *marked = parts if len(parts) > 2 else [*parts, ""]
    if re.match(r"[XTLCAMDN]: ", object):
        raise ValueError(f"{object!r} stands in the object's place; leave that place empty")
    arguments, constraints, single = [], [], {}
    for part in marked:
        match = _MARKED.fullmatch(part)
        if not match:
            raise ValueError(f"{part!r} needs a mark such as 'X:' or 'T:', and a text after it")
        mark, text = match.groups()
        if mark == "X":
            arguments.append(text)
        elif mark == "A" or mark in _CHOICES:
            if mark in single:
                raise ValueError(f"'{mark}:' is given twice")
            if text not in _CHOICES.get(mark, (text,)):
                raise ValueError(f"'{mark}:' takes {', '.join(_CHOICES[mark])}, not {text!r}")
            single[mark] = text
        elif mark in FIELD_LABELS:
            raise ValueError(f"{mark!r} cannot name a kind of constraint")
        else:
            constraints.append((_KINDS.get(mark, mark), text))
    claim = Claim(
        subject,
        relation,
        object,
        tuple(arguments),
        tuple(constraints),
        attribution=single.get("A", ""),
        modality=single.get("D"),
        mood=single.get("M", STATEMENT),
    )
    negated = claim.modality in NEGATING_MODALITIES or is_negative(subject, relation, object)
    return replace(claim, negated=single["N"] == "yes" if "N" in single else negated)


def read_line_format(lines: Iterable[str], source: str | Path) -> Iterator[NumberedSentence]:
    """Parse labelled sentences. `source` names the input in error messages."""
    text = ""
    claims: dict[int, Claim] = {}
    for number, line in enumerate(lines, 1):
        if not line.strip() or line.startswith("#"):
            continue
        with at_line(source, number):
            if line[0].isspace():
                if not text:
                    raise ValueError("a tuple comes before any sentence")
                claims[number] = parse_claim(line)
                continue
            check_runs(line)
            if _is_tuple_of(text, line):
                raise ValueError("a tuple's line must be indented")
        if text:
            yield NumberedSentence(text, tuple(claims.values()), tuple(claims))
        text, claims = _ITEM_BREAK.sub(ITEM_BREAK, line.strip()), {}
    if text:
        yield NumberedSentence(text, tuple(claims.values()), tuple(claims))


def check_runs(line: str) -> None:
    if _LONG_RUN.search(line):
        raise ValueError(f"it has more than {MAX_RUN:,} characters without a space")


def _is_tuple_of(sentence: str, line: str) -> bool:
    """A sentence may hold bars too, but then it does not repeat the words of the one before."""
    fields = line.lower().split("|")[:2]
    words = re.findall(r"\w+", re.sub(r"\[\w+\]", "", " ".join(fields)))
    return (
        len(fields) == 2 and bool(words) and set(words) <= set(re.findall(r"\w+", sentence.lower()))
    )
