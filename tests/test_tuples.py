import json
import pickle
from pathlib import Path

import pytest
from conftest import labelled_docs, records
from spacy.tokens import Doc, DocBin, Span

from spacy_cte.dates import date_bounds
from spacy_cte.lexicon import condition_role, is_negative
from spacy_cte.tuples import register_extension, set_tuples, to_draft

STORED = Path(__file__).parent / "stored"


def lines(owner):
    return [item.text for item in owner._.tuples]


def test_every_qualifier_is_in_the_text_and_the_record(blank):
    item = labelled_docs(blank)[0]._.tuples[0]
    assert item.text == (
        "the ferry will not leave Oban [conditional: If the tide turns] "
        "[attribution: the harbour master] [modality: prediction] [negated]"
    )
    assert item.quadruples() == [("the ferry", "will not leave", "Oban", "If the tide turns")]
    record = json.loads(json.dumps(item.to_dict("memo", offset=100)))
    assert (record["doc_id"], record["sentence_offsets"]) == ("memo", [100, 174])
    assert record["constraints"] == [
        {
            "text": "If the tide turns",
            "offsets": [[100, 117]],
            "links": [],
            "kind": "conditional",
            "role": "condition",
            "date_start": None,
            "date_end": None,
        }
    ]


def test_an_implied_word_has_text_but_no_span(blank):
    item = labelled_docs(blank)[1]._.tuples[0]
    assert (item.relation.text, item.relation.spans) == ("is", ())
    assert item.quadruples() == [("Mara", "is", "a potter", None)]


def test_fields_keep_the_links_inside_them(blank):
    doc = labelled_docs(blank)[0]
    links = [Span(doc, 10, 11, "Oban", kb_id="Q1"), Span(doc, 10, 14, "too wide", kb_id="Q2")]
    set_tuples(doc, [to_draft(doc._.tuples[0])], links=links[:1])
    assert [(link.text, link.kb_id_) for link in doc._.tuples[0].object.links] == [("Oban", "Q1")]
    assert records(doc)[0]["object"]["links"] == [
        {"id": "Q1", "label": "Oban", "offsets": [44, 48]}
    ]
    set_tuples(doc, [to_draft(doc._.tuples[0])], links=links[1:])
    assert doc._.tuples[0].object.links == ()


def test_tuples_survive_serialising(blank):
    for doc in labelled_docs(blank):
        stored = DocBin(docs=[doc], store_user_data=True).to_bytes()
        copies = [
            *DocBin().from_bytes(stored).get_docs(blank.vocab),
            pickle.loads(pickle.dumps(doc)),
        ]
        assert all(records(copy) == records(doc) for copy in copies)


@pytest.mark.filterwarnings("ignore:.*W102")  # what a reference Doc is silent on
def test_tuples_follow_joining_cutting_and_merging(blank):
    docs = labelled_docs(blank)
    joined = Doc.from_docs(docs)
    for sentence, doc in zip(joined.sents, docs, strict=True):
        assert lines(sentence) == lines(sentence.as_doc(copy_user_data=True)) == lines(doc)
    before = lines(joined)
    with joined.retokenize() as retokenizer:
        retokenizer.merge(joined[8:12])
    assert lines(joined) == before


def test_a_tuple_cut_off_from_its_condition_is_gone(blank):
    assert labelled_docs(blank)[0][6:].as_doc(copy_user_data=True)._.tuples == []


def test_a_record_quotes_a_bounded_part_of_a_run_on(blank):
    (doc,) = labelled_docs(blank, "so " * 2000 + "Bo ran" + " on" * 2000 + "\n  Bo | ran |")
    (record,) = records(doc)
    assert len(record["sentence"].split()) == 1200 and "Bo ran" in record["sentence"]
    assert doc.text[slice(*record["sentence_offsets"])] == record["sentence"]


def test_format_1_still_opens(blank):
    docs = DocBin().from_disk(STORED / "tuples-v1.spacy").get_docs(blank.vocab)
    expected = (STORED / "tuples-v1.jsonl").read_text(encoding="utf-8").splitlines()
    assert [record for doc in docs for record in records(doc)] == list(map(json.loads, expected))


def test_a_newer_format_is_refused(blank):
    doc = labelled_docs(blank)[0]
    next(iter(doc.user_data.values()))["version"] = 2
    with pytest.raises(ValueError, match="Upgrade"):
        lines(doc)


def test_another_package_keeps_its_extension():
    Doc.set_extension("taken", default=3)
    with pytest.raises(ValueError, match="already in use"):
        register_extension("taken")
    assert Doc.remove_extension("taken")[0] == 3


@pytest.mark.parametrize(
    ("text", "bounds"),
    [
        ("from 2009 to 2017", ("2009", "2017")),
        ("since March 2020", ("2020-03", None)),
        ("in the 1990s", ("1990", "1999")),
        ("until 5 May 2021", (None, "2021-05-05")),
        ("On Jan. 3rd, 1984", ("1984-01-03", "1984-01-03")),
        ("between 1914 and 1918", ("1914", "1918")),
        ("from 1954 until his death", ("1954", None)),
        ("on 31 February 2021", (None, None)),
        ("in fiscal 2024", (None, None)),
        ("in the 1900s", (None, None)),
        ("on 01/02/2024", (None, None)),
        ("before 2012", (None, None)),
        ("on Monday", (None, None)),
        ("between 1000 and 2000 years ago", (None, None)),
        ("from 1200 to 1100 BC", (None, None)),
        ("from March to May 2020", ("2020-03", "2020-05")),
        ("from 5 to 7 May 2021", ("2021-05-05", "2021-05-07")),
        ("from his birth until 1920", (None, "1920")),
        ("from 0900 to 1700", (None, None)),
    ],
)
def test_dates_are_read_only_where_the_words_fix_them(text, bounds):
    assert date_bounds(text) == bounds


def test_roles_and_negation_are_read_from_the_words():
    roles = map(condition_role, ["if wet", "Only if wet", "unless wet", "except in May"])
    assert list(roles) == ["condition", "necessary", "exception", "exception"]
    assert is_negative("It", "doesn’t rust", "") and is_negative("No drug", "helped", "")
    assert list(map(condition_role, ["if and only if wet", "but not if wet"])) == [
        "necessary",
        "exception",
    ]
    assert is_negative("no-one", "came", "") and is_negative("It", "no longer works", "")
    assert not is_negative("No Exit", "can no doubt sell", "nothing but seats")
    assert not is_negative("No. 5", "not only won", "no fewer than six races")
