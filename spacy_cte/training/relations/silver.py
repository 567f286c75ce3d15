"""Pre-training instances from the pipeline's own analysis of raw text."""

import random
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from itertools import pairwise, permutations

from spacy.language import Language
from spacy.tokens import Span

from ...boundaries import sentence_starts
from ...relations.sentences import Entity, Sentence
from ...tuples import Field, get_tuples
from .syntax import TUPLE_STAGES, Tree, parser_labels

ARC_LABELS = ("nsubj", "obj", "obl", "nmod", "appos")
ARCS_A_SENTENCE = 5
MAX_CHARACTERS = 600  # longer "sentences" are mostly tables and lists, and are left out
_MAX_STEPS = 3
_BATCH_SIZE = 16

Relations = Iterator[tuple[Entity, Entity, str]]


class Kind(StrEnum):
    ARCS = "arcs"  # from a head to its dependent, as in the paper
    PATHS = "paths"  # between noun phrases: the path's labels, and its last preposition
    TUPLES = "tuples"  # between noun phrases: the words of a tuple's relation


@dataclass(frozen=True)
class Labeller:
    kind: Kind = Kind.ARCS
    arc_labels: Collection[str] = ARC_LABELS
    arcs_a_sentence: int = ARCS_A_SENTENCE
    seed: int = 0

    def __call__(self, nlp: Language, texts: Iterable[str]) -> Iterator[Sentence]:
        """The sentences that have an instance. Texts are parsed only as far as they are read."""
        known = parser_labels(nlp)
        if self.kind == Kind.ARCS and (unknown := set(self.arc_labels) - known):
            raise ValueError(
                f"The parser has no label {min(unknown)}. Choose from {', '.join(sorted(known))}."
            )
        if self.kind == Kind.TUPLES and not nlp.has_pipe("cte_argument"):
            raise ValueError("The pipeline has no cte_argument, so it extracts no tuples.")
        unused = [] if self.kind == Kind.TUPLES else TUPLE_STAGES
        for doc in nlp.pipe(texts, batch_size=_BATCH_SIZE, disable=unused):
            yield from (found for found in map(self.label, doc.sents) if found.links)

    def label(self, span: Span) -> Sentence:
        tree, words = Tree(span), [token.text for token in span]
        if self.kind == Kind.ARCS:
            return self.sample(Sentence.build(words, (), self._arcs(tree)))
        phrases = {word: Entity(*place) for word, place in tree.noun_phrases().items()}
        relations = (_paths if self.kind == Kind.PATHS else _tuples)(tree, phrases)
        return Sentence.build(words, phrases.values(), relations)

    def sample(self, sentence: Sentence) -> Sentence:
        """Some of a sentence's arcs, so that the instances come from more sentences."""
        arcs = sentence.relations
        rng = random.Random(f"{self.seed} {sentence.text}")
        kept = rng.sample(arcs, min(len(arcs), self.arcs_a_sentence))
        return Sentence.build(sentence.words, (), kept, exhaustive=False)

    def _arcs(self, tree: Tree) -> Relations:
        for word, (head, label) in enumerate(zip(tree.heads, tree.labels, strict=True)):
            if label in self.arc_labels and head != word:
                yield Entity(head, head + 1), Entity(word, word + 1), label


def shuffled_sentences(texts: Iterable[str], seed: int = 0) -> list[str]:
    """Each distinct sentence of some texts, with its spacing normalised."""
    sentences = dict.fromkeys(
        " ".join(text[start:end].split())
        for text in texts
        for start, end in pairwise([0, *sentence_starts(text), len(text)])
    )
    kept = [sentence for sentence in sentences if 0 < len(sentence) <= MAX_CHARACTERS]
    return random.Random(seed).sample(kept, len(kept))


def draw_equally(
    domains: Sequence[Iterable[Sentence]], size: int
) -> Iterator[tuple[int, Sentence]]:
    """`size` instances, each sentence with its domain, always from the one that has given least.

    So any first part of the result has equal shares too, until a domain runs out.
    """
    streams = [iter(domain) for domain in domains]
    given = dict.fromkeys(range(len(streams)), 0)
    while given and size > 0:
        domain = min(given, key=given.__getitem__)
        if (sentence := next(streams[domain], None)) is None:
            del given[domain]
            continue
        if len(sentence.links) > size:
            sentence = replace(sentence, links=sentence.links[:size], exhaustive=False)
        given[domain] += len(sentence.links)
        size -= len(sentence.links)
        yield domain, sentence


def _paths(tree: Tree, phrases: dict[int, Entity]) -> Relations:
    for source, target in permutations(phrases, 2):
        path = tree.path(source, target)
        if len(path) <= _MAX_STEPS and not path[-1].is_up:
            steps = "".join(f"{'<' if step.is_up else '>'}{step.label}" for step in path)
            yield phrases[source], phrases[target], steps
            if len(path) < _MAX_STEPS and (preposition := tree.preposition(target)):
                yield phrases[source], phrases[target], f"by way of {preposition}"


def _tuples(tree: Tree, phrases: dict[int, Entity]) -> Relations:
    def phrase(field: Field | None) -> Entity | None:
        if not field or not field.spans:
            return None
        return phrases.get(field.spans[-1].root.i - tree.sentence.start)

    for item in get_tuples(tree.sentence):
        subject, verb = phrase(item.subject), item.relation.implied or item.anchor.text.lower()
        others = [(field, verb) for field in (item.object, *item.arguments)]
        others += [(field, "argument") for field in (item.object, *item.arguments)]
        others += [(field, str(field.kind)) for field in item.constraints]
        for field, label in others:
            if subject and (other := phrase(field)) and other != subject:
                yield subject, other, label
