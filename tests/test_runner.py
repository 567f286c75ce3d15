import json
import multiprocessing
import os
import signal
import sqlite3
import subprocess
import sys
import time
from contextlib import closing, suppress
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from traps import Traps, write_documents

from spacy_cte.documents import batches, runner
from spacy_cte.documents.batches import Part, make_batches
from spacy_cte.documents.extractor import Extractor, PipelineSettings
from spacy_cte.documents.passages import Document, Failure, Passage, ReadOptions
from spacy_cte.documents.records import extract_records
from spacy_cte.documents.runner import extract_files
from spacy_cte.documents.running import workers
from spacy_cte.documents.running.journal import journal_path

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="workers must inherit the trap")
COMMAND = [sys.executable, "-m", "spacy_cte", "extract"]


@pytest.fixture(scope="module")
def built_traps(tmp_path_factory):
    return Traps(tmp_path_factory.mktemp("traps"))


@pytest.fixture
def traps(built_traps):
    built_traps.reset()
    return built_traps


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out.jsonl"


def read(path):
    return [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]


def in_one_process(nlp, folder):
    records = list(extract_records(nlp, [str(folder)], pytest.fail))
    assert records
    return records


def wait_until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def cut_short(inputs, out, after=3, **arguments):
    """Run until `after` batches are in the journal."""
    real = runner._records

    def interrupted(results, *rest, **more):
        def some():
            yield from (next(results) for _ in range(after))
            raise KeyboardInterrupt

        return real(some(), *rest, **more)

    with pytest.MonkeyPatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(runner, "_records", interrupted)
        extract_files(inputs, out, **arguments)


def passages_of(texts, date=None):
    document, offset = Document("id", "-", date), 0
    for number, text in enumerate(texts, 1):
        yield Passage(document, offset, text, is_last=number == len(texts))
        offset += len(text)


def versions(passages):
    return {part.version for batch in make_batches(passages) for part in batch}


documents = st.lists(st.text("ab ", max_size=30), min_size=1, max_size=4).map(passages_of).map(list)


@given(st.lists(documents | st.just([Failure("x", "bad")])), st.integers(1, 50))
def test_batches_keep_every_item_in_order_and_within_their_size(groups, size):
    items = [item for group in groups for item in group]
    made = list(make_batches(items, size))
    assert [getattr(item, "passage", item) for batch in made for item in batch] == items
    for batch in made:
        length = sum(len(item.passage.text) for item in batch if isinstance(item, Part))
        assert batch and (length <= size or len(batch) == 1)


def test_a_version_follows_the_text_and_date_but_not_the_cuts():
    version = versions(passages_of(["a", "b"]))
    assert len(version) == 1 and version == versions(passages_of(["ab"]))
    assert version != versions(passages_of(["a", "c"]))
    assert version != versions(passages_of(["a", "b"], "2020"))


def test_a_long_document_streams_and_its_end_still_sets_its_version(tmp_path, monkeypatch):
    monkeypatch.setattr(batches, "MAX_LOOKAHEAD", 5)
    document, found = Document("id", str(tmp_path / "long.txt")), set()
    for ending in "ab":
        Path(document.source).write_text("word" * 100 + ending)
        passages = (Passage(document, 4 * n, "word", is_last=False) for n in range(100))
        found.add(next(make_batches(passages, 4))[0].version)
        assert next(passages).offset < 20
    assert len(found) == 2


@pytest.mark.parametrize("processes", [1, 3])
def test_any_number_of_workers_gives_the_records_of_one_process_in_order(
    shipped, traps, tmp_path, out, processes
):
    folder = write_documents(tmp_path / "in", {0: "Dawdle"})
    extract_files([folder], out, processes=processes, settings=PipelineSettings(str(traps.model)))
    assert read(out) == in_one_process(shipped, folder)
    assert len({call[0] for call in traps.calls()}) == processes
    assert {path.name for path in tmp_path.iterdir()} == {"in", "out.jsonl"}
    assert not multiprocessing.active_children()


