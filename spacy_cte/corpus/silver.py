"""Readers for corpora that other extractors have labelled: CycleOIE and TupleInf."""

import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from ..claims import Claim, LabelledSentence

_CYCLEOIE_TUPLE = re.compile(r"subject <is>(.*)<and> relation <is>(.*)<and> object <is>?(.*)")
_TUPLEINF_ROW = re.compile(r"\| ([\d.]+) \| (Context\(.*\):)?\((.*)\) \|")
_BRACKETS = {"-LRB-": "(", "-RRB-": ")", "-LSB-": "[", "-RSB-": "]", "-LCB-": "{", "-RCB-": "}"}
_MIN_TUPLEINF_CONFIDENCE = 0.7


def restore_brackets(text: str) -> str:
    return re.sub("|".join(_BRACKETS), lambda code: _BRACKETS[code[0].upper()], text, flags=re.I)


def read_cycleoie(path: Path, dropped: Counter[str]) -> Iterator[LabelledSentence]:
    for line in restore_brackets(path.read_text(encoding="utf-8")).split("\n"):
        sentence, _, target = line.partition("\t")
        if target in ("", "target"):
            continue
        matches = [_CYCLEOIE_TUPLE.match(text.strip()) for text in target.split("<then>")]
        dropped["malformed"] += matches.count(None)
        claims = (Claim(m[1].strip(), m[2].strip(), m[3].strip()) for m in matches if m)
        yield LabelledSentence(sentence.strip(), tuple(claims))


def read_tupleinf(path: Path, dropped: Counter[str]) -> Iterator[LabelledSentence]:
    """Its time and place marks are often wrong, so those arguments are left untyped."""
    for block in path.read_text(encoding="utf-8").split("\n> ")[1:]:
        sentence, *lines = block.split("\n")
        claims = []
        for row in filter(None, map(_TUPLEINF_ROW.fullmatch, lines)):
            fields = [re.sub(r"^[TL]:", "", field.strip()) for field in row[3].split(";")]
            if row[2]:
                dropped["holds only in a context"] += 1
            elif float(row[1]) < _MIN_TUPLEINF_CONFIDENCE:
                dropped["low confidence"] += 1
            elif len(fields) < 3:
                dropped["malformed"] += 1
            else:
                claims.append(Claim(fields[0], fields[1], fields[2], tuple(fields[3:])))
        yield LabelledSentence(sentence.strip(), tuple(claims))
