import json
import subprocess
import sys

import pytest
from conftest import LABELS
from typer.testing import CliRunner

from spacy_cte.cli import app
from spacy_cte.documents import readers
from spacy_cte.knowledge.build import build_kb
from spacy_cte.knowledge.entities import Entity

TEXT = "Zoë Adler opened a café in Ghent.\r\nShe closed it\r\nin 2019.\r\n"


def run(*arguments, input=None):
    return CliRunner().invoke(app, list(map(str, arguments)), input=input)


def parse(output):
    return [json.loads(line) for line in output.splitlines()]


@pytest.fixture
def memo(tmp_path):
    path = tmp_path / "memo.txt"
    path.write_bytes(TEXT.encode("utf-8-sig"))
    return path


def test_offsets_point_into_the_file_as_written(memo):
    first, second = parse(run("extract", memo).stdout)
    assert (first["doc_id"], first["subject"]["offsets"]) == (str(memo), [[0, 9]])
    assert TEXT[slice(*second["constraints"][0]["offsets"][0])] == "in 2019"


def test_standard_input_and_an_output_file_give_the_same_records(memo, tmp_path):
    assert run("extract", "-o", tmp_path / "out.jsonl", input=memo.read_bytes()).exit_code == 0
    expected = [record | {"doc_id": "-"} for record in parse(run("extract", memo).stdout)]
    assert parse((tmp_path / "out.jsonl").read_text(encoding="utf-8")) == expected


def test_cutting_a_long_file_changes_no_record(memo, monkeypatch):
    whole = run("extract", memo).stdout
    monkeypatch.setattr(readers, "MAX_PART", 10)
    assert len(list(readers.split_passages("memo", TEXT))) == 2
    assert run("extract", memo).stdout == whole


def test_the_table_shows_limits_and_keeps_text_as_text():
    text = "Bo did not paint the [red] \x1b[2Jdoor in May."
    table = run("extract", "--format", "table", input=text).stdout
    assert "negated" in table and "in May" in table and "[red]" in table and "\x1b[2J" not in table


@pytest.mark.parametrize("content", [None, "café".encode("cp1252"), "a cafe".encode("utf-16-le")])
def test_a_bad_file_is_named_and_the_rest_go_on(memo, tmp_path, content):
    if content:
        (tmp_path / "bad.txt").write_bytes(content)
    result = run("extract", tmp_path / "bad.txt", memo)
    assert (result.exit_code, len(parse(result.stdout))) == (1, 2)
    assert "bad.txt" in result.stderr


def test_a_failed_run_keeps_the_earlier_output_and_the_input(memo, tmp_path):
    (tmp_path / "out.jsonl").write_text("earlier")
    assert run("extract", tmp_path / "typo.txt", "-o", tmp_path / "out.jsonl").exit_code == 1
    for command in ("extract", "evaluate"):
        assert "also an input" in str(run(command, memo, "-o", memo).exception)
    assert run("extract", memo, "-o", tmp_path / "out.xyz").exit_code == 2
    assert (tmp_path / "out.jsonl").read_text() == "earlier"
    assert memo.read_bytes() == TEXT.encode("utf-8-sig")
    assert {path.name for path in tmp_path.iterdir()} == {"out.jsonl", "memo.txt"}


@pytest.mark.parametrize("command", ["extract", "phrases"])
def test_redirected_input_is_not_overwritten(memo, command):
    with memo.open("rb") as stdin:
        arguments = [sys.executable, "-m", "spacy_cte", command, "-", "-o", memo]
        result = subprocess.run(arguments, stdin=stdin, capture_output=True, text=True, check=False)
    assert "also an input" in result.stderr


def test_the_base_is_not_overwritten(memo, tmp_path):
    base = tmp_path / "toy.kb"
    build_kb([Entity("Q7", "Ghent")], base)
    result = run("extract", memo, "--kb", base, "-o", base, "--format", "jsonl")
    assert "also an input" in str(result.exception)


def test_records_carry_links(memo, tmp_path):
    build_kb([Entity("Q7", "Ghent", "a city in Belgium", sitelinks=150)], tmp_path / "toy.kb")
    first, _ = parse(run("extract", memo, "--kb", tmp_path / "toy.kb").stdout)
    assert first["constraints"][0]["links"] == [{"id": "Q7", "label": "Ghent", "offsets": [27, 32]}]


def test_evaluate_scores_sentences_alone_or_joined(tmp_path):
    labels = "Bo ate figs in May.\n  Bo | ate | figs | T: in May\nAl sang.\n  Al | sang |\n"
    (tmp_path / "gold.txt").write_text(labels)
    for size in (1, 2):
        run("evaluate", tmp_path / "gold.txt", "--paragraphs", size, "-o", tmp_path / "scores.json")
        scores = json.loads((tmp_path / "scores.json").read_text())
        assert scores["tuples_f"] == scores["constraints_per_type"]["temporal"]["f"] == 1


def test_a_fault_of_the_input_is_one_line(tmp_path):
    (tmp_path / "gold.txt").write_text(LABELS.replace("D: prediction", "D: hunch"))
    command = [sys.executable, "-m", "spacy_cte", "evaluate", tmp_path / "gold.txt"]
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    assert result.returncode == 1
    assert result.stderr.count("\n") == 1 and "gold.txt, line 2" in result.stderr
