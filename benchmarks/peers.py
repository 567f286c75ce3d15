"""Other systems that extract tuples, behind one interface, for speed.py to time and to score.

Needs PyTorch, transformers, textacy, triplet-extract and en_core_web_sm.
Each is imported only when it is built.
"""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import spacy
from spacy.tokens import Token

from spacy_cte.claims import Claim
from spacy_cte.evaluation.tuples import read_references
from spacy_cte.scoring.scorer import score_claims

CARB_TEST = Path(__file__).parent.parent / "corpus/test/carb.spacy"
MAX_JOINED_WORDS = 5
BERT = "google-bert/bert-base-cased"
BERT_BATCH = 16

# From sentences to the tuples of each.
Extractor = Callable[[list[str]], list[list[Claim]]]


def build_bert() -> Callable[[list[str]], None]:
    """One pass and no more: a floor on the cost of IAN, Multi2OIE, OpenIE6 and DetIE."""
    import torch
    from transformers import AutoModel, AutoTokenizer

    torch.set_num_threads(1)
    tokenizer, bert = AutoTokenizer.from_pretrained(BERT), AutoModel.from_pretrained(BERT).eval()

    @torch.inference_mode()
    def encode(sentences: list[str]) -> None:
        # Sorted batches are its fastest way on one core.
        for batch in spacy.util.minibatch(sorted(sentences, key=len), BERT_BATCH):
            bert(**tokenizer(batch, padding=True, truncation=True, return_tensors="pt"))

    return encode


def build_textacy() -> Extractor:
    """textacy's subject-verb-object rules. They give no confidence, so theirs is always 1."""
    from textacy.extract import subject_verb_object_triples

    # The rules read only dependencies and parts of speech, which the attribute ruler sets.
    nlp = spacy.load("en_core_web_sm", exclude=["ner", "lemmatizer"])

    def extract(sentences: list[str]) -> list[list[Claim]]:
        return [
            [
                Claim(_text(triple.subject), _text(triple.verb), _text(triple.object))
                for triple in subject_verb_object_triples(doc)
            ]
            for doc in nlp.pipe(sentences)
        ]

    return extract


def _text(tokens: list[Token]) -> str:
    return " ".join(token.text for token in tokens)


def build_triplet_extract(**settings: Any) -> Extractor:
    """A port of Stanford OpenIE. `settings` go to its `OpenIEExtractor`."""
    from triplet_extract import OpenIEExtractor

    # It reads entities only for coreference, which is off by default.
    extractor = OpenIEExtractor(spacy.load("en_core_web_sm", exclude=["ner"]), **settings)

    def extract(sentences: list[str]) -> list[list[Claim]]:
        if extractor.forward_entailer:
            # It remembers 10,000 parses, so a second round on one text would time that cache.
            extractor.forward_entailer._reparse_text.cache_clear()
        return [
            [Claim(t.subject, t.relation, t.object, confidence=t.confidence) for t in triplets]
            for triplets in extractor.extract_batch(sentences, progress=False)
        ]

    return extract


PEERS: dict[str, Callable[[], Extractor]] = {
    "textacy": build_textacy,
    "triplet-extract, default": build_triplet_extract,
    # Faster than its fastest preset, "ultra", and better on CaRB, which punishes near copies.
    "triplet-extract, patterns only": partial(
        build_triplet_extract, enable_clause_split=False, enable_entailment=False
    ),
}


def score_on_carb(extract: Extractor, gold: Path = CARB_TEST) -> tuple[float, float]:
    """The best F1 over confidence thresholds, and the AUC, as `spacy-cte evaluate` has them."""
    references = read_references(spacy.blank("en"), gold)
    sentences = [doc.text for doc in references]
    predicted = map(_respace, extract(sentences), sentences)
    scores = score_claims(zip(references, predicted, strict=True))
    return scores["tuples_best_f"], scores["tuples_auc"]


def _respace(claims: list[Claim], sentence: str) -> list[Claim]:
    """CaRB writes "do n't" and "5 %". A system that closes such gaps must lose nothing by it."""
    words = sentence.split()
    spaced = {
        "".join(words[start : start + size]): " ".join(words[start : start + size])
        for size in range(MAX_JOINED_WORDS, 0, -1)  # a word of the sentence itself wins
        for start in range(len(words))
    }

    def restore(text: str) -> str:
        return " ".join(spaced.get(word, word) for word in text.split())

    return [
        replace(
            c, subject=restore(c.subject), relation=restore(c.relation), object=restore(c.object)
        )
        for c in claims
    ]
