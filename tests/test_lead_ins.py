import pytest
from hypothesis import given
from hypothesis import strategies as st

from spacy_cte.boundaries import sentence_starts
from spacy_cte.pipeline.lead_ins import find_lead_ins, free_starts


def lead_ins(text):
    return find_lead_ins(text, [len(text) - len(text.lstrip()), *sentence_starts(text)])


@pytest.mark.parametrize(
    "text",
    [
        "The bank shall not:\n(a) Charge a fee.\n(b) Close the account.",
        "Banks may not:\r\n\r\n- Charge a fee.\r\n\r\n- Close the account.",
        "Staff must:\n1. wash;\n2. shave.",
        "Members shall not\n\n(i) spit; or\n\n(ii) swear.",
        "**Never do this:**\n\n* Run\n* Dive",
        "These are banned, as follows.\n(A) Kites.\n(B) Drones.",
        "A keeper may not—\n\nTether a goat; or\n\nThe like.",
        "You must not:\n\nRun in the hall.\n\nShout at staff.",
        "No visitor to the reserve may, without a permit to do so:\nLight fires;\nPick fungi.",
    ],
)
def test_two_items_under_one_lead_in(text):
    assert lead_ins(text) == [(), (0,), (0,)]
    assert lead_ins(text + "\n\nThe pool is deep.")[3:] == [()]


def test_nested_lists_and_an_item_of_two_sentences():
    text = """A club shall not:
(a) Sell beer to:
(i) minors; or
(ii) drivers;
(b) Open at night. It may open at dawn.
(c) Keep dogs.
2. Fees
(a) Pay in cash."""
    assert lead_ins(text) == [(), (0,), (0, 1), (0, 1), (0,), (), (0,), (), ()]


def test_bullets_nest_by_their_indent():
    assert lead_ins("Do not:\n- feed:\n  - owls\n  - bats\n- shout")[1:] == [
        (0,),
        (0, 1),
        (0, 1),
        (0,),
    ]


def test_a_list_of_clauses_ends_at_its_full_stop():
    text = "Staff may not:\n\nSmoke; or\n\nDrink.\n\nWash your hands."
    assert lead_ins(text) == [(), (0,), (0,), ()]


def test_an_item_is_no_lead_in_to_the_next():
    assert lead_ins("- Decide whom to write to\n- Buy stamps") == [(), ()]


PIECES = ["Do not:", "Go.", "Run;", "(a) ", "(b) ", "- ", "\n", "\n\n", " ", "> ", "to"]


@given(st.lists(st.sampled_from(PIECES), max_size=25).map("".join))
def test_no_free_start_lies_between_an_item_and_its_lead_in(text):
    starts = [len(text) - len(text.lstrip()), *sentence_starts(text)]
    for start, chain in zip(starts, lead_ins(text), strict=True):
        assert not any(chain and starts[chain[0]] < cut <= start for cut in free_starts(text))


@pytest.mark.parametrize(
    "text",
    [
        'The mayor said:\n\n"We will win."\n\nAcme bought Beta.',
        "Members must not:\n\nsmoke indoors.\n\nAcme bought Beta.",
        "Do not:\n1. Smoke.\n2. Park.\nTo install it, read on.\n1. Open the box.\n2. Lift it.",
        "Do not:\n- smoke\n- park here.\nThese are the steps.\n- Open the box.",
    ],
)
def test_later_text_inherits_nothing(text):
    assert lead_ins(text)[1] == (0,) and lead_ins(text)[-1] == ()


@pytest.mark.parametrize("markers", [("1.\t", "2.\t"), ("(I) ", "(II) "), ("   (a) ", "(b) ")])
def test_markers_as_word_processors_leave_them(markers):
    text = "The bank shall not:\n{}Charge a fee.\n{}Close an account.".format(*markers)
    assert lead_ins(text) == [(), (0,), (0,)]
