"""Building a base. Everything that grows with the input is sorted on disk by SQLite."""

import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing
from functools import lru_cache
from itertools import chain, groupby, islice, starmap
from operator import itemgetter
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

from spacy.util import minibatch
from tqdm import tqdm

from ..files import replace_when_done
from .entities import Entity
from .names import NameKind, name_key, short_names
from .neighbours import EDGES_CONSIDERED, rank_neighbours
from .schema import EDGE, MAX_CANDIDATES, SCHEMA, hash_key
from .table import load_table, quantize

_BATCH_SIZE = 1000
_STEPS_BETWEEN_SIGNALS = 10**6  # of SQLite, whose sorts can take hours
_MAX_NAMES = 1000  # of one entity
_SITELINK_WEIGHT = 5  # edges; a Wikipedia article says more of fame than a statement does

_PERSON, _UNLINKED, _PROPERTY = 1, 2, 4
# Sex, place of birth, citizenship and occupation: extracts often lack "instance of human".
_PERSON_PROPERTIES = frozenset({"P21", "P19", "P27", "P106"})
# Wikimedia's own pages, and names as such, share their labels with the things that texts mean.
_UNLINKED_CLASSES = (
    "Q4167410 Q4167836 Q11266439 Q13406463 Q101352 Q202444 Q12308941 Q11879590 Q3409032".split()
)
_EDGE_FLAGS = {("P31", "Q5"): _PERSON} | {("P31", name): _UNLINKED for name in _UNLINKED_CLASSES}

_STAGING = """
PRAGMA main.journal_mode = OFF; PRAGMA staging.journal_mode = OFF;
PRAGMA staging.synchronous = OFF; PRAGMA cache_size = -32768;
CREATE TABLE staging.records (key, id, label, description, aliases, sitelinks, flags);
CREATE TABLE staging.edges (source, property, target);
CREATE TABLE staging.named (key INTEGER PRIMARY KEY);
CREATE TABLE staging.mentions (key, weight, node, name, kind);
"""
_FIND_NAMED = "INSERT OR IGNORE INTO named SELECT key FROM records WHERE label || aliases != ''"

_RECORDS = "SELECT * FROM records ORDER BY key, rowid"
_ADJACENCY = """
WITH kept AS MATERIALIZED (
    SELECT source, property, target, min(rowid) AS position FROM edges GROUP BY 3, 1, 2
    HAVING source != target AND target IN named AND source IN named
)
SELECT node, property, other, is_incoming FROM (
    SELECT source AS node, property, target AS other, 0 AS is_incoming, position FROM kept
    UNION ALL SELECT target, property, source, 1, position FROM kept
) ORDER BY node, is_incoming, position
"""
_MENTIONS = "SELECT key, node, name, kind FROM mentions ORDER BY key, weight DESC, node"


class BuildReport(NamedTuple):
    entities: int
    properties: int
    edges: int


class _Node(NamedTuple):
    key: int
    id: str
    label: str
    description: str
    aliases: list[str]
    flags: int
    popularity: int
    neighbours: bytes
    n_outgoing: int


def build_kb(entities: Iterable[Entity], path: str | Path) -> BuildReport:
    """Write a base to `path`, which stays as it was unless the build succeeds.

    Records that share an id are merged: the first label and description stand, and other labels
    become aliases. Entities without a name are dropped, and so are the edges to them.
    """
    path = Path(path)
    if path.exists() and not path.is_file():
        raise ValueError(f"{path} is not a file. A knowledge base is one file, such as my.kb.")
    try:
        with (
            replace_when_done(path) as draft,
            TemporaryDirectory(dir=draft.parent) as folder,
            closing(sqlite3.connect(draft)) as db,
        ):
            db.execute("ATTACH ? AS staging", [str(Path(folder) / "staging")])
            # Python notices Ctrl-C only while it runs code of its own.
            db.set_progress_handler(lambda: None, _STEPS_BETWEEN_SIGNALS)
            db.executescript(_STAGING + SCHEMA)
            _stage(db, entities)
            report = _write_nodes(db)
            if not report.entities:
                raise ValueError(f"No entity with an English name was found; {path} is unwritten.")
            db.executemany("INSERT INTO names VALUES (?, ?, ?, ?, ?)", _ranked_names(db))
            meta = report._asdict() | {"table": load_table().fingerprint}
            db.executemany("INSERT INTO meta VALUES (?, ?)", meta.items())
            db.commit()
    except sqlite3.DatabaseError as error:
        if getattr(error, "sqlite_errorcode", None) == sqlite3.SQLITE_INTERRUPT:
            raise KeyboardInterrupt from None
        raise OSError(
            f"{path} cannot be built: {error}. It needs room in its folder and in TMPDIR."
        ) from None
    return report


