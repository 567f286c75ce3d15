"""The words that stage two reads together: a sentence, or a list item after its lead-ins."""

from dataclasses import dataclass

import numpy
from spacy.attrs import IS_SPACE
from spacy.tokens import Doc

from ..models.spans import sentence_words
from .lead_ins import find_lead_ins

MAX_LEAD_IN = 128  # the last words of the lead-ins that an item is read with


@dataclass(frozen=True, eq=False)
class Context:
    words: numpy.ndarray  # tokens, without whitespace
    start: int  # the first token of the sentence itself; earlier ones are of lead-ins
    lead_ins: tuple[tuple[int, int], ...] = ()  # the first and last token of each, outermost first

    @property
    def end(self) -> int:
        return int(self.words[-1])


def find_contexts(doc: Doc) -> list[Context]:
    """A lead-in is read with each of its items, and alone only if it is too long for that."""
    sentences = sentence_words(doc)
    if len(sentences) < 2 or not doc.to_array(IS_SPACE).any():
        return [Context(words, int(words[0])) for words in sentences]

    def has_subject(number: int) -> bool:
        tokens = (doc[index] for index in sentences[number].tolist())
        return any(t.dep_.startswith("nsubj") and t.head.dep_ == "ROOT" for t in tokens)

    chains = find_lead_ins(doc.text, [doc[int(words[0])].idx for words in sentences], has_subject)
    covered = set[int]()
    contexts = {}
    for number, (words, chain) in enumerate(zip(sentences, chains, strict=True)):
        before = [sentences[lead_in][-MAX_LEAD_IN:] for lead_in in chain]
        shared = numpy.concatenate([words[:0], *before])[-MAX_LEAD_IN:]
        covered.update(lead_in for lead_in in chain if sentences[lead_in][0] >= shared[0])
        extents = tuple((int(sentences[i][0]), int(sentences[i][-1])) for i in chain)
        contexts[number] = Context(numpy.concatenate([shared, words]), int(words[0]), extents)
    return [context for number, context in contexts.items() if number not in covered]
