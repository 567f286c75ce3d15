"""The `ner` and `syntax_re` that ship in en_cte."""

import pickle

import pytest
import spacy
from spacy.tokens import DocBin, Span

import en_cte
from spacy_cte.training.relations.pipelines import get_classifier

TEXT = "Ada Byrne was born in Dublin."
EXPECTED = "[physical(Ada Byrne, Dublin)]"


def enabled(nlp, *names):
    for name in names:
        nlp.enable_pipe(name)
    return nlp


@pytest.fixture(scope="module")
def nlp():
    return enabled(spacy.load("en_cte"), "ner", "syntax_re")


def test_they_are_small_disabled_and_unread():
    default = spacy.load("en_cte")
    doc = default(TEXT)
    assert default.disabled == ["ner", "syntax_re"]
    assert not doc.ents and not doc._.relations
    assert "_stored" not in vars(get_classifier(default).shim)
    assert sum(file.stat().st_size for file in (en_cte.PIPELINE / "syntax_re").iterdir()) < 30e6


def test_raw_text_gives_typed_relations_and_the_same_tuples(nlp, shipped):
    text = "The novel Grey Harbour was written by Tomas Lindqvist, who won the Booker Prize."
    doc = nlp(text)
    found = set(map(str, doc._.relations))
    assert "artifact(Grey Harbour, Tomas Lindqvist)" in found
    assert "win-defeat(Tomas Lindqvist, Booker Prize)" in found
    assert [t.to_dict() for t in doc._.tuples] == [t.to_dict() for t in shipped(text)._.tuples]


@pytest.mark.parametrize("types", [("person", "location"), ("PERSON", "GPE"), ("E1", "E2")])
def test_syntax_re_alone_reads_the_users_entities(types):
    nlp = enabled(spacy.load("en_cte"), "syntax_re")
    doc = nlp.make_doc(TEXT)
    doc.ents = [Span(doc, 0, 2, types[0]), Span(doc, 5, 6, types[1])]
    assert str(nlp(doc)._.relations) == EXPECTED


def test_relations_survive_pickling_workers_and_docbin(nlp):
    docs = pickle.loads(pickle.dumps(nlp)).pipe([TEXT, "", TEXT], n_process=2, batch_size=1)
    stored = DocBin().from_bytes(DocBin(docs=docs, store_user_data=True).to_bytes())
    assert [str(doc._.relations) for doc in stored.get_docs(nlp.vocab)] == [
        EXPECTED,
        "[]",
        EXPECTED,
    ]


def test_pytorch_agrees():
    pytest.importorskip("torch")
    nlp = enabled(en_cte.load(backend="torch"), "ner", "syntax_re")
    assert str(nlp(TEXT)._.relations) == EXPECTED
