"""`kb build`, `convert` and `phrases` at their limits, on a full disk and at Ctrl-C."""

import gzip
import os
import signal
import sys

import pytest
from forked import run_forked

from spacy_cte.cli import convert, kb, phrases  # noqa: F401 (once, rather than in every fork)
from spacy_cte.knowledge import build
from spacy_cte.knowledge.sources import MAX_LINE

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="forks, signals and limits")

TRIPLE = "<http://x.org/a> <http://x.org/b> "
JOBS = {
    "kb build": ("in.tsv", "Norvex\tbasedIn\tTarnby\n"),
    "convert": ("in.txt", "Bo ran.\n  Bo | ran\n"),
    "phrases": ("in.txt", "The heat pump is quiet. " * 4),
}


@pytest.fixture
def fail(tmp_path, blank):  # `blank` imports spaCy's plug-ins once
    """Runs a command that must fail in one line, and leave its earlier output as it was."""

    def run(command, name, content, **caps):
        source, output = tmp_path / name, tmp_path / "out"
        source.write_bytes(content.encode() if isinstance(content, str) else content)
        output.write_text("earlier")
        files = set(tmp_path.iterdir())
        status, errors = run_forked(*command.split(), source, "-o", output, **caps)
        assert (output.read_text(), set(tmp_path.iterdir())) == ("earlier", files)
        assert errors.count("\n") == 1
        return status, errors

    return run


@pytest.mark.parametrize("command", JOBS)
def test_a_full_disk(fail, command):
    status, errors = fail(command, *JOBS[command], max_file=20)
    assert status == 1 and ("File too large" in errors or "needs room" in errors)


def test_a_disk_that_fills_late_in_a_build(fail):
    triples = "".join(f"Ship_{i}\tnear\tShip_{i + 1}\n" for i in range(1000))
    assert "needs room" in fail("kb build", "in.tsv", triples, max_file=150_000)[1]


@pytest.mark.parametrize("command", JOBS)
def test_ctrl_c_at_the_last_moment(fail, monkeypatch, command):
    monkeypatch.setattr(os, "fsync", lambda _: signal.raise_signal(signal.SIGINT))
    assert fail(command, *JOBS[command]) == (130, "spacy-cte: Interrupted.\n")


def test_ctrl_c_inside_a_long_query(fail, monkeypatch):
    def write_nodes(db):
        signal.signal(signal.SIGALRM, signal.default_int_handler)
        signal.setitimer(signal.ITIMER_REAL, 0.05)
        db.execute("WITH n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT max(i) FROM n")

    monkeypatch.setattr(build, "_write_nodes", write_nodes)
    assert fail("kb build", *JOBS["kb build"], cpu_seconds=5) == (130, "spacy-cte: Interrupted.\n")


DUMPS = {
    "long.json": (lambda: "x" * (MAX_LINE + 1), "longer than 67,108,864 characters"),
    "deep.json": (lambda: "[" * 10**6, "nested too deeply"),
    "deep.nt": (lambda: TRIPLE + f"<<( {TRIPLE}" * 10**5, "nested more than 2,000 deep"),
    "deep.ttl": (
        lambda: TRIPLE + f"<<( {TRIPLE}\n" * 10**5 + "<a:c>" + " )>>" * 10**5 + " .",
        "nested more than 2,000 deep",
    ),
    "lists.ttl": (lambda: TRIPLE + "(\n" * 10**7, "line 2001: it is nested more than"),
    "open.ttl": (lambda: TRIPLE + '"""' + f"{'x' * 10**5}\n" * 200, "longer than 16 MB"),
    "bomb.tsv.gz": (lambda: gzip.compress(b" " * 10**6 + b"\n") * 100, "300 times its size"),
}


@pytest.mark.parametrize("name", DUMPS)
def test_a_dump_past_a_limit(fail, name):
    make, message = DUMPS[name]
    status, errors = fail("kb build", name, make())
    assert status == 1 and f"{name}, line " in errors and message in errors


@pytest.mark.parametrize(
    ("labels", "message"),
    [
        ("a " * 10**6, "line 1: it is longer than 10,000 characters"),
        (f"{'a ' * 4000}\n  a | a | a", "line 2: a field has more than 100 places"),
        (f"Bo ran.\n  Bo | ran | {'| X: Bo' * 1000}", "line 2: a tuple has more than 50 fields"),
        ("(" * 9000, "line 1: it has more than 2,000 characters without a space"),
    ],
    ids=["line", "places", "fields", "run"],
)
def test_labels_past_a_limit(fail, labels, message):
    assert message in fail("convert", "in.txt", labels)[1]


@pytest.mark.parametrize(
    ("text", "line", "message"),
    [
        ("(" * 10**5, "", "a.txt, line 1: it has more than 2,000 characters"),
        ("a " * 10**6, "", "a.txt has more than 1,000,000 characters"),
        ("a " * 10**4, "T1\tPhrase 0 20000", "line 1: T1 marks more than 10,000 characters"),
        ("a", "*\tSame" + " T1" * 3000, "line 1: a set has more than 100 members"),
    ],
    ids=["run", "text", "span", "set"],
)
def test_brat_past_a_limit(fail, tmp_path, text, line, message):
    (tmp_path / "a.txt").write_text(text)
    assert message in fail("convert", "a.ann", line)[1]
