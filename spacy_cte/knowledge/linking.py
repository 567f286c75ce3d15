"""Choosing among namesakes, or declining."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from math import exp, log
from typing import NamedTuple

from spacy.tokens import Doc

from .mentions import Mention, Text, find_mentions, is_spelled_alike
from .names import name_key, short_names
from .store import Node, Store, unpack_vectors
from .table import load_table

_CONTEXT_WORDS = 20  # on each side of a mention
_CONTEXT_MENTIONS = 6  # likewise
_MAX_POPULARITY = 1000


@dataclass(frozen=True)
class Weights:
    """Terms of a candidate's log-odds against "none of these"."""

    bias: float = -2.0
    popularity: float = 0.7  # times its logarithm
    context: float = 4.0  # times the cosine between the entity and the words around the mention
    neighbour: float = 2.5  # an edge joins the entity to that of a nearby mention
    several_words: float = 2.5
    alias: float = -1.0
    surname: float = -3.0
    given_name: float = -4.0
    other_case: float = -2.5
    ordinary: float = -2.0  # only words that are usually written in lower case
    ordinary_opener: float = -5.0  # and their capital is that of the sentence
    fragment: float = -5.0  # the capitalised words go on beside the mention
    long_fragment: float = -2.0  # the same for a mention of several words


class Link(NamedTuple):
    start: int  # in tokens
    end: int
    entity: Node
    probability: float


def link_entities(
    doc: Doc,
    store: Store,
    *,
    weights: Weights = Weights(),  # noqa: B008 (frozen)
    max_words: int = 5,
    names_only: bool = True,
) -> list[Link]:
    """The likeliest entity for each mention, however unlikely, in text order."""
    text = Text(doc)
    mentions = find_mentions(text, store, max_words=max_words, names_only=names_only)
    scores = list(_local_scores(text, mentions, weights))
    support = _support(mentions, list(map(_probabilities, scores)))
    links = {}
    for mention, local, shares in zip(mentions, scores, support, strict=True):
        totals = [s + weights.neighbour * share for s, share in zip(local, shares, strict=True)]
        probabilities = _probabilities(totals)
        best = probabilities.index(max(probabilities))
        entity = mention.matches[best].node
        links[mention.start] = Link(mention.start, mention.end, entity, probabilities[best])
    return [
        link._replace(start=text.tokens[link.start].i, end=text.tokens[link.end - 1].i + 1)
        for link in _follow_full_names(text, links)
    ]


def _probabilities(scores: list[float]) -> list[float]:
    odds = list(map(exp, scores))
    total = 1 + sum(odds)
    return [value / total for value in odds]


def _local_scores(text: Text, mentions: list[Mention], weights: Weights) -> Iterator[list[float]]:
    if not mentions:
        return
    keys = [word.key for word in text.words]
    contexts = load_table().embed(
        [
            " ".join(
                keys[max(0, start - _CONTEXT_WORDS) : start] + keys[end : end + _CONTEXT_WORDS]
            )
            for start, end, *_ in mentions
        ]
    )
    by_kind = (0, weights.alias, weights.surname, weights.given_name)
    for mention, context in zip(mentions, contexts, strict=True):
        shared = _mention_score(text, mention, weights)
        cosines = unpack_vectors([match.node.vector for match in mention.matches]) @ context
        yield [
            shared
            + by_kind[kind]
            + weights.popularity * log(1 + min(node.popularity, _MAX_POPULARITY))
            + weights.context * cosine
            + weights.other_case * (not is_spelled_alike(mention.text, name))
            for (node, name, kind), cosine in zip(mention.matches, cosines.tolist(), strict=True)
        ]


def _mention_score(text: Text, mention: Mention, weights: Weights) -> float:
    words = text.words[mention.start : mention.end]
    content = [word for word in words if not word.is_function]
    score = weights.bias + weights.several_words * (len(content) > 1)
    if all(word.is_ordinary for word in content) and not mention.text.isupper():
        score += weights.ordinary
        if len(words) == 1 and text.opens_sentence(mention.start):
            score += weights.ordinary_opener
    if any(text.continues(mention.start, mention.end)):
        score += weights.long_fragment if len(content) > 1 else weights.fragment
    return score


def _support(mentions: list[Mention], beliefs: list[list[float]]) -> Iterator[list[float]]:
    """For each candidate, the belief that a nearby mention means one of its neighbours."""
    likely = [
        [(match.node, p) for match, p in zip(mention.matches, belief, strict=True) if p > 0.03]
        for mention, belief in zip(mentions, beliefs, strict=True)
    ]
    for i, mention in enumerate(mentions):
        window = range(max(0, i - _CONTEXT_MENTIONS), min(len(mentions), i + _CONTEXT_MENTIONS + 1))
        others = [pair for j in window if mentions[j].key != mention.key for pair in likely[j]]
        yield [_belief_in_neighbours(match.node, others) for match in mention.matches]


def _belief_in_neighbours(node: Node, others: Sequence[tuple[Node, float]]) -> float:
    joined = (
        p for other, p in others if other.key in node.neighbours or node.key in other.neighbours
    )
    return max(joined, default=0.0)


def _follow_full_names(text: Text, links: dict[int, Link]) -> Iterator[Link]:
    """After "Ada Norvex", "Norvex" alone means that person, whether or not the base knows her."""
    people: dict[str, Link | None] = {}
    end = 0
    for i, word in enumerate(text.words):
        link = links.get(i)
        if i < end or not (link or word.is_name_part):
            continue
        end = link.end if link else i + 1
        goes_left, goes_right = text.continues(i, end)
        if link and end - i > 1:
            if link.entity.is_person:
                names = short_names(text.between(i, end))
                people.update((name_key(name), link) for name, _ in names)
        elif goes_left and not goes_right and text.is_name_word(i - 1):
            # A known place or firm keeps its meaning after "Air France" or "Visit London".
            is_known = link and not link.entity.is_person and link.entity.popularity > 100
            if not is_known and not text.words[i - 1].is_ordinary:
                people.setdefault(word.key, None)
        elif word.key in people and not goes_left and not goes_right and text.is_name_word(i):
            person = people[word.key]
            link = person and person._replace(start=i, end=end)
        if link:
            yield link
