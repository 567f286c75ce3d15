"""Answers kept on disk, so that a fetch resumes and never asks twice."""

import json
import sqlite3
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any
from urllib.parse import quote

from tqdm import tqdm

from ...batching import bounded_batches

FORMAT_VERSION = 1
MAX_BATCH = 50  # the services' limit on titles or ids in a request
_MAX_QUERY = 6000  # characters of a batch in a URL; servers refuse URLs past about 8,000
_APPLICATION_ID = int.from_bytes(b"CTEf")
_SCHEMA = f"""
    BEGIN;
    PRAGMA application_id = {_APPLICATION_ID};
    PRAGMA user_version = {FORMAT_VERSION};
    CREATE TABLE answers (service TEXT, topic TEXT, key TEXT, answer TEXT,
                          PRIMARY KEY (service, topic, key));
    COMMIT;
"""


class Cache:
    """Holds an answer for each key, not each request, so that other batches can reuse it."""

    def __init__(self, database: sqlite3.Connection) -> None:
        self._database = database

    def answers(
        self,
        service: str,
        topic: str,
        keys: Iterable[str],
        ask: Callable[[list[str]], Mapping[str, Any]],
        *,
        batch_size: int = MAX_BATCH,
    ) -> dict[str, Any]:
        """The answer for each key. `ask` gets the unknown keys in batches, each stored at once."""
        query = "SELECT answer FROM answers WHERE service = ? AND topic = ? AND key = ?"
        rows = {
            key: self._database.execute(query, (service, topic, key)).fetchone()
            for key in sorted(set(keys))
        }
        unknown = [key for key, row in rows.items() if row is None]
        with tqdm(desc=topic, total=len(unknown), disable=None if unknown else True) as progress:
            for batch in bounded_batches(unknown, _url_length, _MAX_QUERY, batch_size):
                fresh = {key: (json.dumps(answer),) for key, answer in ask(batch).items()}
                with self._database:
                    self._database.executemany(
                        "INSERT OR REPLACE INTO answers VALUES (?, ?, ?, ?)",
                        ((service, topic, key, *row) for key, row in fresh.items()),
                    )
                rows.update(fresh)
                progress.update(len(batch))
        try:
            return {key: json.loads(row[0]) for key, row in rows.items()}
        except (ValueError, TypeError):
            raise sqlite3.DatabaseError("an answer in it is damaged") from None


@contextmanager
def open_cache(path: Path) -> Iterator[Cache]:
    """Creates the file if it is new, and leaves alone one that is not a cache."""
    path.parent.mkdir(parents=True, exist_ok=True)
    try:
        with closing(sqlite3.connect(path)) as database:
            if not path.stat().st_size:
                database.executescript(_SCHEMA)
            stamp = database.execute("SELECT * FROM pragma_application_id, pragma_user_version")
            application, version = stamp.fetchone()
            if application != _APPLICATION_ID:
                raise sqlite3.DatabaseError("it is not a fetch cache")
            if version != FORMAT_VERSION:
                raise sqlite3.DatabaseError(
                    f"it has format {version}, and this release reads format {FORMAT_VERSION}"
                )
            # SQLite notices missing pages, but fills a cut one with zeros.
            if path.stat().st_size % database.execute("PRAGMA page_size").fetchone()[0]:
                raise sqlite3.DatabaseError("it is cut off")
            yield Cache(database)
    except sqlite3.DatabaseError as error:
        cause = " ".join(str(error)[:100].split())  # it may quote a damaged answer
        raise OSError(f"{path} cannot serve as the cache: {cause}. Name another.") from None


def _url_length(key: str) -> int:
    return len(quote(f"{key}|", safe=""))
