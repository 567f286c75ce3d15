"""The readers of labels, on changed and on generated files, and on stored ones."""

from pathlib import Path

import pytest
from conftest import LABELS, records
from hypothesis import given
from hypothesis import strategies as st
from mutations import mutated, read_or_refused
from spacy.tokens import DocBin

from spacy_cte.annotation import Annotation, get_annotation
from spacy_cte.claims import MOODS
from spacy_cte.corpus.brat import read_brat
from spacy_cte.corpus.brat_tuples import to_tuple_docs
from spacy_cte.corpus.docs import read_line_format_docs
from spacy_cte.corpus.standoff import read_standoff

STORED = Path(__file__).parent / "stored"
FERRIES = "Ferries will not sail in May due to ice."
TEXT = "Ada, a potter, sold jugs. Kits hold:\n- rope\n- tape"
EVENTS = """\
T1\tRelation 15 19\tsold
T2\tPhrase 0 3\tAda
T3\tPhrase 20 24
T4\tImplied 5 6;7 13
T5\tRelation 31 35
T6\tPhrase 39 43
E1\tRelation:T1 Subject:T2 Object:T3
E2\tImplied:T4 Subject:T2 Object:T4
E3\tRelation:T5 Conditional2:T6
A1\tNegated E1
A2\tMood E3 question
"""


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("labels")
    (folder / "a.txt").write_text(TEXT)
    (folder / "news.txt").write_text(f"Title\n{FERRIES}")
    return folder


@pytest.fixture(scope="module")
def read(blank, folder):
    def read(name, content):
        path = folder / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        if path.suffix == ".ann":
            return list(to_tuple_docs(blank, *read_brat(path)))
        if path.suffix == ".jsonl":
            return list(read_standoff(blank, path, folder))
        return list(read_line_format_docs(blank, path))

    return read


SAMPLES = {"l.txt": LABELS, "a.ann": EVENTS, "s.jsonl": (STORED / "standoff-v1.jsonl").read_text()}


@pytest.mark.parametrize("name", SAMPLES)
@given(data=st.data())
def test_changed_labels_load_or_name_their_line(read, folder, name, data):
    with read_or_refused(folder / name):
        for doc in read(name, data.draw(mutated(SAMPLES[name]))):
            assert all(record["relation"]["text"] for record in records(doc))


WORDS = st.text(st.characters(categories=["Lo", "Nd"]), min_size=2, max_size=6).map("w{}w".format)


@given(st.lists(WORDS, min_size=5, max_size=5, unique=True), st.permutations(range(5)), st.data())
def test_the_line_format_gives_back_the_fields_that_were_written(read, words, order, data):
    text, mood = " ".join(words[i] for i in order), data.draw(st.sampled_from(MOODS))
    (doc,) = read("l.txt", "{}\n\t{} | {} | {} | T: {} | A: {} | M: {}".format(text, *words, mood))
    (item,) = doc._.tuples
    fields = [item.subject, item.relation, item.object, *item.constraints, item.attribution]
    assert ([field.text for field in fields], item.mood) == (words, mood)


@given(st.permutations(EVENTS.splitlines()))
def test_the_order_of_brat_lines_changes_no_tuple(read, lines):
    found = {item.text for doc in read("a.ann", "\r\n".join(lines)) for item in doc._.tuples}
    assert {text.split(" [mood")[0] for text in found} == {
        "Ada is a potter",
        "Ada sold jugs [negated]",
        "hold [conditional: rope]",  # and no such claim without a condition for "tape"
    }


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("Bo | ran | home", "a tuple's line must be indented"),
        ("  Bo | walked | home", "relation is not in the sentence: 'walked'"),
        ("  Bo | ran | ran home", "object shares a word with another field: 'ran'"),
        ("  Bo | ran | | A: Bo", "attribution shares a word"),
        ("  Bo | [of] | home", r"an implied word is \[is\], \[was\] or \[has\]"),
        ("  Bo | ran | h\udce9me", "it is not UTF-8"),
    ],
)
def test_a_line_that_would_be_misread_is_refused(read, line, message):
    with pytest.raises(ValueError, match=f"l.txt, line 4: {message}"):
        read("l.txt", f"Bo ran home.\n  Bo | ran\n\n{line}".encode(errors="surrogateescape"))


