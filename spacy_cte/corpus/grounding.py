"""Find the words of a claim in its sentence."""

import re
import unicodedata
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Sequence

from spacy.tokens import Doc, Span

from ..claims import GAP, SPATIAL, Claim
from ..drafts import ARGUMENT, ATTRIBUTION, OBJECT, RELATION, SUBJECT, Draft, Part
from ..lexicon import AUXILIARIES, DETERMINERS, NEGATORS, PREPOSITIONS, RELATION_ADVERBS

# Every place of a field is weighed against every place of the relation.
MAX_PLACES = 100  # of one piece of a field, in a sentence
MAX_FIELDS = 50  # of a tuple

_WORD = re.compile(r"\w[\w\u0300-\u036f]*|[^\w\s]")  # with any combining accents
_STRAIGHT_QUOTES = str.maketrans("‘’“”", "''\"\"")
_IMPLIED = re.compile(r"\[(\w+)\] ?")
_IMPLIED_FORMS = {"is": "is", "are": "is", "be": "is", "was": "was", "were": "was"} | dict.fromkeys(
    ("has", "have", "had"), "has"
)
_FUNCTION_WORDS = AUXILIARIES | NEGATORS | RELATION_ADVERBS | PREPOSITIONS | DETERMINERS
_VERBS_IN_LY = frozenset("apply comply fly imply multiply rally rely reply supply".split())
_MAX_MISSING = 0.3  # share of a field's words
_WRONG_SIDE_COST = 6  # in words: subjects tend to precede their relation, objects to follow

Piece = list[str]


class UngroundedError(ValueError):
    """The claim has no place in the sentence. `reason` is the same for errors of one kind."""

    def __init__(self, reason: str, text: str = "") -> None:
        super().__init__(f"{reason}: {text[:200]!r}" if text else reason)
        self.reason = reason


