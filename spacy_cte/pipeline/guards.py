"""Rules that keep a tuple from stating what the text does not, whatever the model predicts."""

from collections import defaultdict
from collections.abc import Iterator

from spacy.tokens import Doc, Token

from ..claims import CONDITIONAL, HYPOTHETICAL, NEGATING_MODALITIES, STATEMENT
from ..drafts import ATTRIBUTION, OBJECT, RELATION, SUBJECT, Draft, Part
from ..lexicon import FOCUS_ADVERBS, UNASSERTING, is_negative, is_reporting_verb
from .edges import trim

_CLAUSE_NEGATORS = frozenset(["not", "n't", "n’t", "never"])
_LIFTING = _CLAUSE_NEGATORS | {"no", "little", "nobody"}
_CONDITION_MARKS = frozenset(["if", "unless"])


def apply_guards(doc: Doc, drafts: list[Draft]) -> None:
    """Correct the tuples of one sentence in place. Without a parse, fewer rules apply."""
    for draft in drafts:
        # On an unparsed Doc, spaCy's `children` can read outside the tokens and crash.
        if doc[draft.anchor].has_dep():
            clause = _clause_head(doc[draft.anchor], draft)
            _restore_negator(clause, draft)
            _restore_conditions(clause, draft)
        draft.negated = reads_as_negative(doc, draft, guess=draft.negated)
    _restore_attributions(doc, drafts)
    in_condition = {token for draft in drafts for token in draft.tokens(CONDITIONAL)}
    for draft in drafts:
        own = set(draft.tokens(CONDITIONAL))
        marks = {mark.i for mark in _enclosing_marks(doc[draft.anchor])}
        is_condition = (draft.anchor in in_condition and draft.anchor not in own) or marks - own
        is_statement = draft.mood == STATEMENT and not draft.implied
        if is_condition or (is_statement and _is_unasserted(doc[draft.anchor])):
            draft.mood = HYPOTHETICAL


def reads_as_negative(doc: Doc, draft: Draft, guess: bool = False) -> bool:
    """By the words where they are sure, and otherwise by the `guess`."""
    texts = (" ".join(doc[i].text for i in draft.tokens(x)) for x in (SUBJECT, RELATION, OBJECT))
    subject, relation, object = texts
    if draft.modality in NEGATING_MODALITIES or is_negative(subject, relation, ""):
        return True
    if is_negative("", "", object):  # "said nobody was hurt" does not negate the saying
        return not _opens_with_subject(doc, draft.tokens(OBJECT))
    return guess


def _opens_with_subject(doc: Doc, tokens: list[int]) -> bool:
    first = doc[tokens[0]]
    path = (first, *first.ancestors) if first.has_dep() else ()
    return any(word.dep_.startswith("nsubj") and word.head.i in tokens for word in path)


def _clause_head(anchor: Token, draft: Draft) -> Token:
    if draft.implied and (tokens := draft.tokens(OBJECT)) and anchor.i == tokens[0]:
        return anchor.doc[tokens[0] : tokens[-1] + 1].root
    return anchor.head if anchor.dep_ in ("cop", "aux", "aux:pass") else anchor


def _marks(clause: Token) -> Iterator[Token]:
    return (child for child in clause.lefts if child.lower_ in _CONDITION_MARKS)


def _enclosing_marks(anchor: Token) -> Iterator[Token]:
    """The `if` or `unless` of each clause that the word lies in."""
    clauses = (anchor, *anchor.ancestors) if anchor.has_dep() else ()
    return (mark for clause in clauses for mark in _marks(clause))


def _is_unasserted(anchor: Token) -> bool:
    """Inside `unlikely that` or `a plea that`. `No doubt that` and `did not deny that` assert."""
    for clause in (anchor, *anchor.ancestors) if anchor.has_dep() else ():
        if clause.dep_ in ("ccomp", "csubj", "acl") and clause.head.lower_ in UNASSERTING:
            is_lifted = any(word.lower_ in _LIFTING for word in clause.head.lefts)
            return not is_lifted and any(word.lower_ == "that" for word in clause.lefts)
    return False


def _restore_negator(clause: Token, draft: Draft) -> None:
    for child in (word for word in clause.children if word.lower_ in _CLAUSE_NEGATORS):
        # After a copula, the negator is easily taken for a part of the object.
        if child.i in draft.all_tokens() and child.i not in draft.tokens(OBJECT)[:-1]:
            continue
        if clause.doc[child.i + 1 : child.i + 2].text.lower() not in FOCUS_ADVERBS:
            others = (part for part in draft.parts if part.label != RELATION)
            draft.parts = [
                Part(RELATION, sorted([*draft.tokens(RELATION), child.i])),
                *(Part(part.label, [i for i in part.tokens if i != child.i]) for part in others),
            ]


def _restore_attributions(doc: Doc, drafts: list[Draft]) -> None:
    """A clause that is the object of `said` or `believes` is that subject's claim."""
    reports = [d for d in drafts if is_reporting_verb(doc[d.anchor].text) and d.tokens(SUBJECT)]
    clauses = sorted(((set(d.tokens(OBJECT)), d) for d in reports), key=lambda pair: len(pair[0]))
    around = defaultdict(list)  # by token, the innermost first
    for clause, report in clauses:
        for token in clause:
            around[token].append((clause, report))
    for draft in drafts:
        if draft.implied or draft.tokens(ATTRIBUTION):
            continue
        for clause, report in around[draft.anchor]:
            is_inside = clause.issuperset(draft.tokens(SUBJECT))
            if is_inside and _is_main_clause(doc[draft.anchor], clause):
                draft.parts.append(Part(ATTRIBUTION, report.tokens(SUBJECT)))
                break


def _is_main_clause(anchor: Token, clause: set[int]) -> bool:
    """Not a relative clause within it, as in `added a fee that nobody pays`."""
    path = (token for token in (anchor, *anchor.ancestors) if token.i in clause)
    return not any(token.dep_.startswith("acl") for token in path)


def _restore_conditions(clause: Token, draft: Draft) -> None:
    for child in () if draft.implied else clause.children:
        if child.dep_ == "advcl" and any(_marks(child)):
            tokens = trim(clause.doc, [token.i for token in child.subtree if not token.is_space])
            is_manner = tokens and clause.doc[tokens[0]].lower_ == "as"  # "as if"
            if tokens and not is_manner and draft.all_tokens().isdisjoint(tokens):
                draft.parts.append(Part(CONDITIONAL, tokens))
