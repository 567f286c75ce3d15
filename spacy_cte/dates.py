"""ISO bounds for temporal constraints whose words fix them. Anything else stays unresolved."""

import re
from contextlib import suppress
from datetime import date, datetime, timedelta
from email.utils import parsedate_to_datetime
from typing import Any, Literal

Bounds = tuple[str | None, str | None]
Tense = Literal["past", "future"]

_MONTH_NAMES = (
    "january february march april may june july august september october november december"
).split()
_MONTHS = {
    form: number for number, name in enumerate(_MONTH_NAMES, 1) for form in (name, name[:3])
} | {"sept": 9}
_WEEKDAYS = "monday tuesday wednesday thursday friday saturday sunday".split()
_WEEKDAY = f"(?:{'|'.join(_WEEKDAYS)})"
_DAY = r"(?:the )?(?P<day>\d\d?)(?:st|nd|rd|th)?"
_MONTH = r"(?P<month>[a-z]+)\.?"
_YEAR = r"(?P<year>[12][0-9]{3})"  # `\d` would let other scripts' digits into the ISO date
_DATES = [
    re.compile(pattern)
    for pattern in (
        rf"(?:the year |(?:early|mid|late)[ -])?(?:{_MONTH},? (?:of )?)?{_YEAR}",
        rf"(?:{_WEEKDAY},? )?{_DAY}[ -](?:of )?{_MONTH},?[ -]{_YEAR}",
        rf"(?:{_WEEKDAY},? )?{_MONTH} {_DAY},? {_YEAR}",
        rf"{_YEAR}[-/.](?P<month>\d\d?)[-/.](?P<day>\d\d?)",
    )
]
_DAY_AND_MONTH_IN_DIGITS = re.compile(rf"(\d\d?)[-/.](\d\d?)[-/.]{_YEAR}")
# "The 1900s" is a decade to some writers and a century to others.
_DECADE = re.compile(r"the ([12][0-9][1-9])0['’]?s")
_RANGE = re.compile(r"from (.+) (?:to|until|till|through) (.+)|between (.+) and (.+)")
_DASHED_RANGE = re.compile(
    r"(?:(?:from|in|during|on) )?(?:(\d{4}) ?[-–] ?(\d{4})|(\d\d?) ?[-–] ?(\d\d? [a-z].+))"
)
_POINT = re.compile(
    r"(?:(in|on|during|throughout)"
    r"|(since|from|(?:starting|beginning) (?:in|on|from))"
    r"|((?:up )?until|till|through)) (.+)"
)
_CLOCK_TIME = re.compile(
    r"(?:t|,? (?:at )?)\d\d?:\d\d[\d:.]*(?: ?[ap]m)?(?: ?(?:z|utc|[+-][\d:]+))?$"
)

_PART_OF_DAY = "(?:morning|afternoon|evening|night)"
_NAMED_DAYS = {"the day before yesterday": -2, "yesterday": -1, "last night": -1}
_NAMED_DAYS |= {"earlier today": 0, "later today": 0, "today": 0, "tonight": 0}
_NAMED_DAYS |= {"this morning": 0, "this afternoon": 0, "this evening": 0}
_NAMED_DAYS |= {"tomorrow": 1, "the day after tomorrow": 2}
_NAMED_DAY = re.compile(rf"({'|'.join(_NAMED_DAYS)})(?: {_PART_OF_DAY})?")
_STEPS = {"last": -1, "this": 0, "next": 1}
_STEPPED_UNIT = re.compile(
    r"(?:(.+?) (?:of )?)??(?:(?:earlier|later|early|late) )?(last|this|next) (year|month)"
)
_STEPPED_MONTH = re.compile(rf"(last|next) ({'|'.join(_MONTHS)})")
_STEPPED_WEEKDAY = re.compile(rf"(?:(last|next) |early |late )?({_WEEKDAY})(?: {_PART_OF_DAY})?")
_COUNT_WORDS = "one two three four five six seven eight nine ten eleven twelve".split()
_COUNTS = {"a": 1} | {form: n for n, word in enumerate(_COUNT_WORDS, 1) for form in (word, str(n))}
# Larger counts are often rounded: "fifty years ago" fixes no year.
_AGO = re.compile(rf"({'|'.join(_COUNTS)}) (day|month|year)s? ago")

