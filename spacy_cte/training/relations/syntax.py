"""A sentence's dependency tree with its conjuncts propagated, and paths in it."""

from typing import NamedTuple

from spacy.language import Language
from spacy.tokens import Span

TUPLE_STAGES = ("cte_predicate", "cte_argument")  # a parse does not need them
_NOMINAL = frozenset(["nsubj", "obj", "iobj", "obl", "nmod", "appos"])
_NAME_PARTS = frozenset(["compound", "flat"])


class Step(NamedTuple):
    label: str
    is_up: bool  # from a dependent to its head


class Tree:
    """Each member of a list takes the head and label of the first (the paper's Appendix C).

    Words are counted from the sentence's start, and labels have no subtypes.
    """

    def __init__(self, sentence: Span) -> None:
        self.sentence = sentence
        self.heads: list[int] = []
        self.labels: list[str] = []
        for token in sentence:
            first = token
            while first.dep_ == "conj" and first.head != first.head.head:
                first = first.head
            self.heads.append(first.head.i - sentence.start)
            self.labels.append(_plain(first.dep_))

    def path(self, source: int, target: int) -> list[Step]:
        up, down = self._ancestry(source), self._ancestry(target)
        while up and down and up[-1] == down[-1]:
            del up[-1], down[-1]
        steps = [Step(self.labels[word], True) for word in up]
        return steps + [Step(self.labels[word], False) for word in reversed(down)]

    def top(self, start: int, end: int) -> int:
        """The word of a range that is nearest the root."""
        return min(range(start, end), key=lambda word: len(self._ancestry(word)))

    def noun_phrases(self) -> dict[int, tuple[int, int]]:
        """For each nominal word, its range with the parts of its name or compound."""
        phrases = {}
        for word, token in enumerate(self.sentence):
            is_predicate = any(child.dep_ == "cop" for child in token.children)
            is_named_modifier = token.dep_ == "amod" and token.is_title  # "a Welsh poet"
            if self.labels[word] in _NOMINAL or is_predicate or is_named_modifier:
                parts = [token, *(c for c in token.children if _plain(c.dep_) in _NAME_PARTS)]
                start = min(part.i if part == token else part.left_edge.i for part in parts)
                end = max(part.i for part in parts) + 1
                phrases[word] = (start - self.sentence.start, end - self.sentence.start)
        return phrases

    def preposition(self, word: int) -> str | None:
        """The word that introduces a noun phrase, or its list."""
        token = self.sentence[word]
        for member in (token, *token.conjuncts[:1]):
            for child in member.children:
                if child.dep_ == "case":
                    return child.lower_
        return None

    def _ancestry(self, word: int) -> list[int]:
        words = [word]
        while self.heads[words[-1]] != words[-1]:
            words.append(self.heads[words[-1]])
        return words


def parser_labels(nlp: Language) -> set[str]:
    if not nlp.has_pipe("parser"):
        raise ValueError("The pipeline has no parser.")
    return set(map(_plain, nlp.pipe_labels["parser"]))


def _plain(label: str) -> str:
    return label.partition(":")[0]
