import json
import multiprocessing
import shutil
import sqlite3
import sys
from contextlib import closing
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from traps import Traps, write_documents

from spacy_cte.documents import batches, extractor, runner
from spacy_cte.documents.batches import Part, make_batches
from spacy_cte.documents.extractor import Extractor, PipelineSettings, unpack
from spacy_cte.documents.passages import Document, Failure, Passage, ReadOptions
from spacy_cte.documents.records import extract_records
from spacy_cte.documents.runner import extract_files
from spacy_cte.documents.running import workers
from spacy_cte.documents.running.journal import journal_path, open_journal
from spacy_cte.files import DamagedFileError

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="workers must inherit the trap")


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


TEXTS = [
    "Ada Byrne founded Norvex in 2009. She did not sell it.",
    "If the tide turns, the ferry will leave Oban, the master said.",
    "A guest shall not:\n- smoke;\n- bring a dog to the hall.",
    "Chapter nine",
    "",
    "The farm sells eggs, honey and jam in Ghent, where the old mill that Bo built stood till May.",
]


@pytest.fixture(scope="module")
def alone(shipped, tmp_path_factory):
    """Files, each with its records when it is the only input."""
    folder = tmp_path_factory.mktemp("texts")
    for number, text in enumerate(TEXTS):
        (folder / f"{number}.txt").write_text(text)
    paths = sorted(map(str, folder.iterdir()))
    return {path: list(extract_records(shipped, [path], pytest.fail)) for path in paths}


@settings(max_examples=12)
@given(st.permutations(range(len(TEXTS))), st.integers(1, 300), st.integers(1, 3))
def test_order_batch_size_and_workers_change_no_record(
    shipped, alone, tmp_path_factory, order, size, processes
):
    paths, out = [list(alone)[number] for number in order], tmp_path_factory.mktemp("o") / "o.jsonl"
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(runner, "CPU_BATCH", size)
        patch.setattr(extractor, "load_pipeline", lambda *arguments: shipped)
        assert extract_files(paths, out, processes=processes).records > 5
    assert read(out) == [record for path in paths for record in alone[path]]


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
    worker = Extractor(PipelineSettings())
    worker.nlp = shipped
    worker.extract(next(make_batches(passages_of(["Zorblat ate figs."]))))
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


def test_a_hung_worker_is_replaced_and_only_its_passage_is_set_aside(
    traps, tmp_path, out, monkeypatch
):
    def wait(busy, timeout):
        """Time runs out as soon as the trap holds."""
        assert 0 < timeout < workers.HANG_SECONDS + 1
        while not (ready := multiprocessing.connection.wait(busy, 0.05)):
            if len(held) < (traps.state / "log").read_text().count("Holdhere"):
                held.append(True)
                break
        return ready

    held, notices = [], []
    monkeypatch.setattr(workers, "wait", wait)
    (traps.state / "hold").touch()
    for name in ("Holdhere", "Al"):
        (tmp_path / f"{name}.txt").write_text(f"{name} sold the boat.")
    settings = PipelineSettings(str(traps.model))
    extract_files(tmp_path, out, processes=1, settings=settings, on_notice=notices.append)
    assert [notice.message for notice in notices] == [
        f"set aside {tmp_path / 'Holdhere.txt'}: it keeps killing its worker (it hung)"
    ]
    assert [record["subject"]["text"] for record in read(out)] == ["Al"]
    assert not multiprocessing.active_children()


def test_damage_to_the_pipeline_that_shows_midway_ends_the_run(shipped, tmp_path, out, monkeypatch):
    def pipe(texts):
        if any("Ship3" in text for text in texts):
            raise DamagedFileError("toy.kb is damaged.")
        return map(shipped, texts)

    monkeypatch.setattr(extractor, "load_pipeline", lambda *arguments: shipped)
    monkeypatch.setattr(shipped, "pipe", pipe)
    out.write_text("earlier")
    with pytest.raises(ValueError, match="^toy.kb is damaged.$"):
        extract_files(write_documents(tmp_path / "in"), out, processes=2)
    assert out.read_text() == "earlier"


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


def test_a_stored_journal_replays(out):
    shutil.copy(Path(__file__).parent / "stored/journal-v1.sqlite", journal_path(out))
    with open_journal(out) as journal:
        journal.begin({"inputs": "stored"}, restart=False)
        [(_, result)] = journal.replay(make_batches(passages_of(["Bo ate figs."])))
    [[record]] = unpack(result)
    assert record["text"] == "Bo ate figs"


def test_a_damaged_or_later_journal_is_named(tmp_path, out):
    folder = write_documents(tmp_path / "in")
    with closing(sqlite3.connect(journal_path(out))) as db:
        db.execute("PRAGMA user_version = 99")
    with pytest.raises(ValueError, match="later en-cte"):
        extract_files([folder], out)
    journal_path(out).write_text("no database" * 100)
    with pytest.raises(OSError, match="cte-journal is damaged"):
        extract_files([folder], out)