def test_spawned_workers_give_the_same(shipped, tmp_path, out, monkeypatch):
    monkeypatch.setattr(workers, "START_METHOD", "spawn")
    folder = write_documents(tmp_path / "in")
    extract_files([folder], out, processes=1)
    assert read(out) == in_one_process(shipped, folder)


def test_a_small_input_starts_one_worker(traps, tmp_path, out):
    folder = write_documents(tmp_path / "in", n_documents=1)
    extract_files([folder], out, processes=8, settings=PipelineSettings(str(traps.model)))
    assert (traps.state / "log").read_text().count("Workers") == 1


def test_progress_shows_only_on_request(tmp_path, out, capsys):
    folder = write_documents(tmp_path / "in", n_documents=1)
    for progress in (False, True):
        extract_files([folder], out, progress=progress)
        assert ("/6.04k" in capsys.readouterr().err) == progress


def test_new_words_do_not_stay_in_a_worker(shipped):
    extractor = Extractor(PipelineSettings())
    extractor.nlp = shipped
    extractor.extract(next(make_batches(passages_of(["Zorblat ate figs."]))))
    assert "Zorblat" not in shipped.vocab.strings


def test_a_killed_worker_loses_nothing_and_only_the_culprit_is_set_aside(
    shipped, traps, tmp_path, out
):
    folder = write_documents(tmp_path / "in", {1: "Killonce"})
    for name, cue in [("03a", "Killalways"), ("03b", "Al"), ("04a", "Raisealways")]:
        (folder / f"{name}.txt").write_text(f"{cue} sold the boat.")  # they share batches
    notices = []
    settings = PipelineSettings(str(traps.model))
    report = extract_files([folder], out, processes=2, settings=settings, on_notice=notices.append)
    assert [notice.message for notice in notices] == [
        f"set aside {folder / '03a.txt'}: it keeps killing its worker (SIGKILL)",
        f"set aside {folder / '04a.txt'}: KeyError: 'a bug'",
    ]
    assert (traps.state / "killed").exists() and report.failed == 2
    expected = in_one_process(shipped, folder)
    assert read(out) == [record for record in expected if not record["doc_id"].endswith("a.txt")]


def test_workers_that_cannot_start_blame_no_document(traps, tmp_path, out):
    (traps.state / "doomed").touch()
    with pytest.raises(OSError, match="die as they start"):
        extract_files(
            write_documents(tmp_path / "in"), out, settings=PipelineSettings(str(traps.model))
        )
    assert [path.name for path in tmp_path.iterdir()] == ["in"]


def test_a_resume_extracts_only_the_rest_and_reports_the_whole(shipped, traps, tmp_path, out):
    folder = write_documents(tmp_path / "in")
    (folder / "00a.txt").write_text("")
    arguments = {"settings": PipelineSettings(str(traps.model)), "save_text": tmp_path / "t.jsonl"}
    cut_short([folder], out, processes=2, **arguments)
    traps.reset()
    report = extract_files([folder], out, processes=1, **arguments)
    assert [call[3][:7] for call in traps.calls()] == ["['Ship3", "['Ship4", "['Ship5"]
    assert read(out) == in_one_process(shipped, folder)
    assert (
        report.documents == len(read(tmp_path / "t.jsonl")) == 7 and report.problems["empty"] == 1
    )


def test_a_resume_with_anything_else_is_refused_until_restart(traps, tmp_path, out):
    folder = write_documents(tmp_path / "in")
    out.write_text("earlier")
    cut_short([folder], out)
    for cause, arguments in [
        ("settings", {"settings": PipelineSettings(threshold=0.9)}),
        ("settings", {"options": ReadOptions(date="2020")}),
        ("model", {"settings": PipelineSettings(str(traps.model))}),
    ]:
        with pytest.raises(ValueError, match=f"differs in its {cause}.*--restart"):
            extract_files([folder], out, **arguments)
    write_documents(folder, {5: "Al"})  # of the same size, and not reached yet
    with pytest.raises(ValueError, match="differs in its inputs"):
        extract_files([folder], out)
    assert out.read_text() == "earlier"
    assert extract_files([folder], out, restart=True).documents == 6


