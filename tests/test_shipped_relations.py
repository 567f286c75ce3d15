"""The `ner` and `syntax_re` that ship in en_cte."""

import pickle
import shutil

import pytest
import spacy
from hypothesis import given, settings
from hypothesis import strategies as st
from spacy.tokens import Doc, DocBin, Span
from spacy.vocab import Vocab

import en_cte
from spacy_cte.relations.annotations import relation_records
from spacy_cte.training.relations.pipelines import get_classifier

TEXT = "Ada Byrne was born in Dublin."
EXPECTED = "[physical(Ada Byrne, Dublin)]"
_PHRASES = st.sampled_from([f"{TEXT} ", "Ada Byrne ", "was born in ", "Dublin", "\n", "\n> ", ". "])
TEXTS = st.lists(_PHRASES | st.text(max_size=12), max_size=10).map("".join)


def enabled(nlp, *names):
    for name in names:
        nlp.enable_pipe(name)
    return nlp


@pytest.fixture(scope="module")
def nlp():
    return enabled(spacy.load("en_cte"), "ner", "syntax_re")


@pytest.fixture(scope="module")
def quick():
    """Without the tuples."""
    nlp = enabled(spacy.load("en_cte"), "ner", "syntax_re")
    nlp.select_pipes(enable=["senter", "ner", "syntax_re"])
    return nlp


def test_they_are_small_disabled_and_unread():
    default = spacy.load("en_cte")
    doc = default(TEXT)
    assert default.disabled == ["ner", "syntax_re"]
    assert not doc.ents and not doc._.relations
    assert "data" not in vars(get_classifier(default).shim.weights)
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


@given(TEXTS)
def test_any_text_gives_records_that_point_to_their_words_and_survive_storing(quick, text):
    doc = quick(text)
    records = relation_records(doc)
    for record in records:
        assert text[slice(*record["sentence_offsets"])] == record["sentence"]
        for entity in (record["head"], record["tail"]):
            assert text[slice(*entity["offsets"][0])] == entity["text"] == entity["text"].strip()
    stored = DocBin().from_bytes(DocBin(docs=[doc], store_user_data=True).to_bytes())
    copies = [Doc(Vocab()).from_bytes(doc.to_bytes()), *stored.get_docs(Vocab())]
    assert [relation_records(copy) for copy in copies] == [records] * 2


@settings(max_examples=15)
@given(st.lists(TEXTS, max_size=4), st.integers(1, 4))
def test_batch_order_and_pickling_change_nothing(quick, texts, batch_size):
    texts = [TEXT, *texts]
    alone = [relation_records(quick(text)) for text in texts]
    docs = pickle.loads(pickle.dumps(list(quick.pipe(texts[::-1], batch_size=batch_size))))
    assert alone[0] and list(map(relation_records, docs))[::-1] == alone


def test_pairs_beyond_a_window_are_counted_in_a_warning(quick, caplog):
    quick(TEXT)
    assert not caplog.messages
    doc = Doc(quick.vocab, ["Dublin"] * 50, ents=["B-location"] * 50)
    get_classifier(quick)(doc)
    [message] = caplog.messages
    # The windows hold entities 0-47 and 24-49, so 24 of them do not meet the last two.
    assert f"{2 * 24 * 2} of the 2,450 pairs" in message


def test_blocked_tokens_become_no_entity(quick):
    doc = quick.make_doc(TEXT)
    doc.set_ents([], blocked=[doc[5:6]])
    assert [entity.text for entity in quick(quick(doc)).ents] == ["Ada Byrne"]


def test_a_memory_zone_frees_all_strings(quick):
    sizes = []
    for name in ("Byrne", "Qvistad", "Oblomska"):
        with quick.memory_zone():
            assert quick(TEXT.replace("Byrne", name))._.relations[0].head.text == f"Ada {name}"
        sizes.append(len(quick.vocab.strings))
    assert len(set(sizes)) == 1


def test_damaged_weights_fail_only_when_they_are_used(quick, tmp_path):
    folder = shutil.copytree(en_cte.PIPELINE, tmp_path / "copy")
    get_classifier(quick).to_disk(folder / "syntax_re", exclude=["vocab"])
    with (folder / "syntax_re/weights").open("rb+") as file:
        file.seek(10_000_000)
        file.write(b"damage")
    nlp = spacy.load(folder)
    assert nlp(TEXT)._.tuples
    with pytest.raises(ValueError, match="syntax_re.weights is damaged"):
        enabled(nlp, "ner")(TEXT)