def _stage(db: sqlite3.Connection, entities: Iterable[Entity]) -> None:
    key_of = lru_cache(2**14)(hash_key)
    for batch in minibatch(entities, _BATCH_SIZE):
        records, edges = [], []
        for id_, label, description, aliases, pairs, sitelinks, is_property in batch:
            key, flags = key_of(id_), _PROPERTY * is_property
            for property_id, target in pairs:
                flags |= _EDGE_FLAGS.get((property_id, target), 0)
                flags |= _PERSON * (property_id in _PERSON_PROPERTIES)
                edges.append((key, key_of(property_id), key_of(target)))
            joined = "\n".join(filter(None, map(_one_line, aliases)))
            records.append((key, id_, _one_line(label), description, joined, sitelinks, flags))
        db.executemany("INSERT INTO records VALUES (?, ?, ?, ?, ?, ?, ?)", records)
        db.executemany("INSERT INTO edges VALUES (?, ?, ?)", edges)


def _one_line(text: str) -> str:
    return " ".join(text.split())


def _write_nodes(db: sqlite3.Connection) -> BuildReport:
    total = db.execute(_FIND_NAMED + " ORDER BY key").rowcount
    n_properties = n_edges = 0
    nodes = tqdm(_merged_nodes(db), "Indexing", total, unit=" entities", disable=None)
    for batch in minibatch(nodes, _BATCH_SIZE):
        # A property's description is advice to editors, so its label alone is embedded.
        texts = [n.label if n.flags & _PROPERTY else f"{n.label} {n.description}" for n in batch]
        rows = (
            (*n[:4], n.popularity, n.flags & _PERSON, vector.tobytes(), n.neighbours)
            for n, vector in zip(batch, quantize(load_table().embed(texts)), strict=True)
        )
        db.executemany("INSERT INTO nodes VALUES (?, ?, ?, ?, ?, ?, ?, ?)", rows)
        mentions = chain.from_iterable(map(_mentions, batch))
        db.executemany("INSERT INTO mentions VALUES (?, ?, ?, ?, ?)", mentions)
        n_properties += sum(bool(node.flags & _PROPERTY) for node in batch)
        n_edges += sum(node.n_outgoing for node in batch)
    return BuildReport(total - n_properties, n_properties, n_edges)


def _merged_nodes(db: sqlite3.Connection) -> Iterator[_Node]:
    """Walks the records and the edges in step, as both are sorted by node."""
    adjacency = groupby(db.execute(_ADJACENCY), itemgetter(0))
    next_key, next_edges = next(adjacency, (None, iter(())))
    for key, records in groupby(db.execute(_RECORDS), itemgetter(0)):
        id_ = label = description = ""
        names: dict[str, None] = {}
        sitelinks = flags = 0
        for record in records:
            id_, label, description = record[1], label or record[2], description or record[3]
            if len(names) < _MAX_NAMES:
                names.update(dict.fromkeys(filter(None, [record[2], *record[4].split("\n")])))
            sitelinks, flags = max(sitelinks, record[5]), flags | record[6]
        if not names:
            continue
        neighbours, degree, n_outgoing = b"", 0, 0
        if key == next_key:
            neighbours, degree, n_outgoing = _choose_neighbours(next_edges)
            next_key, next_edges = next(adjacency, (None, iter(())))
        label = label or next(iter(names))
        popularity = degree + _SITELINK_WEIGHT * sitelinks
        yield _Node(
            key, id_, label, description, [*names], flags, popularity, neighbours, n_outgoing
        )


def _choose_neighbours(edges: Iterator[Any]) -> tuple[bytes, int, int]:
    """The packed neighbours, and the numbers of all and of outgoing edges."""
    first = [edge[1:] for edge in islice(edges, EDGES_CONSIDERED)]
    counts = [0, 0]
    for edge in chain(first, edges):
        counts[edge[-1]] += 1
    return b"".join(starmap(EDGE.pack, rank_neighbours(first))), sum(counts), counts[False]


def _mentions(node: _Node) -> Iterator[tuple[int, float, int, str, int]]:
    if node.flags & (_PROPERTY | _UNLINKED):
        return
    names = [(node.label, NameKind.LABEL)]
    names += short_names(node.label) if node.flags & _PERSON else []
    names += [(alias, NameKind.ALIAS) for alias in node.aliases if alias != node.label]
    # Of the names with one key, the best kind is kept.
    by_key = {name_key(name): (name, kind) for name, kind in sorted(names, key=lambda n: -n[1])}
    for key, (name, kind) in by_key.items():
        if key:
            yield hash_key(key), kind.weight(node.popularity), node.key, name, kind.value


def _ranked_names(db: sqlite3.Connection) -> Iterator[tuple[Any, ...]]:
    for key, rows in groupby(db.execute(_MENTIONS), itemgetter(0)):
        for rank, row in enumerate(islice(rows, MAX_CANDIDATES)):
            yield key, rank, *row[1:]
