import re
from datetime import date, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from spacy_cte.dates import date_bounds, parse_date, resolve_dates

WEDNESDAY = "2021-05-05"
DAYS = st.dates(date(1100, 1, 1), date(2900, 1, 1))


def on(day):
    return day, day


@pytest.mark.parametrize(
    ("text", "bounds"),
    [
        ("on Monday, 3 May 2021", on("2021-05-03")),
        ("on 5–7 May 2021", ("2021-05-05", "2021-05-07")),
        ("in early 2020", on("2020")),
        ("starting in June 2022", ("2022-06", None)),
        ("on 25/12/2020", on("2020-12-25")),
        ("on 12/25/2020", on("2020-12-25")),
        ("on 05/06/2020", on(None)),
        ("in the late 1990s", on(None)),
    ],
)
def test_a_fixed_date_does_not_depend_on_the_document(text, bounds):
    assert date_bounds(text) == date_bounds(text, WEDNESDAY, "past") == bounds


@pytest.mark.parametrize(
    ("text", "bounds"),
    [
        ("Yesterday", on("2021-05-04")),
        ("tomorrow morning", on("2021-05-06")),
        ("three days ago", on("2021-05-02")),
        ("five months ago", on("2020-12")),
        ("last year", on("2020")),
        ("earlier this month", on("2021-05")),
        ("in March last year", on("2020-03")),
        ("on 5 June of next year", on("2022-06-05")),
        ("since last month", ("2021-04", None)),
        ("until next year", (None, "2022")),
        ("from 2009 to last year", ("2009", "2020")),
        ("since Monday", ("2021-05-03", None)),
        ("last Friday", on("2021-04-30")),
        ("next Monday", on("2021-05-10")),
        ("last October", on("2020-10")),
    ],
)
def test_a_relative_date_needs_the_documents(text, bounds):
    assert date_bounds(text, WEDNESDAY) == bounds
    assert date_bounds(text) in [on(None), ("2009", None)]


@pytest.mark.parametrize(
    "text",
    "on Monday|last Monday|next Friday|last March|last week|in May|on 3 May|the next year|"
    "in the last year|in two years|two years later|fifty years ago|on Mondays|that day|"
    "before yesterday|in March last month|the year before last year".split("|"),
)
def test_an_ambiguous_date_stays_unresolved(text):
    assert date_bounds(text, WEDNESDAY) == on(None)


def test_no_date_is_more_precise_than_the_documents():
    assert date_bounds("last month", "2021-01") == on("2020-12")
    assert date_bounds("yesterday", "2021-01") == date_bounds("last month", "2021") == on(None)


@pytest.mark.parametrize(
    ("relation", "obj", "times", "day"),
    [
        ("closed", "the mill", ["on Monday"], "2021-05-03"),
        ("said", None, ["on Wednesday"], "2021-05-05"),
        ("will close", "the mill", ["on Monday"], "2021-05-10"),
        ("will close", "the mill", ["on Wednesday"], None),
        ("closes", "the mill", ["on Monday"], None),
        ("need", "the mill", ["on Monday"], None),
        ("was due to close", "the mill", ["on Monday"], None),
        ("promised", "to close", ["on Monday"], None),
        ("closed", "the mill", ["on Monday", "in 1990"], None),
    ],
)
def test_a_weekday_follows_the_tense(relation, obj, times, day):
    constraints = [{"kind": "temporal", "text": text} for text in times]
    record = {"relation": {"text": relation}, "object": obj and {"text": obj}, "mood": "statement"}
    resolve_dates(record | {"constraints": constraints}, WEDNESDAY)
    assert (constraints[0]["date_start"], constraints[0]["date_end"]) == on(day)


@given(DAYS, DAYS)
def test_a_weekday_is_within_a_week_on_its_side(today, other):
    for tense, steps in [("past", range(-6, 1)), ("future", range(1, 7))]:
        found, _ = date_bounds(f"on {other:%A}", today.isoformat(), tense)
        if tense == "past" or today.weekday() != other.weekday():
            assert date.fromisoformat(found).weekday() == other.weekday()
            assert (date.fromisoformat(found) - today).days in steps


@given(DAYS)
def test_a_documents_date_in_its_usual_spellings(day):
    forms = "%Y-%m-%d|%Y/%m/%d|%Y%m%d|%d %B %Y|%d-%b-%Y|%A, %B %d, %Y|%Y-%m-%dT23:30:00-05:00"
    spellings = [day.strftime(form) for form in f"{forms}|%a, %d %b %Y 10:00:00 GMT".split("|")]
    values = [*spellings, day, datetime(day.year, day.month, day.day, 9)]
    assert set(map(parse_date, values)) == {day.isoformat()}


@pytest.mark.parametrize("text", ["01/02/2024", "44137", "2021-02-30", "5 May 21 10:00", "soon"])
def test_a_documents_date_is_never_guessed(text):
    with pytest.raises(ValueError, match="YYYY-MM-DD"):
        parse_date(text)


@pytest.mark.parametrize("text", ["2٠٢١", "2٠٢١-05", "5 May 9999 10:00", "5 May 21 10:00 +2021"])
def test_a_documents_year_is_written_out_and_plausible(text):
    with pytest.raises(ValueError, match="YYYY-MM-DD"):
        parse_date(text)


PIECES = """from to between and in on since until the of last next year month day days ago three May
    Friday yesterday 1 05 31st 1000 1990s 2020 2999 1٩٩٠ - / , 10:00""".split()


@given(st.lists(st.lists(st.sampled_from(PIECES), max_size=7).map(" ".join), min_size=20), DAYS)
def test_any_words_give_iso_bounds_in_order_or_none(texts, today):
    for text in texts:
        start, end = bounds = date_bounds(text, today.isoformat(), "past")
        for bound in filter(None, bounds):
            assert re.fullmatch(r"[0-9]{4}(-[0-9]{2}){0,2}", bound)
            date.fromisoformat(f"{bound}-01-01"[:10])
        assert not (start and end) or start[: len(end)] <= end
