"""Unlabelled sentences of the raw corpora, to label or to distil over."""

import hashlib
import random
import re
from collections.abc import Container, Iterator
from dataclasses import dataclass
from itertools import islice, pairwise
from pathlib import Path

from ..boundaries import sentence_starts
from .raw import read_documents
from .splits import Split

# The files of each register, and its share of a sample in percent.
REGISTERS = {
    "wikipedia/2018/*": 16,
    "wikipedia/2021/*": 24,
    "news/wikinews/*.csv": 8,
    "news/onestop/articles/*": 10,
    "manuals/aws*/pages/*.md": 6,
    "manuals/nist*/*/*.md": 2,
    "legal/cfr12/*.xml": 8,
    "legal/github_policies/*/*.md": 3,
    "science_med/medquad/*/*.xml": 11,
    "science_med/oa_stm/articles/*": 12,
}
_LENGTHS = range(5, 49)  # words
_WHOLE = re.compile(r'["“]?[A-Z].*[.?!]["”’]?')
# Markup, formulas, and the holes that dropped templates leave.
_DAMAGE = re.compile(r"[|{}\[\]=_]| [,.;]|\([ ),;]|formula|\.\.|http")


@dataclass(frozen=True)
class RawSentence:
    file: str
    document: int
    start: int  # in the cleaned document
    text: str


def document_split(file: str, document: int) -> Split:
    """An eighth of the documents is kept for dev, and an eighth for test."""
    digest = hashlib.md5(f"{file}:{document}".encode(), usedforsecurity=False).hexdigest()
    splits: dict[int, Split] = {0: "dev", 1: "test"}
    return splits.get(int(digest, 16) % 8, "train")


def sample_sentences(
    assets: Path, size: int, excluded: Container[str], split: Split = "train", seed: int = 0
) -> list[RawSentence]:
    """Up to `size` distinct, undamaged sentences; a register that runs out gives what it has."""
    rng, sample = random.Random(seed), list[RawSentence]()
    for pattern, share in REGISTERS.items():
        distinct = {_opening(s.text): s for s in _read_sentences(assets, pattern, split)}
        shuffled = rng.sample(list(distinct.values()), len(distinct))
        sample += islice((s for s in shuffled if s.text not in excluded), size * share // 100)
    rng.shuffle(sample)
    return sample


def _opening(text: str) -> str:
    """Sentences made from one template differ mostly in their numbers and their ends."""
    return re.sub(r"[\W\d]", "", text.lower())[:50]


def _read_sentences(assets: Path, pattern: str, split: Split) -> Iterator[RawSentence]:
    for path in sorted(assets.glob(pattern)):
        file = path.relative_to(assets).as_posix()
        for number, document in enumerate(read_documents(path)):
            if document_split(file, number) != split:
                continue
            for start, end in pairwise([0, *sentence_starts(document), len(document)]):
                if _is_usable(text := document[start:end].rstrip()):
                    yield RawSentence(file, number, start, text)


def _is_usable(text: str) -> bool:
    is_whole = _WHOLE.fullmatch(text) and text.count("(") == text.count(")")
    return bool(is_whole and len(text.split()) in _LENGTHS and not _DAMAGE.search(text))
