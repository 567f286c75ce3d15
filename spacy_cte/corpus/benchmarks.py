"""Readers for the gold benchmarks CaRB and CTEB, and for OpenIE4's output on CaRB."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import replace
from pathlib import Path

from ..claims import CONDITIONAL, SPATIAL, TEMPORAL, Claim, LabelledSentence
from ..lexicon import opens_condition

_CARB_KINDS = {"T": TEMPORAL, "L": SPATIAL}
_CARB_MARK = re.compile(r"([TL]): ?(.*)")
_OPENIE4_FIELD = re.compile(r"\w+\((.*?),List\(")

Row = list[str]


def read_carb(path: Path) -> list[LabelledSentence]:
    """Rows of sentence, relation and arguments. Context arguments (`C: `) are dropped."""

    def parse(row: Row) -> tuple[str, Claim]:
        sentence, relation, *fields = row
        subject, *rest = [field for field in fields if "C: " not in field] or [""]
        marks = [_CARB_MARK.fullmatch(field) for field in rest]
        object, *arguments = [f for f, mark in zip(rest, marks, strict=True) if not mark] or [""]
        constraints = tuple((_CARB_KINDS[mark[1]], mark[2]) for mark in marks if mark)
        return sentence, Claim(subject, relation, object, tuple(arguments), constraints)

    return _read_rows(path, parse)


def read_cteb(path: Path) -> list[LabelledSentence]:
    """Rows of sentence, relation, subject, object, time, place, condition and other."""

    def parse(row: Row) -> tuple[str, Claim]:
        sentence, relation, subject, object, *typed, other = row
        kinds = zip((TEMPORAL, SPATIAL, CONDITIONAL), typed, strict=True)
        constraints = tuple((kind, text) for kind, text in kinds if text)
        return sentence, Claim(subject, relation, object, (other,) if other else (), constraints)

    return _read_rows(path, parse)


def untype_loose_conditions(claim: Claim) -> Claim:
    """CTEB also files attributions and frames under condition; training must not learn that."""
    loose = [c for c in claim.constraints if c[0] == CONDITIONAL and not opens_condition(c[1])]
    return replace(
        claim,
        arguments=claim.arguments + tuple(text for _, text in loose),
        constraints=tuple(c for c in claim.constraints if c not in loose),
    )


def read_openie4(path: Path) -> list[LabelledSentence]:
    """Rows of confidence, context, subject, relation, object and sentence."""

    def parse(row: Row) -> tuple[str, Claim] | None:
        confidence, _, *fields, sentence = row
        texts = [match[1] for match in map(_OPENIE4_FIELD.match, fields) if match]
        # CaRB's own evaluation also leaves out tuples with an empty field.
        if len(texts) < 3:
            return None
        return sentence, Claim(texts[0], texts[1], texts[2], confidence=float(confidence))

    return _read_rows(path, parse)


def _read_rows(
    path: Path, parse: Callable[[Row], tuple[str, Claim] | None]
) -> list[LabelledSentence]:
    lines = path.read_text(encoding="utf-8").split("\n")
    rows: Iterable[Row] = ([cell.strip() for cell in line.split("\t")] for line in lines if line)
    claims = defaultdict(list)
    for sentence, claim in filter(None, map(parse, rows)):
        claims[sentence].append(claim)
    return [LabelledSentence(sentence, tuple(found)) for sentence, found in claims.items()]
