import json
import subprocess
import sys

import pytest
import spacy
from conftest import LABELS
from spacy.tokens import Span
from spacy.training import Example
from typer.testing import CliRunner

from spacy_cte.cli import COMMANDS, app
from spacy_cte.documents import cutting, readers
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
    monkeypatch.setattr(cutting, "MAX_PART", 10)
    assert len(list(readers.read_passages([str(memo)]))) == 2
    assert run("extract", memo).stdout == whole


def test_the_table_shows_limits_and_keeps_text_as_text():
    text = "Bo did not paint the [red] \x1b[2Jdoor in May."
    table = run("extract", "--format", "table", input=text).stdout
    assert "negated" in table and "in May" in table and "[red]" in table and "\x1b[2J" not in table


@pytest.mark.parametrize("content", [None, "café".encode("cp1252"), b"a\0\0\0\1cafe"])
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


def test_a_base_that_is_cut_off_stops_the_run_before_any_worker(memo, tmp_path):
    base, out = tmp_path / "toy.kb", tmp_path / "out.jsonl"
    build_kb([Entity("Q7", "Ghent")], base)
    base.write_bytes(base.read_bytes()[:5000])
    out.write_text("earlier")
    error = run("extract", memo, "--kb", base, "-o", out, "-j", 2).exception
    assert isinstance(error, ValueError) and "toy.kb is a damaged" in str(error)
    assert out.read_text() == "earlier"


def test_records_carry_links(memo, tmp_path):
    build_kb([Entity("Q7", "Ghent", "a city in Belgium", sitelinks=150)], tmp_path / "toy.kb")
    first, _ = parse(run("extract", memo, "--kb", tmp_path / "toy.kb").stdout)
    assert first["constraints"][0]["links"] == [{"id": "Q7", "label": "Ghent", "offsets": [27, 32]}]


def test_rows_carry_their_date_and_fields_and_the_report_lists_the_rest(tmp_path):
    rows = [
        {"key": "a", "body": "Bo sold the boat yesterday.", "day": "2021-05-05", "desk": "sea"},
        {"key": "b", "body": " ", "day": None, "desk": None},
        {"key": "c", "body": "Chapter nine", "day": None, "desk": None},
        {"key": "a", "body": "Bo sold the van yesterday.", "day": None, "desk": None},
    ]
    news, listing = tmp_path / "news.jsonl", tmp_path / "report.jsonl"
    news.write_text("".join(json.dumps(row) + "\n" for row in rows) + "{broken\n")
    fields = ["--text-field=body", "--id-field=key", "--date-field=day", "--keep-field=desk"]
    result = run("extract", news, *fields, "--report", listing)
    dated, undated = parse(result.stdout)
    assert (dated["doc_date"], dated["doc_fields"]) == ("2021-05-05", {"desk": "sea"})
    assert [r["constraints"][0]["date_start"] for r in (dated, undated)] == ["2021-05-04", None]
    assert dated["doc_version"] != undated["doc_version"]
    assert result.exit_code == 1 and result.stderr.splitlines()[-1] == (
        "2 tuples from 4 documents; 1 failed, 1 empty, 1 without tuples, 1 repeated id."
    )
    listed = [(notice["problem"], notice["doc_id"]) for notice in parse(listing.read_text())]
    assert listed == [("empty", "b"), ("no_tuples", "c"), ("repeated_id", "a"), ("failed", None)]


def test_offsets_point_into_the_saved_text(tmp_path):
    page = '<h1>Boats</h1><p>Zoë sold the <b>boat</b>.</p><h1>Vans</h1><p>Al sold a "van".</p>'
    (tmp_path / "page.html").write_text(page, encoding="utf-8")
    result = run("extract", tmp_path / "page.html", "--save-text", tmp_path / "text.jsonl", "-q")
    [saved], records = parse((tmp_path / "text.jsonl").read_text()), parse(result.stdout)
    assert [record["heading"] for record in records] == ["Boats", "Vans"] and not result.stderr
    for record in records:
        assert saved["text"][slice(*record["sentence_offsets"])] == record["sentence"]
        assert saved["doc_version"] == record["doc_version"]


