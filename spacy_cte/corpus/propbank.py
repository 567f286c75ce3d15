"""PropBank's roles on EWT as tuples: gold spans for times, places and `if` clauses."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from spacy.tokens import Span

from ..claims import CONDITIONAL, SPATIAL, TEMPORAL
from ..drafts import ARGUMENT, OBJECT, RELATION, SUBJECT, Draft, Part
from ..lexicon import RELATION_ADVERBS, opens_condition
from .grounding import find_anchor

Table = list[list[str]]  # one row a word: tag, parse, lemma, roleset, then a column a predicate

_AUXILIARY_ROLESETS = ("be.03", "have.01", "do.01", "get.03", "have.02")
_IN_RELATION = ("V", "C-V", "ARGM-MOD", "ARGM-NEG")
_KINDS = {"ARGM-TMP": TEMPORAL, "ARGM-LOC": SPATIAL}


def read_role_tables(folder: Path) -> dict[str, Table]:
    """The role table of each sentence, by its UD `sent_id`."""
    tables = {}
    for path in sorted(folder.glob("*/00/*.xml.gold_skel")):
        document = f"{path.parts[-3]}-{path.name.removesuffix('.xml.gold_skel')}"
        for block in path.read_text(encoding="utf-8").strip().split("\n\n"):
            rows = [line.split() for line in block.strip().split("\n")]
            tables[f"{document}-{int(rows[0][1]) + 1:04}"] = [row[4:] for row in rows]
    return tables


def roles_to_drafts(sentence: Span, table: Table, dropped: Counter[str]) -> Iterator[Draft]:
    words = [token.i for token in sentence if not token.is_space]
    predicates = [index for index, row in enumerate(table) if row[3] != "-"]
    if len(words) != len(table):
        dropped["treebank has other words"] += len(predicates)
        return
    for column, index in enumerate(predicates, 4):
        tag, _, _, roleset = table[index][:4]
        if not tag.startswith("VB") or roleset in _AUXILIARY_ROLESETS:
            dropped["predicate is no main verb"] += 1
            continue
        roles = _read_roles([row[column] for row in table], words)
        if draft := _to_draft(sentence, words[index], roles):
            yield draft
        else:
            dropped["no subject"] += 1


def _read_roles(cells: list[str], words: list[int]) -> list[Part]:
    roles: list[Part] = []
    is_open = False
    for cell, word in zip(cells, words, strict=True):
        if cell.startswith("("):
            roles.append(Part(cell.strip("(*)"), []))
            is_open = True
        if is_open:
            roles[-1].tokens.append(word)
        is_open = is_open and not cell.endswith(")")
    return roles


def _to_draft(sentence: Span, verb: int, roles: list[Part]) -> Draft | None:
    doc = sentence.doc
    core = [role for role in roles if role.label in ("ARG0", "ARG1", "ARG2")]
    before = [role for role in core if role.tokens[-1] < verb]
    if not before:
        return None
    subject = min(before, key=lambda role: role.label)
    clause = doc[verb].head if doc[verb].dep_ == "cop" else doc[verb]
    relation = {verb, *(child.i for child in clause.children if child.dep_.startswith("aux"))}
    parts = [Part(SUBJECT, subject.tokens)]
    for role in roles:
        text = doc[role.tokens[0] : role.tokens[-1] + 1].text.lower()
        if role.label in _IN_RELATION or text in RELATION_ADVERBS:
            relation.update(role.tokens)
        elif role.label in ("ARGM-ADV", "ARGM-TMP") and opens_condition(text):
            parts.append(Part(CONDITIONAL, role.tokens))
        elif role.label in _KINDS:
            parts.append(Part(_KINDS[role.label], role.tokens))
        elif role is not subject and not role.label.startswith(("R-", "ARGM-DIS")):
            is_object = role in core and all(part.label != OBJECT for part in parts)
            parts.append(Part(OBJECT if is_object else ARGUMENT, role.tokens))
    relation -= {token for part in parts for token in part.tokens} - {verb}
    draft = Draft(verb, [Part(RELATION, sorted(relation)), *parts])
    draft.anchor = find_anchor(doc, draft)
    return draft
