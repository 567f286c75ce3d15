"""The words that stage two reads together: a sentence, or a list item after its lead-ins."""

import re
from dataclasses import dataclass, field

from spacy.attrs import IS_SPACE
from spacy.tokens import Doc

from ..boundaries import BULLET, OPENERS
from ..lexicon import DETERMINERS, MODALS, PREPOSITIONS, opens_condition
from ..models.spans import sentence_words
from .lead_ins import find_lead_ins

MAX_LEAD_IN = 128  # the last words of the lead-ins that an item is read with
_AWAITS_VERB = re.compile(
    rf"\b(?:(?:{'|'.join(sorted(MODALS))}|do)(?: not| never)?|never|don['’]t) ?[:—–-]*$",
    re.IGNORECASE,
)


@dataclass(frozen=True, eq=False)
class Context:
    words: list[int]  # tokens, without whitespace
    start: int  # the first token of the sentence itself; earlier ones are of lead-ins
    lead_ins: tuple[tuple[int, int], ...] = ()  # the first and last token of each, outermost first
    listed: tuple[int, ...] = ()  # the first word of each inner member of a long list
    # Those members that are left out of `words`, by the word that follows them.
    hidden: dict[int, list[list[int]]] = field(default_factory=dict)

    @property
    def end(self) -> int:
        return self.words[-1]


def awaited_verb(doc: Doc, context: Context) -> int | None:
    """After `shall not:`, the item's first word. Alone, `Smoke indoors` may pass for a heading."""
    if not context.lead_ins:
        return None
    end = context.lead_ins[-1][1] + 1
    if not _AWAITS_VERB.search(doc[max(0, end - 4) : end].text):
        return None
    item = doc[context.start : context.end + 1]
    marker = BULLET.match(item.text)
    start = item.start_char + (marker.end() if marker else 0)
    word = next((token for token in item if token.idx >= start), None)
    if word is None or not word.is_alpha or opens_condition(word.text):
        return None
    is_other = word.lower_ in DETERMINERS | PREPOSITIONS or word.text.title() in OPENERS - {"Do"}
    return None if is_other or word.lower_.endswith("ly") else word.i


def find_contexts(doc: Doc) -> list[Context]:
    """A lead-in is read with each of its items, and alone only if it is too long for that."""
    sentences = sentence_words(doc)
    if len(sentences) < 2 or not doc.to_array(IS_SPACE).any():
        return [Context(words, words[0]) for words in sentences]

    def has_subject(number: int) -> bool:
        tokens = (doc[index] for index in sentences[number])
        return any(t.dep_.startswith("nsubj") and t.head.dep_ == "ROOT" for t in tokens)

    chains = find_lead_ins(doc.text, [doc[words[0]].idx for words in sentences], has_subject)
    covered = set[int]()
    contexts = {}
    for number, (words, chain) in enumerate(zip(sentences, chains, strict=True)):
        before = [word for lead_in in chain for word in sentences[lead_in][-MAX_LEAD_IN:]]
        shared = before[-MAX_LEAD_IN:]
        covered.update(lead_in for lead_in in chain if sentences[lead_in][0] >= shared[0])
        extents = tuple((sentences[i][0], sentences[i][-1]) for i in chain)
        contexts[number] = Context(shared + words, words[0], extents)
    return [context for number, context in contexts.items() if number not in covered]
