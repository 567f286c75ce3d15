"""The benchmark split, and the test for sentences that must stay out of training."""

import hashlib
import re
from collections import Counter, defaultdict
from collections.abc import Container, Iterable
from typing import Literal

from .silver import restore_brackets

Split = Literal["train", "dev", "test"]
_RUN_LENGTH = 8


def _words(text: str) -> list[str]:
    return re.findall(r"[^\W_]+", restore_brackets(text).lower())


def sentence_key(text: str) -> str:
    """Letters and digits alone, so that tokenisation and case do not hide a copy."""
    return "".join(_words(text))


def split_of(text: str, carb_test: Container[str], carb_dev: Container[str]) -> Split:
    """CTEB contains CaRB's test set, so a sentence gets its split from its text alone."""
    key = sentence_key(text)
    bucket = int(hashlib.md5(key.encode(), usedforsecurity=False).hexdigest(), 16) % 5
    if key in carb_test or (bucket == 0 and key not in carb_dev):
        return "test"
    return "dev" if bucket == 1 else "train"


class HeldOut:
    """Contains each of its sentences, and any that shares half of its 8-word runs with one."""

    def __init__(self, sentences: Iterable[str]) -> None:
        self._keys = set()
        self._sizes: list[int] = []
        self._owners = defaultdict(list)
        for index, sentence in enumerate(sentences):
            self._keys.add(sentence_key(sentence))
            runs = _runs(sentence)
            self._sizes.append(len(runs))
            for run in runs:
                self._owners[run].append(index)

    def __contains__(self, text: object) -> bool:
        sentence = str(text)
        runs = _runs(sentence)
        shared = Counter(index for run in runs for index in self._owners.get(run, ()))
        return sentence_key(sentence) in self._keys or any(
            2 * count >= min(len(runs), self._sizes[index]) for index, count in shared.items()
        )


def _runs(sentence: str) -> set[tuple[str, ...]]:
    words = _words(sentence)
    return {tuple(words[i : i + _RUN_LENGTH]) for i in range(len(words) - _RUN_LENGTH + 1)}
