"""Between Docs and plain sentences."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

import numpy
from spacy.tokens import Doc, Span
from spacy.util import filter_spans
from spacy.vocab import Vocab

from ..models.spans import sentence_words
from .annotations import Relation, set_relations
from .sentences import Entity, Sentence


def to_sentences(
    doc: Doc, spans: Iterable[Span], links: Iterable[tuple[Span, Span, str]] = ()
) -> Iterator[tuple[Sentence, numpy.ndarray]]:
    """Each sentence without its whitespace, and the token of each of its words.

    An entity belongs to the sentence of its first word. Links between sentences are left out.
    """
    sentences = sentence_words(doc)
    place = {
        token: (number, word)
        for number, tokens in enumerate(sentences)
        for word, token in enumerate(tokens.tolist())
    }
    entities: dict[int, dict[tuple[int, int], Entity]] = defaultdict(dict)
    owners = {}
    for span in spans:
        if words := [place[token] for token in range(span.start, span.end) if token in place]:
            number, first = words[0]
            end = 1 + max(word for owner, word in words if owner == number)
            entities[number][span.start, span.end] = Entity(first, end, span.label_)
            owners[span.start, span.end] = number
    relations = defaultdict(list)
    for head, tail, label in links:
        ends = (head.start, head.end), (tail.start, tail.end)
        if (number := owners.get(ends[0], -1)) == owners.get(ends[1]):
            relations[number].append((entities[number][ends[0]], entities[number][ends[1]], label))
    for number, tokens in enumerate(sentences):
        texts = (doc[token].text for token in tokens.tolist())
        yield Sentence.build(texts, entities[number].values(), relations[number]), tokens


def to_doc(vocab: Vocab, sentence: Sentence) -> Doc:
    """A Doc of one sentence, with its relations. Of nested entities, `doc.ents` has the longest."""
    starts = [index == 0 for index in range(len(sentence.words))]
    doc = Doc(vocab, list(sentence.words), sent_starts=list(starts))
    spans = [Span(doc, start, end, kind or "ENTITY") for start, end, kind in sentence.entities]
    doc.set_ents(filter_spans(spans))
    set_relations(doc, (Relation(spans[h], spans[t], label) for h, t, label in sentence.links))
    return doc
