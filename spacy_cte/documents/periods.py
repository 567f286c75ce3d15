"""The days that ISO dates of any precision cover."""

from calendar import monthrange
from collections.abc import Iterable
from datetime import date
from typing import Any


def first_day(iso: str) -> date:
    year, month, day = [*map(int, iso.split("-")), 1, 1][:3]
    return date(year, month, day)


def last_day(iso: str) -> date:
    year, month, *_ = [*map(int, iso.split("-")), 12]
    is_day = iso.count("-") == 2
    return first_day(iso) if is_day else date(year, month, monthrange(year, month)[1])


def joint_period(constraints: Iterable[dict[str, Any]]) -> tuple[str | None, str | None]:
    """The start and end that all constraints allow. Neither, if they exclude one another."""
    bounds = [(constraint["date_start"], constraint["date_end"]) for constraint in constraints]
    start = max((start for start, _ in bounds if start), key=first_day, default=None)
    end = min((end for _, end in bounds if end), key=last_day, default=None)
    return (None, None) if start and end and first_day(start) > last_day(end) else (start, end)
