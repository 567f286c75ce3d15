"""ISO bounds for temporal constraints whose words fix them. Anything else stays unresolved."""

import re
from datetime import date

Bounds = tuple[str | None, str | None]

_MONTH_NAMES = (
    "january february march april may june july august september october november december"
).split()
_MONTHS = {
    form: number for number, name in enumerate(_MONTH_NAMES, 1) for form in (name, name[:3])
} | {"sept": 9}
_DAY = r"(?:the )?(?P<day>\d\d?)(?:st|nd|rd|th)?"
_MONTH = r"(?P<month>[a-z]+)\.?"
_YEAR = r"(?P<year>[12]\d{3})"
_DATES = [
    re.compile(pattern)
    for pattern in (
        rf"(?:{_MONTH},? (?:of )?)?{_YEAR}",
        rf"{_DAY} (?:of )?{_MONTH},? {_YEAR}",
        rf"{_MONTH} {_DAY},? {_YEAR}",
        rf"{_YEAR}-(?P<month>\d\d)-(?P<day>\d\d)",
    )
]
# "The 1900s" is a decade to some writers and a century to others.
_DECADE = re.compile(r"the ([12]\d[1-9])0'?s")
_RANGE = re.compile(r"from (.+) (?:to|until|till|through) (.+)|between (.+) and (.+)")
_YEAR_RANGE = re.compile(r"(?:(?:from|in|during) )?(\d{4}) ?[-–] ?(\d{4})")
_POINT = re.compile(r"(?:(in|on|during|throughout)|(since|from)|(until|till|through)) (.+)")


def date_bounds(text: str) -> Bounds:
    """The first and last date of a constraint, each at the precision of the text."""
    text = text.lower().replace(" ,", ",")
    if span := _RANGE.fullmatch(text) or _YEAR_RANGE.fullmatch(text):
        return _range(*filter(None, span.groups()))
    if point := _POINT.fullmatch(text):
        _, since, until, period = point.groups()
        start, end = _period(period)
        return None if until else start, None if since else end
    return _period(text)


def _range(first: str, last: str) -> Bounds:
    """Both ends or neither: in "from 1500 to 1700 hours" the first number is no year."""
    start, end = _period(first)[0], _period(last)[1]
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
    parts = next((m.groupdict() for p in _DATES if (m := p.fullmatch(text))), None)
    if not parts:
        return None, None
    year, month, day = parts["year"], parts["month"], parts.get("day")
    try:
        number = _MONTHS.get(month) or int(month or 1)
        iso = date(int(year), number, int(day or 1)).isoformat()
    except ValueError:
        return None, None
    iso = iso if day else iso[:7] if month else year
    return iso, iso
