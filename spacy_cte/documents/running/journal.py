"""What a run has finished, kept beside its output so that the same run can go on after a kill."""

import errno
import json
import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from itertools import count
from pathlib import Path

from ..batches import Batch, batch_digest

FORMAT_VERSION = 1
_RESUME = "The same command will resume where this one stopped."


class Journal:
    """The packed result of each batch, in order, with a digest of the batch."""

    def __init__(self, db: sqlite3.Connection, output: Path) -> None:
        self._db, self._output = db, output

    def __len__(self) -> int:
        return self._db.execute("SELECT ifnull(max(rowid), 0) FROM batches").fetchone()[0]

    def begin(self, identity: dict[str, str], restart: bool) -> None:
        """`identity` has a digest for each thing that the results depend on."""
        if restart:
            self.clear()
        if len(self):
            earlier = json.loads(self._db.execute("SELECT identity FROM run").fetchone()[0])
            if changed := [name for name in identity if earlier.get(name) != identity[name]]:
                raise self._refusal(" and ".join(changed))
        else:
            self._db.execute(
                "REPLACE INTO run(rowid, identity) VALUES (1, ?)", [json.dumps(identity)]
            )

    def replay(self, batches: Iterator[Batch]) -> Iterator[tuple[Batch, bytes]]:
        """Takes the finished batches from `batches`. A pipe's text can be checked only here."""
        for number in count(1):
            query = "SELECT digest, result FROM batches WHERE rowid = ?"
            if not (row := self._db.execute(query, [number]).fetchone()):
                return
            batch = next(batches, None)
            if batch is None or batch_digest(batch) != row[0]:
                raise self._refusal("inputs")
            yield batch, row[1]

    def append(self, batch: Batch, result: bytes) -> None:
        self._db.execute("INSERT INTO batches VALUES (?, ?)", [batch_digest(batch), result])

    def clear(self) -> None:
        self._db.execute("DELETE FROM batches")

    def _refusal(self, what: str) -> ValueError:
        return ValueError(
            f"An unfinished run on {self._output} differs in its {what}. "
            "Repeat its command to finish it, or add --restart to discard its work."
        )


def journal_path(output: Path) -> Path:
    output = output.resolve()
    return output.with_name(f".{output.name}.cte-journal")


@contextmanager
def open_journal(output: Path) -> Iterator[Journal]:
    """Locks the output. The journal is kept only if the block fails after some work."""
    path = journal_path(output)
    path.parent.mkdir(parents=True, exist_ok=True)
    if not path.exists():
        path.touch()  # SQLite would not say why it cannot create the file
    is_spent = False
    try:
        with (
            _explained(path, output),
            closing(sqlite3.connect(path, timeout=0, isolation_level=None)) as db,
        ):
            _prepare(db, path)
            journal = Journal(db, output)
            try:
                with _explained(path, output):
                    yield journal
            except BaseException as error:
                is_spent = not len(journal)
                if not is_spent and isinstance(error, KeyboardInterrupt | OSError):
                    error.add_note(_RESUME)
                raise
            is_spent = True
    finally:
        if is_spent:
            path.unlink(missing_ok=True)
            Path(f"{path}-wal").unlink(missing_ok=True)  # SQLite leaves it on a full disk


def _prepare(db: sqlite3.Connection, path: Path) -> None:
    # The system drops this lock when its process dies, so a kill leaves no stale one.
    db.execute("PRAGMA locking_mode = EXCLUSIVE")
    db.execute("PRAGMA journal_mode = WAL")
    db.execute("PRAGMA synchronous = NORMAL")  # a power cut loses the last batches, and no more
    db.execute("PRAGMA cache_size = -256")  # kB; nothing is read twice
    version = db.execute("PRAGMA user_version").fetchone()[0]
    if version > FORMAT_VERSION:
        raise ValueError(f"{path} is the journal of a later en-cte. Upgrade, or delete that file.")
    db.executescript(f"""
        BEGIN EXCLUSIVE;
        PRAGMA user_version = {FORMAT_VERSION};
        CREATE TABLE IF NOT EXISTS run (identity TEXT);
        CREATE TABLE IF NOT EXISTS batches (digest TEXT, result BLOB);
        COMMIT;
    """)


@contextmanager
def _explained(path: Path, output: Path) -> Iterator[None]:
    try:
        yield
    except sqlite3.DatabaseError as error:
        raise _explain(error, path, output) from None


def _explain(error: sqlite3.DatabaseError, path: Path, output: Path) -> OSError:
    code = error.sqlite_errorcode & 0xFF  # without the extended part
    if code == sqlite3.SQLITE_BUSY:
        return OSError(f"Another run is writing {output}. Wait for it, or give -o another name.")
    if code in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB):
        return OSError(f"The journal {path} is damaged. Delete it to start over.")
    if code == sqlite3.SQLITE_FULL:
        return OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
    return OSError(f"cannot write the journal {path}: {error}.")