def test_no_output_takes_the_place_of_an_input_or_of_another(memo, tmp_path):
    out = tmp_path / "out.jsonl"
    for option in ("--save-text", "--report"):
        assert "also an input" in str(run("extract", tmp_path, option, memo).exception)
        assert "of their own" in str(run("extract", memo, "-o", out, option, out).exception)
    assert run("extract", memo, "-o", tmp_path / "facts.brat").exit_code == 0
    inner = next((tmp_path / "facts.brat").glob("*.txt"))
    assert "holds the input" in str(run("extract", inner, "-o", inner.parent).exception)


def test_an_empty_folder_is_an_error(tmp_path):
    result = run("extract", tmp_path)
    assert result.exit_code == 1 and str(tmp_path) in result.stderr


def test_a_gpu_that_is_not_there_is_one_error(memo, monkeypatch):
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "")
    for arguments in (["extract", "--gpu"], ["evaluate", "--gpu-id", 0]):
        assert "GPU 0 is not available" in str(run(*arguments, memo).exception)
    assert len(parse(run("extract", memo, "--gpu-id", -1).stdout)) == 2


def test_every_command_is_listed_and_loads():
    listing = run("--help").stdout
    assert all(f" {name} " in listing for name in COMMANDS)
    assert run("kb", "fetch", "--help").exit_code == 0
    assert run("workflow", "score-relations", "--help").exit_code == 0


def test_a_version_without_tuples_removes_the_earlier_facts(tmp_path):
    def extract(output, *rows):
        lines = "".join(json.dumps({"id": key, "text": text}) + "\n" for key, text in rows)
        run("extract", "--input-format=jsonl", "--id-field=id", "-o", output, input=lines)
        return output

    first = [("a", "Bo sold the boat."), ("b", "Al sold the van."), ("c", "Chapter nine")]
    later = [("a", "Chapter nine"), ("c", ""), ("c", "Ivo sold the mill.")]
    files = [extract(tmp_path / "1.jsonl", *first), extract(tmp_path / "2.jsonl", *later)]
    assert [record["doc_id"] for record in parse(files[1].read_text())] == ["c"]
    assert [record["doc_id"] for record in parse(run("export", *files).stdout)] == ["b", "c"]
    graph = extract(tmp_path / "all.ttl", *first, *later).read_text()
    assert "the van" in graph and "the mill" in graph and "the boat" not in graph


def test_a_joined_pipeline_takes_the_settings(tmp_path):
    nlp = spacy.blank("en")
    nlp.add_pipe("cte", name="facts", config={"extension": "facts"})
    nlp.to_disk(tmp_path / "joined")
    arguments = ["extract", "-m", tmp_path / "joined", "--no-split-lists"]
    [record] = parse(run(*arguments, input="The farm sells eggs and honey.").stdout)
    assert record["object"]["text"] == "eggs and honey"


def test_relations_come_from_components_that_are_saved_disabled(tiny_encoder, tmp_path):
    nlp = spacy.blank("en")
    finder = nlp.add_pipe("syntax_re", config={"model": {"encoder": str(tiny_encoder)}})
    reference = nlp.make_doc("Ivo runs Zed")
    reference.ents = [Span(reference, 0, 1, "name"), Span(reference, 2, 3, "name")]
    finder.initialize(lambda: [Example(reference.copy(), reference)], labels=["runs"])
    ruler = nlp.add_pipe("entity_ruler", name="ner", first=True)
    ruler.add_patterns([{"label": "name", "pattern": name} for name in ("Ivo", "Zed")])
    nlp.select_pipes(disable=["ner", "syntax_re"])
    nlp.to_disk(tmp_path / "model")
    arguments = ["extract", "--relations", "-m", tmp_path / "model", "--date", "2020"]
    result = run(*arguments, "--threshold", 0, input="So Ivo runs Zed.")
    found = {(r["text"], r["head"]["offsets"][0][0], r["doc_date"]) for r in parse(result.stdout)}
    assert found == {("runs(Ivo, Zed)", 3, "2020"), ("runs(Zed, Ivo)", 12, "2020")}
    assert result.stderr == "2 relations from 1 document.\n"
    assert "JSON Lines" in str(run(*arguments, "-o", tmp_path / "out.ttl").exception)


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
