"""Choosing among namesakes, or declining."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from math import exp, log
from typing import NamedTuple

from spacy.tokens import Doc

from .demonyms import PLACE_OF
from .mentions import Mention, Text, find_mentions, is_spelled_alike
from .names import MAX_WORDS, name_key, short_names
from .store import Node, Store
from .table import load_table

_CONTEXT_WORDS = 20  # on each side of a mention
_CONTEXT_MENTIONS = 6  # likewise
_HUB_POPULARITY = 300  # a tie to an entity this well connected counts half
_WORK = re.compile(r"\b(?:film|series|sitcom|album|song|novel|video game)\b(?= by| directed|$)")
_PLACE = re.compile(r"\b(?:city|town|county|capital|area|suburb|state|country) (?:in|of|and|seat) ")
_LANGUAGE = re.compile(r"(?<!programming )\blanguage\b(?! film)")
_WORDS_ABOUT_SPORT = frozenset(
    """beat match matches scored goal goals cup innings wickets striker midfielder goalkeeper
    defender playoffs semifinal halftime""".split()
)
_WORDS_ABOUT_WORKS = frozenset(
    """film films movie series sitcom show episode season television tv album song single novel
    book game directed starred starring stars role played actor actress sequel watched""".split()
)


@dataclass(frozen=True)
class Weights:
    """Terms of a candidate's log-odds against "none of these"."""

    bias: float = -2.6
    popularity: float = 0.8  # times its logarithm
    prior: float = 0.5  # times the logarithm of its prior over that of the likeliest namesake
    context: float = 3.5  # times the cosine between the entity and the words around the mention
    related: float = 4.0  # the entity is related to that of a nearby mention
    several_words: float = 2.8
    alias: float = -0.5
    surname: float = -1.8
    given_name: float = -5.0
    other_case: float = -2.5
    two_letters: float = -1.5
    misfit: float = -3.0  # a film where none is spoken of; a town where its team is meant
    ordinary: float = -3.0  # only words that are usually written in lower case
    ordinary_opener: float = -5.0  # and their capital is that of the sentence
    fragment: float = -9.0  # the capitalised words go on beside the mention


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
    max_words: int = MAX_WORDS,
    names_only: bool = True,
) -> list[Link]:
    """The likeliest entity for each mention, however unlikely, in text order."""
    text = Text(doc)
    mentions = find_mentions(text, store, max_words=max_words, names_only=names_only)
    if not mentions:
        return []
    scores = list(_local_scores(text, mentions, weights))
    support = _support(mentions, list(map(_probabilities, scores)))
    links = {}
    for mention, local, shares in zip(mentions, scores, support, strict=True):
        totals = [s + weights.related * share for s, share in zip(local, shares, strict=True)]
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
    keys = [word.key for word in text.words]
    by_kind = (0, weights.alias, weights.surname, weights.given_name)
    for mention in mentions:
        start, end, matches = mention.start, mention.end, mention.matches
        context = keys[max(0, start - _CONTEXT_WORDS) : start] + keys[end : end + _CONTEXT_WORDS]
        cosines = load_table().cosines(context, [match.node.vector for match in matches])
        shared = _mention_score(text, mention, weights)
        goes_left, goes_right = text.continues(start, end)
        is_fragment = goes_right or text.abbreviates(start)
        # Kinds of entity that this place in the text speaks against.
        misfits = {
            _WORK: _WORDS_ABOUT_WORKS.isdisjoint(context),
            _PLACE: not _WORDS_ABOUT_SPORT.isdisjoint(context)
            and not text.follows_preposition(start)
            and mention.key not in PLACE_OF,
            _LANGUAGE: text.is_adjective(end),
        }
        unlikely = [pattern for pattern, is_misfit in misfits.items() if is_misfit]
        yield [
            shared
            + by_kind[match.kind]
            + weights.popularity * log(1 + match.node.popularity)
            + weights.prior * log(match.weight / matches[0].weight)
            + weights.context * cosine
            + weights.other_case * (not is_spelled_alike(mention.text, match.name))
            + weights.misfit * any(kind.search(match.node.description) for kind in unlikely)
            # A person's full name may follow any capitalised title: "Goalkeeper Ada Norvex".
            + weights.fragment
            * (is_fragment or (goes_left and not (match.node.is_person and end - start > 1)))
            for match, cosine in zip(matches, cosines, strict=True)
        ]


def _mention_score(text: Text, mention: Mention, weights: Weights) -> float:
    words = text.words[mention.start : mention.end]
    content = [word for word in words if not word.is_function]
    score = weights.bias + weights.several_words * (len(content) > 1)
    score += weights.two_letters * (len(mention.key) == 2)
    if all(word.is_ordinary for word in content) and not mention.text.isupper():
        score += weights.ordinary
        if len(words) == 1 and text.opens_sentence(mention.start):
            score += weights.ordinary_opener
    return score


def _support(mentions: list[Mention], beliefs: list[list[float]]) -> Iterator[list[float]]:
    """For each candidate, the belief that a nearby mention means a related entity."""
    likely = [
        [(match.node, p) for match, p in zip(mention.matches, belief, strict=True) if p > 0.03]
        for mention, belief in zip(mentions, beliefs, strict=True)
    ]
    for i, mention in enumerate(mentions):
        window = range(max(0, i - _CONTEXT_MENTIONS), min(len(mentions), i + _CONTEXT_MENTIONS + 1))
        others = [pair for j in window if mentions[j].key != mention.key for pair in likely[j]]
        yield [_strongest_tie(match.node, others) for match in mention.matches]


def _strongest_tie(node: Node, others: Sequence[tuple[Node, float]]) -> float:
    """Related entities share an edge, or one's description names the other ("city in Ohio")."""
    ties = (
        belief**0.5 / (1 + other.popularity / _HUB_POPULARITY)
        for other, belief in others
        if node.has_neighbour(other)
        or other.has_neighbour(node)
        or (other.key != node.key and other.label in node.description)
    )
    return max(ties, default=0.0)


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
            # A known place or firm keeps its meaning after "Norvex France".
            is_known = (
                link and not link.entity.is_person and link.entity.popularity > _HUB_POPULARITY
            )
            if not is_known and not text.words[i - 1].is_ordinary:
                people.setdefault(word.key, None)
        elif word.key in people and not goes_left and not goes_right and text.is_name_word(i):
            person = people[word.key]
            link = person and person._replace(start=i, end=end)
        if link:
            yield link
