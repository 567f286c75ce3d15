"""The lexicon as a file, and inside a saved pipeline."""

from pathlib import Path

import pytest
import spacy
from hypothesis import given
from hypothesis import strategies as st
from mutations import mutated, read_or_refused

from spacy_cte.phrases.lexicon import Phrase, phrase_key, read_lexicon, read_terms, write_lexicon

STORED = Path(__file__).parent / "stored"
LEXICON = (STORED / "phrases-v1.tsv").read_text()
PHRASES = [Phrase("heat pump", 1, 3, 2.4), Phrase("vera lind", 0.667, 3, 1.99)]


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    return tmp_path_factory.mktemp("lexicon") / "p.tsv"


def test_a_stored_lexicon_opens():
    assert read_lexicon(STORED / "phrases-v1.tsv") == PHRASES


def test_a_stored_component_opens():
    nlp = spacy.blank("en")
    nlp.add_pipe("phrase_marker").from_disk(STORED / "phrase_marker-v1")
    doc = nlp("A heat pump cools the cold store.")
    spans = doc.spans["phrases"]
    assert [(s.text, s.label_) for s in spans] == [("heat pump", "PHRASE"), ("cold store", "TERM")]


def test_a_newer_lexicon_is_refused(path):
    path.write_text(LEXICON.replace("phrases 1", "phrases 2"))
    with pytest.raises(ValueError, match="format '2', and this release reads format 1. Upgrade"):
        read_lexicon(path)


def test_a_spreadsheets_quotes_are_no_part_of_a_phrase(path):
    rows = (line.split("\t") + [""] for line in LEXICON.splitlines())
    path.write_text("\r\n".join("\t".join(f'"{cell}"' for cell in row) for row in rows))
    assert read_lexicon(path) == PHRASES
    path.write_text('"Lind, Vera"\n"Go" signal\n')
    assert read_terms(path) == ["Lind, Vera", '"Go" signal']


def test_a_text_that_is_given_as_terms_is_refused(path):
    path.write_text("heat pump\n" + "word " * 100_000)
    with pytest.raises(ValueError, match="line 2: it is longer than 1,000 characters"):
        read_terms(path)


@given(mutated(LEXICON))
def test_a_changed_lexicon_gives_phrases_or_names_its_fault(path, data):
    path.write_bytes(data)
    with read_or_refused(path, place=r"(, line \d+:| is) "):
        assert all(p.text and 0 <= p.quality <= 1 and p.gain > 0 for p in read_lexicon(path))


@given(st.lists(st.text(st.characters(codec="utf-8", exclude_characters="\0"), max_size=30)))
def test_a_lexicon_reads_back(path, middles):
    phrases = [Phrase(phrase_key(["a", middle, "z"]), 0.5, 2, 1e-5) for middle in middles]
    with path.open("w", encoding="utf-8") as file:
        write_lexicon(phrases, file)
    assert read_lexicon(path) == phrases