def test_standard_input_resumes_only_with_the_same_text(tmp_path, out, monkeypatch):
    rows = [json.dumps({"text": f"Ship{n} left Oban.{' ' * 6000}"}) + "\n" for n in range(5)]
    options = ReadOptions(input_format="jsonl")

    def run(function, lines):
        (tmp_path / "piped").write_text("".join(lines))
        with (tmp_path / "piped").open() as stdin:
            monkeypatch.setattr(sys, "stdin", stdin)
            return function(["-"], out, options=options)

    run(cut_short, rows)
    for other in (rows[::-1], rows[:2]):
        with pytest.raises(ValueError, match="differs in its inputs"):
            run(extract_files, other)
    run(extract_files, rows)
    assert [record["subject"]["text"] for record in read(out)] == [f"Ship{n}" for n in range(5)]


def test_a_damaged_or_later_journal_is_named(tmp_path, out):
    folder = write_documents(tmp_path / "in")
    with closing(sqlite3.connect(journal_path(out))) as db:
        db.execute("PRAGMA user_version = 99")
    with pytest.raises(ValueError, match="later en-cte"):
        extract_files([folder], out)
    journal_path(out).write_text("no database" * 100)
    with pytest.raises(OSError, match="cte-journal is damaged"):
        extract_files([folder], out)


@pytest.mark.parametrize("ending", [signal.SIGKILL, signal.SIGINT], ids=["kill", "Ctrl-C"])
def test_after_a_kill_the_same_command_resumes(shipped, traps, tmp_path, out, ending):
    folder = write_documents(tmp_path / "in", {3: "Holdhere"})
    out.write_text("earlier")
    (traps.state / "hold").touch()
    settings = PipelineSettings(str(traps.model))
    command = [*COMMAND, folder, "-o", out, "-m", traps.model, "-j", "1"]
    process = subprocess.Popen(
        command,
        env=os.environ | traps.environment,
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    try:
        wait_until(lambda: len(traps.calls()) == 4)
        with pytest.raises(OSError, match="Another run is writing"):
            extract_files([folder], out, settings=settings, restart=True)
        # A terminal signals the whole group; after a kill the workers must leave by themselves.
        (os.killpg if ending == signal.SIGINT else os.kill)(process.pid, ending)
        errors = process.communicate(timeout=60)[1]
    finally:
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
    if ending == signal.SIGINT:
        assert process.returncode == 130
        assert errors.count("\n") == 1 and "Interrupted" in errors and "resume" in errors
    assert out.read_text() == "earlier"
    traps.reset()
    extract_files([folder], out, settings=settings)
    assert len(traps.calls()) <= 4 and read(out) == in_one_process(shipped, folder)
    assert {path.name for path in tmp_path.iterdir()} == {"in", "out.jsonl"}


def test_a_closed_pipe_ends_an_endless_input_with_one_line():
    endless = "while True: print('The dam opened in 1936.', ' ' * 3000, end='\\n\\n')"
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with (
        subprocess.Popen([sys.executable, "-c", endless], **pipes) as source,
        subprocess.Popen(COMMAND, stdin=source.stdout, **pipes) as process,
    ):
        assert json.loads(process.stdout.readline())["subject"]["text"] == "The dam"
        process.stdout.close()
        errors = process.stderr.read()
        source.kill()
    assert process.returncode == 141 and errors.count("\n") == 1 and "closed the pipe" in errors


def test_a_full_disk_is_one_line():
    with Path("/dev/full").open("w") as full:
        environment = {k: v for k, v in os.environ.items() if k != "PYTHONUNBUFFERED"}
        result = subprocess.run(
            COMMAND, input=b"Bo ate figs.", stdout=full, stderr=subprocess.PIPE, env=environment
        )
    assert result.returncode == 1
    assert result.stderr == b"spacy-cte: Cannot write the output: No space left on device.\n"