_FUTURE = re.compile(r"\b(?:will|won['’]t)\b|['’]ll\b")
_PAST = re.compile(
    r"(?:(?:also|then|later|never|\w+ly) )?(?:\w+[^\We]ed|agreed|freed|was|were|had|did|said|told"
    r"|made|took|gave|went|came|left|met|won|lost|held|began|became|fell|rose|sold|bought|paid|sent"
    r"|spoke|wrote|found|saw|ran|led|struck|broke|threw|flew|drew|withdrew|got|brought|caught|heard"
    r"|stood|sank|fled|shot|built|kept|chose|fought|drove)(?:n['’]t)?\b"
)
# After "was due to" or "planned for", a day may lie on either side of today.
_LOOKS_AHEAD = re.compile(
    r"\b(?:due|set|going|scheduled|rescheduled|planned|expected|slated|postponed|delayed|moved"
    r"|booked|supposed|would|were to|was to|had to)\b|\| to\b|\bto \|"
)


def date_bounds(text: str, today: str | None = None, tense: Tense | None = None) -> Bounds:
    """The first and last date of a constraint, each at the precision of the text.

    `today`, the document's ISO date, fixes "last year". "On Monday" also needs the claim's `tense`.
    """
    text = _normalise(text)

    def period(words: str) -> Bounds:
        relative = _relative_date(words, today, tense) if today else None
        return (relative, relative) if relative else _period(words)

    if span := _RANGE.fullmatch(text) or _DASHED_RANGE.fullmatch(text):
        first, last = filter(None, span.groups())
        return _range(first, last, period(first)[0], period(last)[1])
    if point := _POINT.fullmatch(text):
        _, since, until, words = point.groups()
        if text.startswith("since"):
            tense = "past"
        elif until and tense == "past":
            tense = None  # "was closed until Friday" may still hold
        start, end = period(words)
        return None if until else start, None if since else end
    return period(text)


def resolve_dates(record: dict[str, Any], today: str | None) -> None:
    """Fill in the dates of a record's constraints that the document's date fixes."""
    if not today:
        return
    times = [field for field in record["constraints"] if field["kind"] == "temporal"]
    # Beside "in 1990", "on Monday" is a day of that year.
    has_own_date = any(date_bounds(field["text"]) != (None, None) for field in times)
    tense = None if has_own_date else _tense(record)
    for field in times:
        field["date_start"], field["date_end"] = date_bounds(field["text"], today, tense)


def parse_date(value: object) -> str:
    """A document's date as an ISO day, month or year. A time of day and its zone are dropped."""
    text = str(value).strip()
    day = _CLOCK_TIME.sub("", _normalise(text))
    start, end = _period(day)
    if start and start == end:
        return start
    if re.fullmatch(rf"{_YEAR}-(?:0[1-9]|1[0-2])", day):
        return day
    with suppress(ValueError, OverflowError):
        if re.fullmatch(r"[12]\d{7}", day):
            return datetime.fromisoformat(day).date().isoformat()
        mailed = parsedate_to_datetime(text)
        # The parser guesses the century of a short year.
        if str(mailed.year) in re.findall(rf"(?<![\d+:]){_YEAR}(?![\d:])", text):
            return mailed.date().isoformat()
    raise ValueError(f"the date {text[:40]!r} is ambiguous or no date; write it as YYYY-MM-DD")


def _normalise(text: str) -> str:
    return " ".join(text.lower().split()).replace(" ,", ",")


