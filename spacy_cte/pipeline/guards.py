"""Rules that keep a tuple from stating what the text does not, whatever the model predicts."""

from collections.abc import Iterator

from spacy.tokens import Doc, Token

from ..claims import CONDITIONAL, HYPOTHETICAL, NEGATING_MODALITIES
from ..drafts import OBJECT, RELATION, SUBJECT, Draft, Part
from ..lexicon import is_negative

_CLAUSE_NEGATORS = frozenset(["not", "n't", "n’t", "never"])
_CONDITION_MARKS = frozenset(["if", "unless"])


def apply_guards(doc: Doc, drafts: list[Draft]) -> None:
    """Correct the tuples of one sentence in place. Without a parse, fewer rules apply."""
    for draft in drafts:
        clause = _clause_head(doc[draft.anchor])
        _restore_negator(clause, draft)
        _restore_conditions(clause, draft)
        texts = (
            " ".join(doc[i].text for i in draft.tokens(x)) for x in (SUBJECT, RELATION, OBJECT)
        )
        draft.negated |= draft.modality in NEGATING_MODALITIES or is_negative(*texts)
    in_condition = {token for draft in drafts for token in draft.tokens(CONDITIONAL)}
    for draft in drafts:
        own = set(draft.tokens(CONDITIONAL))
        marks = {mark.i for mark in _enclosing_marks(doc[draft.anchor])}
        if draft.anchor in in_condition - own or marks - own:
            draft.mood = HYPOTHETICAL


def _clause_head(anchor: Token) -> Token:
    return anchor.head if anchor.dep_ in ("cop", "aux", "aux:pass") else anchor


def _marks(clause: Token) -> Iterator[Token]:
    return (child for child in clause.lefts if child.lower_ in _CONDITION_MARKS)


def _enclosing_marks(anchor: Token) -> Iterator[Token]:
    """The `if` or `unless` of each clause that the word lies in."""
    return (mark for clause in (anchor, *anchor.ancestors) for mark in _marks(clause))


def _restore_negator(clause: Token, draft: Draft) -> None:
    relation = next((part for part in draft.parts if part.label == RELATION), None)
    used = {token for part in draft.parts for token in part.tokens}
    for child in clause.children:
        is_lost = child.lower_ in _CLAUSE_NEGATORS and child.i not in used
        next_word = clause.doc[child.i + 1 : child.i + 2].text.lower()
        if relation and is_lost and next_word not in ("only", "just", "merely"):
            relation.tokens = sorted([*relation.tokens, child.i])


def _restore_conditions(clause: Token, draft: Draft) -> None:
    if draft.implied:
        return
    for child in clause.children:
        if child.dep_ == "advcl" and any(_marks(child)):
            used = {token for part in draft.parts for token in part.tokens}
            tokens = [token.i for token in child.subtree if not token.is_space]
            while clause.doc[tokens[-1]].is_punct and len(tokens) > 1:
                tokens.pop()
            tokens = tokens[clause.doc[tokens[0]].is_punct :]
            if tokens and used.isdisjoint(tokens):
                draft.parts.append(Part(CONDITIONAL, tokens))
