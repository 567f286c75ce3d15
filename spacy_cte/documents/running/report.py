"""The closing report: how many documents gave what, and which ones need a look."""

import hashlib
import sqlite3
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from enum import StrEnum
from typing import NamedTuple

from ..batches import Part
from ..passages import Document, Failure
from ..records import Outcome


class Problem(StrEnum):
    FAILED = "failed"
    EMPTY = "empty"
    NO_TUPLES = "no_tuples"
    REPEATED_ID = "repeated_id"


class Notice(NamedTuple):
    problem: Problem
    source: str
    doc_id: str | None
    message: str | None = None  # of a failure


@dataclass
class Report:
    documents: int = 0
    records: int = 0
    problems: Counter[Problem] = field(default_factory=Counter)

    @property
    def failed(self) -> int:
        return self.problems[Problem.FAILED]

    def summary(self, noun: str = "tuple") -> str:
        details = {
            Problem.FAILED: f"{self.failed:,} failed",
            Problem.EMPTY: f"{self.problems[Problem.EMPTY]:,} empty",
            Problem.NO_TUPLES: f"{self.problems[Problem.NO_TUPLES]:,} without {noun}s",
            Problem.REPEATED_ID: _count(self.problems[Problem.REPEATED_ID], "repeated id"),
        }
        totals = f"{_count(self.records, noun)} from {_count(self.documents, 'document')}"
        found = ", ".join(text for problem, text in details.items() if self.problems[problem])
        return f"{totals}; {found}." if found else f"{totals}."


class Tally:
    """Fills a report from the outcomes of a run, which it is given in input order."""

    def __init__(self, on_notice: Callable[[Notice], None]) -> None:
        self.report = Report()
        self.has_extracted = False
        self._on_notice = on_notice
        self._has_text = self._has_result = False  # of the current document
        # A temporary database, which moves to disk as it grows, so that memory stays flat.
        self._ids = sqlite3.connect("")
        self._ids.execute("CREATE TABLE ids (id BLOB PRIMARY KEY) WITHOUT ROWID")

    def add(self, item: Part | Failure, outcome: Outcome) -> Document | None:
        """Returns the document, if this item ends one that gave no record."""
        if isinstance(item, Failure):
            self._note(Notice(Problem.FAILED, item.source, None, item.message))
            return None
        passage, document = item.passage, item.passage.document
        has_text = bool(passage.text.strip())
        if isinstance(outcome, str):
            self._note(Notice(Problem.FAILED, document.source, document.id, outcome))
        else:
            self.report.records += len(outcome)
            self.has_extracted |= has_text
        self._has_text |= has_text
        self._has_result |= bool(outcome)
        if not passage.is_last:
            return None
        is_blank = not self._has_result
        self._end(document)
        return document if is_blank else None

    def close(self) -> None:
        self._ids.close()

    def _end(self, document: Document) -> None:
        self.report.documents += 1
        if not self._has_result:
            problem = Problem.NO_TUPLES if self._has_text else Problem.EMPTY
            self._note(Notice(problem, document.source, document.id))
        if self._is_repeated(document.id):
            self._note(Notice(Problem.REPEATED_ID, document.source, document.id))
        self._has_text = self._has_result = False

    def _is_repeated(self, doc_id: str) -> bool:
        key = hashlib.blake2b(doc_id.encode(), digest_size=12).digest()
        try:
            return not self._ids.execute("INSERT OR IGNORE INTO ids VALUES (?)", [key]).rowcount
        except sqlite3.OperationalError as error:
            raise OSError(f"cannot keep the documents' ids in a temporary file: {error}") from None

    def _note(self, notice: Notice) -> None:
        self.report.problems[notice.problem] += 1
        self._on_notice(notice)


def _count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"
