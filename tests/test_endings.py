"""The command as a process of its own: how it starts, and how it ends when things go wrong."""

import json
import os
import resource
import signal
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import pytest
from saved_records import make_records, save
from traps import Traps, write_documents

from spacy_cte.documents.extractor import PipelineSettings
from spacy_cte.documents.runner import extract_files

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="signals, limits and /dev/full")
COMMAND = [sys.executable, "-m", "spacy_cte"]
RESUME = " The same command will resume where this one stopped."


def start(*arguments, command=COMMAND, environment=None, max_file=None, **streams):
    def prepare():
        signal.signal(signal.SIGINT, signal.SIG_DFL)
        if max_file:
            resource.setrlimit(resource.RLIMIT_FSIZE, (max_file, max_file))

    return subprocess.Popen(
        [*command, *map(str, arguments)],
        env=os.environ | {"PYTHONUNBUFFERED": ""} | (environment or {}),
        text=True,
        start_new_session=True,
        preexec_fn=prepare,
        **{"stderr": subprocess.PIPE} | streams,
    )


def ending(process):
    """The exit status, and all of standard error."""
    try:
        errors = process.communicate(timeout=120)[1]
    finally:
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
    return process.returncode, errors


@pytest.fixture(scope="module")
def traps(tmp_path_factory):
    return Traps(tmp_path_factory.mktemp("traps"))


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return write_documents(tmp_path_factory.mktemp("in"), {3: "Holdhere"})


@pytest.fixture(scope="module")
def unbroken(folder, tmp_path_factory):
    path = tmp_path_factory.mktemp("unbroken") / "out.jsonl"
    assert extract_files(folder, path).records >= 6
    return path.read_bytes()


@pytest.fixture
def out(tmp_path):
    (tmp_path / "out.jsonl").write_text("earlier")
    return tmp_path / "out.jsonl"


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    records = [record | {"doc_id": str(n)} for record in make_records() for n in range(20)]
    return save(records, tmp_path_factory.mktemp("saved") / "saved.jsonl")


def test_extract_imports_no_other_command_or_format(folder):
    process = start(
        "extract", folder, "-q", environment={"PYTHONVERBOSE": "1"}, stdout=subprocess.DEVNULL
    )
    lines = ending(process)[1].splitlines()
    modules = {line.split("'")[1] for line in lines if line.startswith("import '")}
    assert "spacy_cte.documents.formats.text" in modules
    unneeded = """cli.export cli.kb cli.workflow training corpus documents.graph documents.viewer
        documents.formats.html documents.exports.terminal documents.saved.schema""".split()
    assert not modules & {f"spacy_cte.{name}" for name in unneeded}


@pytest.mark.parametrize(
    ("command", "library"),
    [
        (COMMAND, "spacy"),
        ([Path(sys.executable).with_name("spacy-cte")], "spacy"),
        (COMMAND, "threadpoolctl"),
        (COMMAND, "w3lib"),
    ],
    ids=["module", "script", "worker", "command"],
)
def test_ctrl_c_during_an_import(command, library, folder, tmp_path):
    # Compiled libraries turn it into an error of their own, as this one does.
    (tmp_path / f"{library}.py").write_text(
        "import os, signal, time\n"
        "try:\n    os.killpg(0, signal.SIGINT)\n    time.sleep(60)\n"
        "except KeyboardInterrupt as error:\n    raise ImportError('failed') from error\n"
    )
    process = start("extract", folder, command=command, environment={"PYTHONPATH": str(tmp_path)})
    assert ending(process) == (130, "spacy-cte: Interrupted.\n")


@pytest.mark.parametrize(
    ("sent", "processes", "expected"),
    [
        (signal.SIGKILL, 1, (-signal.SIGKILL, "")),
        (signal.SIGINT, 1, (130, f"spacy-cte: Interrupted.{RESUME}\n")),
        (signal.SIGINT, 2, (130, f"spacy-cte: Interrupted.{RESUME}\n")),
    ],
    ids=["kill", "Ctrl-C", "Ctrl-C, two workers"],
)
def test_after_a_signal_the_same_command_resumes(
    traps, folder, unbroken, out, sent, processes, expected
):
    traps.reset()
    (traps.state / "hold").touch()
    settings = PipelineSettings(str(traps.model))
    arguments = ["extract", folder, "-o", out, "-m", traps.model, "-j", processes]
    process = start(*arguments, environment=traps.environment)
    try:
        deadline = time.monotonic() + 120
        while len(traps.calls()) < 2 + 2 * processes:
            assert time.monotonic() < deadline
            time.sleep(0.05)
        time.sleep(0.3)  # for the first batch to reach the journal
        with pytest.raises(OSError, match="Another run is writing"):
            extract_files(folder, out, settings=settings, restart=True)
    finally:
        # A terminal signals the whole group; after a kill the workers must leave by themselves.
        (os.killpg if sent == signal.SIGINT else os.kill)(process.pid, sent)
        found = ending(process)
    assert (found, out.read_text()) == (expected, "earlier")
    traps.reset()
    extract_files(folder, out, settings=settings)
    assert len(traps.calls()) < 6 and out.read_bytes() == unbroken
    assert list(out.parent.iterdir()) == [out]


