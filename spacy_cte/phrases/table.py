"""Finding known phrases among words."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field


@dataclass
class PhraseTable:
    """Plain strings rather than a `PhraseMatcher`, which loads slowly and fills the vocabulary."""

    # Every beginning of a phrase is a key too, with a gain of 0 unless it is a phrase itself.
    gains: dict[str, float] = field(default_factory=dict)

    def add(self, key: str, gain: float) -> None:
        self.gains[key] = gain
        while key := key.rpartition(" ")[0]:
            self.gains.setdefault(key, 0)

    def find(self, words: Sequence[str]) -> Iterator[tuple[int, int, float]]:
        """End, start and gain of every match in folded words."""
        for start, key in enumerate(words):
            end = start + 1
            while (gain := self.gains.get(key)) is not None:
                if gain:
                    yield end, start, gain
                if end == len(words):
                    break
                key = f"{key} {words[end]}"
                end += 1
