"""Reading a base."""

import os
import sqlite3
from functools import lru_cache
from pathlib import Path
from shutil import copyfile
from struct import Struct
from typing import Any, NamedTuple

from ..files import DamagedFileError, replace_when_done
from .names import NameKind
from .schema import APPLICATION_ID, EDGE, FORMAT_VERSION, hash_key
from .table import WIDTH, load_table

_CACHED_ROWS = 2**13
_PAGE_CACHE_KIB = 2**14
_NODE_TYPES = [int, str, str, str, int, int, bytes, bytes]
_HEADER = Struct(">16xH10xI28xI4xI")  # SQLite's: page size, pages, user version, application id
_KINDS = {kind.value: kind for kind in NameKind}


class Node(NamedTuple):
    key: int
    id: str
    label: str
    description: str
    popularity: int
    is_person: bool
    vector: bytes
    # Packed, as `schema` has them: as Python's integers they would be most of the cache.
    packed_edges: bytes

    def edges(self) -> list[tuple[int, int]]:
        """The keys of each neighbour's property, and of the neighbour."""
        return list(EDGE.iter_unpack(self.packed_edges))

    def has_neighbour(self, other: "Node") -> bool:
        return other.key.to_bytes(8, "little", signed=True) in self.packed_edges


class Match(NamedTuple):
    """An entity that goes by some name."""

    node: Node
    name: str  # as the source spells it
    kind: NameKind

    @property
    def weight(self) -> float:
        return self.kind.weight(self.node.popularity)


class Store:
    """A base in a file or in bytes. It is read-only, and safe to pickle and to fork.

    Opening checks the format and the size. A row is checked when it is first read.
    """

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
        self._check_format()
        meta = dict(self._query("SELECT name, value FROM meta"))
        self._size: int = meta.get("entities", 0)
        if not (isinstance(self._size, int) and self._size > 0 and "table" in meta):
            raise self._damaged("its counts are missing")
        if meta["table"] != load_table().fingerprint:
            raise ValueError(f"{self._name} has vectors of another static table. Build it again.")

    def __reduce__(self) -> tuple[Any, ...]:
        return Store, (self.source,)

    def __len__(self) -> int:
        return self._size

    def entity(self, entity_id: str) -> Node | None:
        return self.node(hash_key(entity_id))

    def known_node(self, key: int) -> Node:
        """A node that another row refers to."""
        if node := self.node(key):
            return node
        raise self._damaged("an entity is missing")

    def to_bytes(self) -> bytes:
        return self.source if isinstance(self.source, bytes) else self.source.read_bytes()

    def to_disk(self, path: Path) -> None:
        with replace_when_done(path) as draft:
            if isinstance(self.source, bytes):
                draft.write_bytes(self.source)
            else:
                copyfile(self.source, draft)

    def _check_format(self) -> None:
        """From SQLite's header, which is readable also where the rest is cut off."""
        if isinstance(self.source, bytes):
            header, size = self.source[: _HEADER.size], len(self.source)
        else:
            with self.source.open("rb") as file:
                header, size = file.read(_HEADER.size), self.source.stat().st_size
        page_size, n_pages, version, application = _HEADER.unpack(header.ljust(_HEADER.size))
        if application != APPLICATION_ID:
            fault = "is not a knowledge base" if size else "is empty, not a knowledge base"
            raise ValueError(f"{self._name} {fault}. Make one with `spacy-cte kb build`.")
        if version != FORMAT_VERSION:
            raise ValueError(
                f"{self._name} is a knowledge base of format {version}, and this release reads "
                f"format {FORMAT_VERSION}. Upgrade en-cte, or build the base again."
            )
        if size < page_size * n_pages:
            raise self._damaged(f"it is cut off after {size:,} of {page_size * n_pages:,} bytes")

    def _node(self, key: int) -> Node | None:
        for row in self._query("SELECT * FROM nodes WHERE key = ?", key):
            if list(map(type, row)) != _NODE_TYPES or not _is_whole(node := Node._make(row), key):
                raise self._damaged("an entity is unreadable")
            return node
        return None

    def _matches(self, key: str) -> tuple[Match, ...]:
        """The entities with a name whose `name_key` is `key`, the most prominent first."""
        query = "SELECT node, name, kind FROM names WHERE key = ? ORDER BY rank"
        matches = []
        for node_key, name, kind in self._query(query, hash_key(key)):
            if not isinstance(name, str) or kind not in _KINDS:
                raise self._damaged("a name is unreadable")
            matches.append(Match(self.known_node(node_key), name, _KINDS[kind]))
        return tuple(matches)

    def _query(self, sql: str, *values: int) -> list[Any]:
        try:
            if self._process != os.getpid():  # a connection must not cross a fork
                self._db, self._process = self._connect(), os.getpid()
            return self._db.execute(sql, values).fetchall()
        except (sqlite3.DatabaseError, UnicodeDecodeError) as error:
            # The message may quote the damaged bytes.
            raise self._damaged(ascii(str(error)[:60])[1:-1]) from None

    def _connect(self) -> sqlite3.Connection:
        if isinstance(self.source, bytes):
            db = sqlite3.connect(":memory:", check_same_thread=False)
            db.deserialize(self.source)
            return db
        # A build replaces the file and never edits it, so no locks are needed. The file is not
        # memory-mapped: copying another over it would then kill the process.
        uri = f"{self.source.as_uri()}?mode=ro&immutable=1"
        db = sqlite3.connect(uri, uri=True, check_same_thread=False)
        db.execute(f"PRAGMA cache_size = -{_PAGE_CACHE_KIB}")
        return db

    def _damaged(self, sign: str) -> DamagedFileError:
        return DamagedFileError(
            f"{self._name} is a damaged knowledge base: {sign}. Copy or build it again."
        )


def _is_whole(node: Node, key: int) -> bool:
    sizes_fit = len(node.vector) == WIDTH and len(node.packed_edges) % EDGE.size == 0
    return sizes_fit and node.popularity >= 0 and hash_key(node.id) == key