@pytest.mark.parametrize("processes", [1, 2])
def test_after_a_full_disk_the_same_command_resumes(out, tmp_path_factory, processes):
    folder = tmp_path_factory.mktemp("in")
    for number in range(4):
        (folder / f"{number}.txt").write_text(f"Ship{number} left{' ' * 9000}Oban. Bo ate figs.")
        (folder / f"{number}b.txt").write_text(f"Al sang{' ' * 30_000}in May.")
    process = start("extract", folder, "-o", out, "-j", processes, max_file=100_000)
    assert ending(process) == (1, f"spacy-cte: Cannot write the output: File too large.{RESUME}\n")
    assert out.read_text() == "earlier"
    extract_files(folder, out)
    extract_files(folder, out.with_name("whole.jsonl"))
    assert out.read_bytes() == out.with_name("whole.jsonl").read_bytes()


def test_a_full_disk_under_standard_output():
    with Path("/dev/full").open("w") as full:
        process = start("extract", stdin=subprocess.PIPE, stdout=full)
        process.stdin.write("Bo ate figs.")
        message = "spacy-cte: Cannot write the output: No space left on device.\n"
        assert ending(process) == (1, message)


def test_a_full_disk_leaves_an_earlier_page_whole(saved, out):
    process = start("view", "-o", out, stdin=subprocess.PIPE, max_file=10_000)
    process.stdin.write(saved.read_text().splitlines()[0])  # only the page is too large
    assert ending(process) == (1, "spacy-cte: Cannot write the output: File too large.\n")
    assert (out.read_text(), list(out.parent.iterdir())) == ("earlier", [out])


def test_ctrl_c_leaves_an_earlier_export_whole(saved, out):
    process = start("export", "-o", out, stdin=subprocess.PIPE)
    process.stdin.write(saved.read_text())  # more than a pipe holds, so it is being read
    process.stdin.flush()
    os.killpg(process.pid, signal.SIGINT)
    assert ending(process) == (130, "spacy-cte: Interrupted.\n")
    assert (out.read_text(), list(out.parent.iterdir())) == ("earlier", [out])


@pytest.mark.parametrize("processes", [1, 2])
def test_a_closed_pipe_ends_an_endless_input(processes):
    endless = "while True: print('The dam opened in 1936.', ' ' * 3000, end='\\n\\n')"
    source = start("-c", endless, command=[sys.executable], stdout=subprocess.PIPE)
    process = start("extract", "-j", processes, stdin=source.stdout, stdout=subprocess.PIPE)
    source.stdout.close()
    first = process.stdout.readline()
    process.stdout.close()
    message = "spacy-cte: Stopped, because the reader of the output closed the pipe.\n"
    assert ending(process) == (141, message)
    assert json.loads(first)["subject"]["text"] == "The dam"
    ending(source)


def test_a_closed_pipe_may_be_that_of_the_messages_too(saved):
    streams = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    process = start("export", saved, "--format", "turtle", **streams)
    assert process.stdout.readline().startswith("@prefix")
    process.stdout.close()
    assert process.wait(120) == 141


def test_closed_standard_streams_are_one_line():
    process = start("-c", '"$@" export <&- >&-', "sh", *COMMAND, command=["sh"])
    assert ending(process) == (1, "spacy-cte: cannot read -: Bad file descriptor\n")


def test_a_second_ctrl_c_does_not_cut_the_ending_short(folder, tmp_path):
    (tmp_path / "w3lib.py").write_text(
        "import os, signal, tqdm\n"
        "write = tqdm.tqdm.write\n"
        "def press(): os.kill(os.getpid(), signal.SIGINT)\n"
        "tqdm.tqdm.write = lambda *line, **to: (press(), write(*line, **to))\n"
        "press()\n"
    )
    process = start("extract", folder, environment={"PYTHONPATH": str(tmp_path)})
    assert ending(process) == (130, "spacy-cte: Interrupted.\n")
