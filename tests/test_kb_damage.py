"""Bases that are cut, damaged, foreign, newer, or from an earlier release."""

import random
import re
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
import spacy
from mutations import read_or_refused
from typer.testing import CliRunner

from spacy_cte.cli import app
from spacy_cte.knowledge.build import build_kb
from spacy_cte.knowledge.entities import Entity
from spacy_cte.knowledge.graph import graph_arrays, two_hop_graph
from spacy_cte.knowledge.store import Store

STORED = Path(__file__).parent / "stored/linker-v1"
WHOLE = (STORED / "bundled.kb").read_bytes()
IDS = {"norvex": "Q1", "tarnby": "Q2", "quillon": "Q3"}


@pytest.fixture
def path(tmp_path):
    return Path(shutil.copyfile(STORED / "bundled.kb", tmp_path / "bad.kb"))


def edit(path, sql):
    with closing(sqlite3.connect(path)) as db:
        db.executescript(sql)


def read_all(source):
    store = Store(source)
    nodes = [match.node for name in IDS for match in store.matches(name)]
    graph_arrays([two_hop_graph(store, node) for node in nodes])
    return [node.id for node in nodes]


@pytest.mark.parametrize("route", ["setting", "disk", "bytes"])
def test_a_stored_base_opens(route):
    nlp = spacy.blank("en")
    kb = str(STORED / "bundled.kb") if route == "setting" else None
    linker = nlp.add_pipe("wikidata_linker", config={"kb": kb, "graphs": True})
    if route != "setting":
        linker.from_disk(STORED) if route == "disk" else linker.from_bytes(WHOLE)
    doc = nlp("Ada Quillon left Norvex & Sons in Tarnby.")
    found = [(span.kb_id_, span.label_) for span in doc.spans["wikidata"]]
    assert found == [("Q3", "Ada Quillon"), ("Q1", "Norvex"), ("Q2", "Tårnby")]
    assert doc._.wikidata_graphs["parents"][0, :4].tolist() == [0, 0, 1, -1]


def test_a_base_that_is_cut_anywhere_is_refused_at_once(path):
    for size in [*range(110), *range(110, len(WHOLE), 61), len(WHOLE) - 1]:
        path.write_bytes(WHOLE[:size])
        for source in (path, WHOLE[:size]):
            with pytest.raises(ValueError, match="cut off" if size > 71 else "not a knowledge"):
                Store(source)


def test_changed_bytes_give_no_crash_and_no_unknown_id(path):
    rng, n_read = random.Random(0), 0
    used = [place for place, byte in enumerate(WHOLE) if byte]
    for _ in range(500):
        data, place = bytearray(WHOLE), rng.choice(used)
        data[place] ^= rng.randrange(1, 256)
        path.write_bytes(data)
        with read_or_refused(path, place=" (is|has) "):
            assert set(read_all(path)) <= set(IDS.values())
            n_read += 1
    assert 0 < n_read < 450


@pytest.mark.parametrize("page", range(1, len(WHOLE) // 4096))
def test_a_page_of_zeros_is_noticed(path, page):
    path.write_bytes(WHOLE[: 4096 * page] + bytes(4096) + WHOLE[4096 * (page + 1) :])
    with pytest.raises(ValueError, match="bad.kb is a damaged knowledge base"):
        read_all(path)


@pytest.mark.parametrize(
    ("sql", "message"),
    [
        ("PRAGMA user_version = 2", "of format 2, and this release reads format 1. Upgrade"),
        ("PRAGMA application_id = 0", "not a knowledge base"),
        ("UPDATE meta SET value = 'other' WHERE name = 'table'", "another static table"),
        ("DELETE FROM meta", "counts are missing"),
        ("DELETE FROM nodes WHERE id = 'Q2'", "an entity is missing"),
        ("UPDATE nodes SET id = 'Q9' WHERE id = 'Q2'", "an entity is unreadable"),
        ("UPDATE nodes SET vector = x'00'", "an entity is unreadable"),
        ("UPDATE nodes SET label = NULL", "an entity is unreadable"),
        ("UPDATE names SET kind = 9", "a name is unreadable"),
    ],
)
def test_each_fault_is_named(path, sql, message):
    edit(path, sql)
    with pytest.raises(ValueError, match=f"bad.kb .*{message}"):
        read_all(path)


def test_a_missing_base_is_named(tmp_path):
    with pytest.raises(FileNotFoundError, match="absent.kb. Make one with `spacy-cte kb build`"):
        Store(tmp_path / "absent.kb")


def test_a_base_that_is_emptied_while_open_is_refused(tmp_path):
    build_kb((Entity(f"Q{i}", f"Ship {i}") for i in range(500)), tmp_path / "a.kb")
    store = Store(tmp_path / "a.kb")
    (tmp_path / "a.kb").write_bytes(b"")
    with pytest.raises(ValueError, match="a.kb is a damaged"):
        store.matches("ship 7")


@pytest.mark.parametrize(
    ("content", "message"),
    [(b"", "is empty"), (WHOLE[:9000], "cut off"), (WHOLE[:8192] + bytes(8192), "damaged")],
    ids=["empty", "cut", "found by a lookup"],
)
def test_the_pipeline_and_the_command_pass_the_fault_on(path, content, message):
    path.write_bytes(content)
    pattern = rf"\A{re.escape(str(path))} .*{message}.*\Z"
    with pytest.raises(ValueError, match=pattern):
        spacy.load("en_cte", config={"components.wikidata_linker.kb": str(path)})("Norvex grew.")
    result = CliRunner().invoke(app, ["extract", "--kb", str(path)], input="Norvex grew.")
    assert result.exit_code == 1
    assert re.search(f"{re.escape(str(path))} .*{message}", f"{result.exception} {result.stderr}")
