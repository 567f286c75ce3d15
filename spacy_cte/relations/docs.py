"""Between Docs and plain sentences."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Iterator

from spacy.attrs import ORTH
from spacy.tokens import Doc, Span
from spacy.util import filter_spans
from spacy.vocab import Vocab

from ..models.spans import sentence_words
from .annotations import Relation, get_relations, set_relations
from .sentences import Entity, Sentence

_PARTIAL_KEY = "cte_relations_partial"  # of a reference that says nothing about unlisted pairs


def to_sentences(
    doc: Doc, spans: Iterable[Span], links: Iterable[tuple[Span, Span, str]] = ()
) -> Iterator[tuple[Sentence, list[int]]]:
    """Each sentence without its whitespace, and the token of each of its words.

    An entity belongs to the sentence of its first word. Links between sentences are left out.
    """
    sentences = sentence_words(doc)
    last_tokens = [tokens[-1] for tokens in sentences]
    entities: dict[int, dict[tuple[int, int], Entity]] = defaultdict(dict)
    owners = {}
    for span in spans:
        number = bisect_left(last_tokens, span.start)
        tokens = sentences[number] if number < len(sentences) else []
        first, end = bisect_left(tokens, span.start), bisect_left(tokens, span.end)
        if first < end:
            entities[number][span.start, span.end] = Entity(first, end, span.label_)
            owners[span.start, span.end] = number
    relations = defaultdict(list)
    for head, tail, label in links:
        ends = (head.start, head.end), (tail.start, tail.end)
        if (number := owners.get(ends[0], -1)) == owners.get(ends[1]):
            relations[number].append((entities[number][ends[0]], entities[number][ends[1]], label))
    texts: list[str] = [doc.vocab.strings[key] for key in doc.to_array(ORTH).tolist()]
    for number, tokens in enumerate(sentences):
        words, own = map(texts.__getitem__, tokens), entities[number].values()
        yield Sentence.build(words, own, relations[number], is_exhaustive(doc)), tokens


def gold_relations(reference: Doc, extension: str) -> list[Relation]:
    """Our readers use the default name, whatever name the component writes to."""
    return get_relations(reference, extension) or get_relations(reference)


def is_exhaustive(reference: Doc) -> bool:
    return _PARTIAL_KEY not in reference.user_data


def plain_doc(vocab: Vocab, sentence: Sentence) -> Doc:
    """The words, as one sentence."""
    starts = [index == 0 for index in range(len(sentence.words))]
    return Doc(vocab, list(sentence.words), sent_starts=list(starts))


def to_doc(vocab: Vocab, sentence: Sentence) -> Doc:
    """A Doc of one sentence, with its relations. Of nested entities, `doc.ents` has the longest."""
    doc = plain_doc(vocab, sentence)
    spans = [Span(doc, start, end, kind or "ENTITY") for start, end, kind in sentence.entities]
    doc.set_ents(filter_spans(spans))
    set_relations(doc, (Relation(spans[h], spans[t], label) for h, t, label in sentence.links))
    if not sentence.exhaustive:
        doc.user_data[_PARTIAL_KEY] = True
    return doc
