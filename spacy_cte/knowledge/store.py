"""Reading a base."""

import os
import sqlite3
from functools import lru_cache
from pathlib import Path
from shutil import copyfile
from struct import unpack
from typing import Any, NamedTuple

import numpy

from ..files import replace_when_done
from .names import NameKind
from .schema import APPLICATION_ID, FORMAT_VERSION, hash_key
from .table import WIDTH, load_table, unit_rows

# Mapped pages count as the process's memory, so the rest of a larger file is read page by page.
_MAPPED_BYTES = 128 * 2**20
_CACHED_ROWS = 2**13


class Node(NamedTuple):
    key: int
    id: str
    label: str
    description: str
    popularity: int
    is_person: bool
    vector: bytes
    properties: tuple[int, ...]  # for each neighbour, the key of the property that joins it
    neighbours: tuple[int, ...]


class Match(NamedTuple):
    """An entity that goes by some name."""

    node: Node
    name: str  # as the source spells it
    kind: NameKind

    @property
    def weight(self) -> float:
        return self.kind.weight(self.node.popularity)


class Store:
    """A base in a file or in bytes. It is read-only, and safe to pickle and to fork."""

    def __init__(self, source: str | Path | bytes) -> None:
        self.source = source if isinstance(source, bytes) else Path(source).expanduser().resolve()
        self._name = "The given data" if isinstance(source, bytes) else str(source)
        if isinstance(self.source, Path) and not self.source.is_file():
            raise FileNotFoundError(
                f"There is no knowledge base at {self._name}. Make one with `spacy-cte kb build`."
            )
        self._process: int | None = None
        self.node = lru_cache(_CACHED_ROWS)(self._node)
        self.matches = lru_cache(_CACHED_ROWS)(self._matches)
        if self._query("PRAGMA application_id") != [(APPLICATION_ID,)]:
            raise ValueError(f"{self._name} is not a knowledge base of `spacy-cte kb build`.")
        [(version,)] = self._query("PRAGMA user_version")
        if version != FORMAT_VERSION:
            raise ValueError(
                f"{self._name} has format {version}, and this release reads format "
                f"{FORMAT_VERSION}. Build it again."
            )
        self.meta = dict(self._query("SELECT name, value FROM meta"))
        if self.meta["table"] != load_table().fingerprint:
            raise ValueError(f"{self._name} has vectors of another static table. Build it again.")

    def __reduce__(self) -> tuple[Any, ...]:
        return Store, (self.source,)

    def __len__(self) -> int:
        return self.meta["entities"]

    def entity(self, entity_id: str) -> Node | None:
        return self.node(hash_key(entity_id))

    def to_bytes(self) -> bytes:
        return self.source if isinstance(self.source, bytes) else self.source.read_bytes()

    def to_disk(self, path: Path) -> None:
        with replace_when_done(path) as draft:
            if isinstance(self.source, bytes):
                draft.write_bytes(self.source)
            else:
                copyfile(self.source, draft)

    def _node(self, key: int) -> Node | None:
        for *row, packed in self._query("SELECT * FROM nodes WHERE key = ?", key):
            keys = unpack(f"<{len(packed) // 8}q", packed)
            return Node._make([*row, keys[::2], keys[1::2]])
        return None

    def _matches(self, key: str) -> tuple[Match, ...]:
        """The entities with a name whose `name_key` is `key`, the most prominent first."""
        query = "SELECT node, name, kind FROM names WHERE key = ? ORDER BY rank"
        return tuple(
            Match(node, name, NameKind(kind))
            for node_key, name, kind in self._query(query, hash_key(key))
            if (node := self.node(node_key))
        )

    def _query(self, sql: str, *values: int) -> list[Any]:
        try:
            if self._process != os.getpid():  # a connection must not cross a fork
                self._db, self._process = self._connect(), os.getpid()
            return self._db.execute(sql, values).fetchall()
        except sqlite3.DatabaseError as error:
            raise ValueError(f"{self._name} is not a readable knowledge base: {error}.") from None

    def _connect(self) -> sqlite3.Connection:
        if isinstance(self.source, bytes):
            db = sqlite3.connect(":memory:", check_same_thread=False)
            if self.source:
                db.deserialize(self.source)
            return db
        # A build replaces the file and never edits it, so no locks are needed.
        uri = f"{self.source.as_uri()}?mode=ro&immutable=1"
        db = sqlite3.connect(uri, uri=True, check_same_thread=False)
        db.executescript(f"PRAGMA mmap_size = {_MAPPED_BYTES}; PRAGMA cache_size = -8192")
        return db


def unpack_vectors(packed: list[bytes]) -> numpy.ndarray:
    """(n, WIDTH) unit vectors from the `vector` of n nodes."""
    return unit_rows(numpy.frombuffer(b"".join(packed), dtype="int8").reshape(-1, WIDTH))