class Grounder:
    """Places claims in one sentence.

    With `verbatim`, every piece of a field must stand in the text as written, and implied
    words are bracketed. Without it, fields may reorder the text or add a few words to it.
    """

    def __init__(self, sentence: Span, *, verbatim: bool) -> None:
        self.sentence, self.verbatim = sentence, verbatim
        self.matches = list(_WORD.finditer(sentence.text))
        self.words = _lower_words(sentence.text)
        self._places: dict[str, list[int]] = {}
        for place, word in enumerate(self.words):
            self._places.setdefault(word, []).append(place)

    def ground(self, claim: Claim) -> Draft:
        implied, relation = self._strip_implied(claim.relation)
        if not implied and not relation:
            raise UngroundedError("no relation")
        if not claim.subject and not self.verbatim:
            raise UngroundedError("no subject")
        # Of loose fields that overlap the earlier wins: a date is never the object; a place may be.
        fields = [(SUBJECT, claim.subject), (RELATION, relation)]
        fields += [field for field in claim.constraints if field[0] != SPATIAL]
        fields += [(OBJECT, claim.object), *(f for f in claim.constraints if f[0] == SPATIAL)]
        fields += [(ARGUMENT, text) for text in claim.arguments]
        fields += [(ATTRIBUTION, claim.attribution)]
        cut = [(label, pieces) for label, text in fields if (pieces := self._cut(label, text))]
        if len(cut) > MAX_FIELDS:
            raise UngroundedError(f"a tuple has more than {MAX_FIELDS} fields")
        placed = self._place(cut)
        if implied and not self.verbatim:
            implied = self._ground_auxiliary(implied, placed)
        parts = self._to_parts(placed)
        draft = Draft(0, parts, implied, claim.negated, claim.modality, claim.mood)
        if not implied and not draft.tokens(RELATION):
            raise UngroundedError("relation overlaps the subject", claim.relation)
        draft.anchor = find_anchor(self.sentence.doc, draft)
        return draft

    def _strip_implied(self, relation: str) -> tuple[str | None, str]:
        if self.verbatim:
            match = _IMPLIED.match(relation)
            if not match:
                return None, relation
            if match[1].lower() not in _IMPLIED_FORMS:
                raise UngroundedError("an implied word is [is], [was] or [has]", relation)
            return _IMPLIED_FORMS[match[1].lower()], relation[match.end() :]
        first, _, rest = relation.strip().partition(" ")
        return (first.lower(), rest) if first.lower() in _IMPLIED_FORMS else (None, relation)

    def _starts(self, piece: Piece) -> list[int]:
        places = self._places.get(piece[0], ())
        starts = [start for start in places if self.words[start : start + len(piece)] == piece]
        if len(starts) > MAX_PLACES:
            reason = f"a field has more than {MAX_PLACES} places in the sentence"
            raise UngroundedError(reason, " ".join(piece))
        return starts

    def _cut(self, label: str, text: str) -> list[Piece]:
        """The pieces of a field, each of which occurs in the sentence."""
        if self.verbatim:
            pieces = [words for piece in text.split(GAP) if (words := _lower_words(piece))]
            if not all(map(self._starts, pieces)):
                raise UngroundedError(f"{label} is not in the sentence", text)
            return pieces
        words, pieces, missing = _lower_words(text), [], []
        for word in words:
            if pieces and self._starts([*pieces[-1], word]):
                pieces[-1].append(word)
            elif word in self._places:
                pieces.append([word])
            elif word.isalnum() and word not in _FUNCTION_WORDS:
                missing.append(word)
        if len(missing) > _MAX_MISSING * len(words):
            raise UngroundedError(f"{label} is not in the sentence", text)
        # A lone article that the labeller added would match anywhere.
        if len(pieces) > 1 and pieces[0][0] in DETERMINERS and len(pieces[0]) == 1:
            del pieces[0]
        return pieces

    def _candidates(self, pieces: list[Piece]) -> list[set[int]]:
        """For each place of the longest piece, the other pieces as near to it as they come."""
        pivot = max(range(len(pieces)), key=lambda i: (len("".join(pieces[i])), i))
        starts, found = list(map(self._starts, pieces)), []
        for start in starts[pivot]:
            first, end = start, start + len(pieces[pivot])
            words = set(range(first, end))
            for i in [*reversed(range(pivot)), *range(pivot + 1, len(pieces))]:
                # The nearest place on the piece's own side, else the nearest on the wrong side.
                if i < pivot:
                    index = max(bisect_right(starts[i], first - len(pieces[i])) - 1, 0)
                else:
                    index = min(bisect_left(starts[i], end), len(starts[i]) - 1)
                near = range(starts[i][index], starts[i][index] + len(pieces[i]))
                first, end = min(first, near.start), max(end, near.stop)
                words.update(near)
            found.append(words)
        return found

    def _place(self, fields: Sequence[tuple[str, list[Piece]]]) -> list[tuple[str, set[int]]]:
        """The most compact placement of all fields, with the fewest shared words."""
        labels = [label for label, _ in fields]
        head = next((labels.index(x) for x in (RELATION, OBJECT) if x in labels), None)
        if head is None:
            raise UngroundedError("relation is not in the sentence")
        options = [self._candidates(pieces) for _, pieces in fields]
        others = sorted(set(range(len(fields))) - {head}, key=lambda i: (-len(options[i][0]), i))
        placements = []
        for centre in options[head]:
            chosen, taken, total = {head: centre}, set(centre), 0
            for i in others:
                costs = [_cost(labels[i], words, centre, taken) for words in options[i]]
                chosen[i] = options[i][costs.index(min(costs))]
                taken |= chosen[i]
                total += min(costs)
            placements.append((total + max(centre) - min(centre), chosen))
        best = min(placements, key=lambda placement: placement[0])[1]
        return [(label, best[i]) for i, label in enumerate(labels)]

    def _ground_auxiliary(self, word: str, placed: list[tuple[str, set[int]]]) -> str | None:
        """Add an opening `is` or `has` to the relation if the clause has it; else it is implied."""
        fields = dict(placed)
        subject = fields.get(SUBJECT, {0})
        end = min(fields.get(RELATION) or fields[OBJECT])
        between = range(end - 1, min(*subject, end - 2), -1)
        found = next((i for i in between if i >= 0 and self.words[i] == word), None)
        if found is None:
            return _IMPLIED_FORMS[word]
        placed.insert(0, (RELATION, {found} | fields.get(RELATION, set())))
        return None

    def _to_parts(self, placed: list[tuple[str, set[int]]]) -> list[Part]:
        doc, origin = self.sentence.doc, self.sentence.start_char
        parts, taken = [], set[int]()
        for label, words in placed:
            places = (self.matches[word].span() for word in words)
            tokens = set(tokens_at(doc, ((origin + a, origin + b) for a, b in places)))
            if self.verbatim and (shared := tokens & taken):
                raise UngroundedError(
                    f"{label} shares a word with another field", doc[min(shared)].text
                )
            if own := tokens - taken:
                parts.append(Part(label, sorted(own)))
            taken |= tokens
        return parts


def tokens_at(doc: Doc, offsets: Iterable[Sequence[int]]) -> list[int]:
    """The words that some ranges of characters touch, in order."""
    spans = (doc.char_span(start, end, alignment_mode="expand") for start, end in offsets)
    return sorted({token.i for span in spans for token in span or () if not token.is_space})


def find_anchor(doc: Doc, draft: Draft) -> int:
    """The relation's first content word, else its verb; for `[is]`, the object's first word."""
    relation = draft.tokens(RELATION)
    words = {i: doc[i].lower_.replace("’", "'") for i in relation}
    content = [i for i in relation if words[i] not in _FUNCTION_WORDS and words[i][0].isalnum()]
    verbs = [i for i in content if not words[i].endswith("ly") or words[i] in _VERBS_IN_LY]
    auxiliaries = [i for i in reversed(relation) if words[i] in AUXILIARIES]
    candidates = verbs or auxiliaries or relation or draft.tokens(OBJECT)
    if not candidates:
        raise UngroundedError("an implied relation has no object")
    return candidates[0]


def _lower_words(text: str) -> list[str]:
    """The same for a pasted sentence and a typed field, whatever their quotes and accents."""
    words = _WORD.findall(text.translate(_STRAIGHT_QUOTES))
    return [unicodedata.normalize("NFC", word.lower()) for word in words]


def _cost(label: str, words: set[int], centre: set[int], taken: set[int]) -> int:
    is_after = min(words) > min(centre)
    wrong_side = label == (SUBJECT if is_after else OBJECT)
    distance = max(min(words) - max(centre), min(centre) - max(words), 0)
    spread = max(words) - min(words)
    return 1000 * len(words & taken) + distance + spread + _WRONG_SIDE_COST * wrong_side
