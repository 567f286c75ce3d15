import textwrap

import pytest
import spacy
from hypothesis import given
from hypothesis import strategies as st

from spacy_cte.boundaries import sentence_starts
from spacy_cte.models.spans import build_sentence_windows, sentence_words

PROSE = [
    "Dr. Okafor joined Halden Corp. in Jan. 2019 after working in the U.S. for years.",
    "The firm, i.e. its Oslo branch, paid approx. $3.5 million (see Fig. 2).",
    '"Is that a lot?" she asked.',
    "J. R. Marsh moved to the U.S.",
    "He never came back!",
    "The delay was 20 ms.",
    "It was, by No. 7 of the rules, too long...",
    "Nobody minded.",
]


@pytest.fixture(scope="module")
def nlp():
    nlp = spacy.blank("en")
    nlp.add_pipe("cte_senter")
    return nlp


def split(nlp, text):
    return [" ".join(sentence.text.split()) for sentence in nlp(text).sents]


@pytest.mark.parametrize("gap", [" ", "  ", "\n", "\r\n", "\n\n", " \r\n \r\n"])
def test_running_prose(nlp, gap):
    assert split(nlp, gap.join(PROSE)) == PROSE


@pytest.mark.parametrize("width", range(40, 100, 3))
@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_hard_wrapped_lines_end_no_sentence(nlp, width, line_end):
    assert split(nlp, line_end.join(textwrap.wrap(" ".join(PROSE), width))) == PROSE


@pytest.mark.parametrize(
    "sentences",
    [
        ["the kettle broke.", "we bought another."],
        ["He said , `` Sell it . ''", "Acme Inc. rose 2 % ."],
        ["It opened in 1901.[3]", "It closed in 1950."],
        ["1. Open the lid.", "Then wait."],
        ["雨が降る。", "道がぬれる。"],
        ["Yahoo! bought it."],
        ["Wait 5 min. unless the max. load is over 5 in. thick.", "Then go."],
        ["The rule (9th Cir. 1999) in Art. IV and Fig. B does not bar it . . . and never did."],
        ["It does not work.[1,2]", "Doctors use it.12", "**It sells.**", "People buy it."],
        ["The cat was fed.", "Owners lack vitamin D.", "Doses were 5.2 g.", "Samples froze."],
        ["He is a sales rep.", "Customers left at 5 p.m.", "Nobody came."],
    ],
)
def test_other_styles(nlp, sentences):
    assert split(nlp, " ".join(sentences)) == sentences


def test_headings_and_list_items_stand_alone(nlp):
    lines = [
        "Spring Report",
        "Sales rose in every region that we serve.",
        "- Oats fell",
        "- Rye rose",
    ]
    assert split(nlp, "\n".join(lines)) == lines


@pytest.mark.parametrize(
    "lines",
    [
        ["## Installing the tool on a laptop", "Users must run it."],
        ["Sales rose 5% in May", "Costs fell 3% in June"],
        ["From: Ada Quill and all her many partners", "Subject: Rent"],
    ],
)
def test_lines_that_stand_alone(nlp, lines):
    assert split(nlp, "\n".join(lines)) == lines


@pytest.mark.parametrize(
    "text",
    [
        "> If the board approves the merger\n> the plant will close in May.",
        "The tenant may build the shed described in paragraph\n(b) only if the owner agrees.",
        "The drug is given to all those patients who are aged\n>65 years.",
    ],
)
def test_lines_that_belong_together(nlp, text):
    assert len(split(nlp, text)) == 1


def test_the_marks_of_quoted_lines_are_no_words(nlp):
    doc = nlp("> We will not\n> pay > 5.")
    assert [doc[i].text for i in sentence_words(doc)[0]] == "We will not pay > 5 .".split()


def test_a_long_sentence_stays_whole(nlp):
    assert len(split(nlp, "The list has " + "a bolt; a nut, " * 2000 + "and a pin.")) == 1


def test_given_boundaries_stand(nlp):
    doc = nlp.make_doc("It rained. We left and they stayed. So it goes.")
    doc[3].is_sent_start, doc[5].is_sent_start = False, True
    assert split(nlp, doc) == ["It rained. We left", "and they stayed.", "So it goes."]


@given(st.text(st.sampled_from(".!?\"')\n\r -aAU1。\u2029") | st.characters(codec="utf-8")))
def test_windows_cover_every_token_within_their_size(nlp, text):
    assert all(0 < start < len(text) for start in sentence_starts(text))
    doc = nlp(text)
    (windows,) = build_sentence_windows(max_bytes=8)([doc])
    assert {token.i for window in windows for token in window} == set(range(len(doc)))
    for window in windows:
        assert len(window) == 1 or len("".join(window.text.split()).encode()) <= 8