def test_a_sentence_may_hold_bars(read):
    assert [doc.text for doc in read("l.txt", "Bo ran.\nHome | News")] == ["Bo ran.", "Home | News"]


def test_typed_fields_match_a_pasted_sentence(read):
    (doc,) = read("l.txt", 'Zoe\u0308 didn’t sell “jugs”.\n  Zoë | didn\'t sell | "jugs"')
    assert doc._.tuples[0].text == "Zoe\u0308 didn’t sell “jugs” [negated]"


def test_any_form_of_an_implied_word_can_be_learnt(read):
    (doc,) = read("l.txt", "Cats, pets.\n  Cats | [Are] | pets")
    assert doc._.tuples[0].relation.implied == "is"


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("A9\tNegation E2", "the attribute Negation must be called Negated"),
        ("A9\tNegated T1", "Negated belongs to an event"),
        ("A9\tNegated E2 false", "Negated takes no value"),
        ("A9\tMood E3 command", "E3 has two values for Mood"),
        ("E9\tRelation:T1 Subject:T7\nT7\tPhrase 4 5", "T7 marks no word"),
        ("E9\tRelation:T1 2:T2", "'2' cannot name a field"),
        ("E9\tRelation:T6 Object:T7\nT7\tPhrase 46 50", "the event spans several sentences"),
        ("Note to self", "'Note to self' is not a brat entity"),
    ],
)
def test_a_brat_line_that_would_be_misread_is_refused(read, line, message):
    with pytest.raises(ValueError, match=f"a.ann, line 12: {message}"):
        read("a.ann", EVENTS + line)


def test_a_labellers_own_attributes_and_hidden_files_are_passed_over(read, folder):
    assert len(read("a.ann", f"{EVENTS}A9\tChecked E1")) == len(read("a.ann", EVENTS))
    (folder / "._a.ann").write_bytes(b"\0\5\26\7")
    assert [document.path.name for document in read_brat(folder)] == ["a.ann"]


def test_an_event_joins_what_the_splitter_took_for_two_sentences(blank, tmp_path):
    (tmp_path / "a.txt").write_text("We met at Yes! The shop closed. It rained.")
    (tmp_path / "a.ann").write_text("T1\tR 24 30\nT2\tP 10 23\nE1\tR:T1 Subject:T2")
    docs = to_tuple_docs(blank, *read_brat(tmp_path))
    assert [doc.text for doc in docs] == ["We met at Yes! The shop closed.", "It rained."]


def test_stored_labels_open(blank, read):
    (converted,) = DocBin().from_disk(STORED / "labels-v1.spacy").get_docs(blank.vocab)
    for doc in (converted, *read("s.jsonl", SAMPLES["s.jsonl"])):
        (item,) = doc._.tuples
        assert (doc.text, get_annotation(doc)) == (FERRIES, Annotation())
        assert (item.relation.text, item.negated, item.modality) == (
            "will not sail",
            True,
            "prediction",
        )
        kinds = {constraint.kind: constraint.text for constraint in item.constraints}
        assert kinds == {"temporal": "in May", "causal": "due to ice"}


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [('"cleaner": 1', '"cleaner": 2', "it has version 2"), ("[7,", "[6,", "the text in news.txt")],
)
def test_newer_or_drifted_standoff_labels_are_refused(read, old, new, message):
    with pytest.raises(ValueError, match=f"s.jsonl, line 1: {message}"):
        read("s.jsonl", SAMPLES["s.jsonl"].replace(old, new))
