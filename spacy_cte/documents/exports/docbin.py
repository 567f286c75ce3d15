"""A DocBin with one Doc for each quoted sentence, whose tuples `doc._.tuples` reads."""

from collections import defaultdict
from collections.abc import Iterable
from itertools import pairwise
from pathlib import Path

import spacy
from spacy.language import Language
from spacy.tokens import Doc, DocBin, Span

from ...corpus.grounding import find_anchor
from ...drafts import Draft, Part
from ...tuples import set_tuples
from ..fields import DOCUMENT_KEYS, Record, labelled_fields
from .quotes import by_document, pieces_of


def write_docbin(records: Iterable[Record], path: Path) -> None:
    nlp = spacy.blank("en")
    docs = DocBin(attrs=["ORTH", "SENT_START"], store_user_data=True)
    for group in by_document(records):
        sentences = defaultdict(list)
        for record in group:
            sentences[record["sentence_offsets"][0], record["sentence"]].append(record)
        for (offset, text), quoting in sentences.items():
            docs.add(_to_doc(nlp, text, offset, quoting))
    docs.to_disk(path)


def _to_doc(nlp: Language, text: str, offset: int, records: list[Record]) -> Doc:
    fields = [field for record in records for _, field in labelled_fields(record)]
    links = [link for field in fields for link in field["links"]]
    pieces = [piece for record in records for piece in pieces_of(record)]
    doc = _tokenize(nlp, text, {position - offset for piece in pieces for position in piece})

    def span(piece: list[int], label: str = "", kb_id: str = "") -> Span | None:
        return doc.char_span(piece[0] - offset, piece[1] - offset, label, kb_id, None, "expand")

    def tokens(pieces: list[list[int]]) -> list[int]:
        return [token.i for piece in pieces for token in span(piece) or () if not token.is_space]

    drafts = []
    for record in records:
        parts = [Part(label, tokens(field["offsets"])) for label, field in labelled_fields(record)]
        flags = {name: record[name] for name in ("negated", "modality", "mood", "confidence")}
        draft = Draft(0, [p for p in parts if p.tokens], record["relation"].get("implied"), **flags)
        draft.anchor = find_anchor(doc, draft)
        drafts.append(draft)
    linked = (span(link["offsets"], link["label"], link["id"]) for link in links)
    set_tuples(doc, drafts, links=filter(None, linked))
    doc.user_data.update({name: records[0].get(name) for name in DOCUMENT_KEYS}, doc_offset=offset)
    return doc


def _tokenize(nlp: Language, text: str, cuts: set[int]) -> Doc:
    """English tokens, cut further wherever the extracting pipeline's tokens were."""
    words, spaces = [], []
    for token in nlp.tokenizer(text):
        end = token.idx + len(token)
        bounds = [token.idx, *(at for at in range(token.idx + 1, end) if at in cuts), end]
        words += [text[a:b] for a, b in pairwise(bounds)]
        spaces += [False] * (len(bounds) - 2) + [bool(token.whitespace_)]
    return Doc(nlp.vocab, words, spaces, sent_starts=[i == 0 for i in range(len(words))])