def _range(first: str, last: str, start: str | None, end: str | None) -> Bounds:
    """Both ends or neither: in "from 1500 to 1700 hours" the first number is no year."""
    if not end:
        return (None if re.search(r"\d", last) else start), None
    # In "from March to May 2020" the start borrows what it lacks from the end.
    words = last.split()
    for n_words in (1, 2):
        start = start or _period(" ".join([first, *words[-n_words:]]))[0]
    is_event = not start and not re.search(r"\d", first)  # "from his birth until 1920"
    return (start, end) if is_event or (start and start[: len(end)] <= end) else (None, None)


def _period(text: str) -> Bounds:
    if decade := _DECADE.fullmatch(text):
        return f"{decade[1]}0", f"{decade[1]}9"
    if digits := _DAY_AND_MONTH_IN_DIGITS.fullmatch(text):
        one, other, year = digits.groups()
        readings = {_iso(year, one, other), _iso(year, other, one)} - {None}
        iso = readings.pop() if len(readings) == 1 else None
    elif parts := next((m.groupdict() for p in _DATES if (m := p.fullmatch(text))), None):
        iso = _iso(parts["year"], parts["month"], parts.get("day"))
    else:
        iso = None
    return iso, iso


def _iso(year: str, month: str | None, day: str | None) -> str | None:
    try:
        number = _MONTHS.get(month or "") or int(month or 1)
        iso = date(int(year), number, int(day or 1)).isoformat()
    except ValueError:
        return None
    return iso if day else iso[:7] if month else year


def _relative_date(text: str, today: str, tense: Tense | None) -> str | None:
    if named := _NAMED_DAY.fullmatch(text):
        return _shift(today, _NAMED_DAYS[named[1]], "day")
    if ago := _AGO.fullmatch(text):
        return _shift(today, -_COUNTS[ago[1]], ago[2])
    if stepped := _STEPPED_UNIT.fullmatch(text):
        part, step, unit = stepped.groups()
        iso = _shift(today, _STEPS[step], unit)
        return _period(f"{part} {iso}")[0] if part else iso  # "5 May last year"
    if (month := _STEPPED_MONTH.fullmatch(text)) and len(today) >= len("YYYY-MM"):
        steps = _steps_to(month[1], _MONTHS[month[2]] - int(today[5:7]), cycle=12)
        return _shift(today, steps, "month")
    if (weekday := _STEPPED_WEEKDAY.fullmatch(text)) and len(today) == len("YYYY-MM-DD"):
        ahead = _WEEKDAYS.index(weekday[2]) - date.fromisoformat(today).weekday()
        return _shift(today, _steps_to(weekday[1] or tense, ahead, cycle=7), "day")
    return None


def _steps_to(direction: str | None, ahead: int, cycle: int) -> int | None:
    """The steps to a weekday or month that is `ahead` of today's within this week or year."""
    if direction == "past":
        return -(-ahead % cycle)
    if direction == "future":
        return ahead % cycle or None
    # Said on a Wednesday, "last Monday" is two days ago to some writers and nine to others.
    if direction and ahead * _STEPS[direction] <= 0:
        return ahead + cycle * _STEPS[direction]
    return None


def _shift(today: str, steps: int | None, unit: str) -> str | None:
    """None if `today` is less precise than the unit."""
    if steps is None:
        return None
    if unit == "year":
        return f"{int(today[:4]) + steps:04}"
    if unit == "month" and len(today) >= len("YYYY-MM"):
        year, month = divmod(int(today[:4]) * 12 + int(today[5:7]) - 1 + steps, 12)
        return f"{year:04}-{month + 1:02}"
    if unit == "day" and len(today) == len("YYYY-MM-DD"):
        return (date.fromisoformat(today) + timedelta(steps)).isoformat()
    return None


def _tense(record: dict[str, Any]) -> Tense | None:
    relation = record["relation"]["text"].lower()
    if _FUTURE.search(relation):
        return "future"
    claim = f"{relation} | {record['object']['text'] if record['object'] else ''}"
    is_plain = record["mood"] == "statement" and not record["relation"].get("implied")
    return "past" if is_plain and _PAST.match(relation) and not _LOOKS_AHEAD.search(claim) else None
