"""Each format is read back with the library that its users have."""

import csv
import gzip
import json
import re
import shutil
import sys
from pathlib import Path

import networkx
import pandas
import pyarrow.parquet
import pytest
import rdflib
import typer
from hypothesis import given, settings
from hypothesis import strategies as st
from pyoxigraph import RdfFormat, Store
from saved_records import STATUSES, clause, english, link, make_records, record_of, save
from spacy.tokens import DocBin
from typer.testing import CliRunner

from spacy_cte.cli.export import export
from spacy_cte.cli.view import view
from spacy_cte.corpus.brat import read_brat
from spacy_cte.documents.exports.writers import Format, check_output
from spacy_cte.documents.saved.blanks import blanks_path
from spacy_cte.export import read_records, to_frame, to_graph, to_networkx, to_records, write

ROOT = Path(__file__).parent.parent
CTE = rdflib.Namespace("urn:spacy-cte:term:")


@pytest.fixture
def records():
    records = make_records(date="2021-05-04")
    link(records[0]["object"], "Q42", "Norvex Marine")
    return [record | {"doc_fields": {"author": "Zoë", "issue": 7}, "page": 2} for record in records]


def written(records, path):
    write(records, path)
    return path


def read_csv(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def run(*arguments, input=None):
    app = typer.Typer()
    app.command()(export)
    app.command()(view)
    return CliRunner().invoke(app, list(map(str, arguments)), input, catch_exceptions=False)


def test_csv_parquet_and_frame_hold_the_same_rows(records, tmp_path):
    frame = to_frame(records)
    assert dict(zip(frame.relation, frame.status, strict=True)) == STATUSES
    sale = frame.iloc[2]
    assert (sale.arguments, sale.spatial, sale.date_end) == (
        "to Kestrel Lines",
        "in Oban",
        "2012-03",
    )
    assert (sale["doc_fields.author"], sale["doc_fields.issue"], sale.page) == ("Zoë", "7", 2)
    assert frame.object_kb_id[0] == "Q42"
    assert frame.other_constraints.iloc[-1] == "causal: because it leaks"
    types = frame.dtypes.to_dict()
    assert pandas.read_csv(written(records, tmp_path / "t.csv"), dtype=types).equals(frame)
    table = pyarrow.parquet.read_table(written(records, tmp_path / "t.parquet"))
    assert table.to_pandas().astype(types).equals(frame)


def test_a_kept_field_of_a_later_record_gets_its_column(records):
    records[-1]["doc_fields"] = {"desk": "ports"}
    assert to_frame(records)["doc_fields.desk"].dropna().tolist() == ["ports"]


@pytest.mark.parametrize("text", ["=1+1", "+1", "-1", "@SUM(A1)", " =1", "\t=1", "\r=1"])
def test_no_csv_cell_is_a_formula(text, tmp_path):
    record = record_of(text, "is", "x", doc_id=text) | {"doc_fields": {"note": text}}
    [row] = read_csv(written([record], tmp_path / "t.csv"))
    cells = [row[name] for name in ("doc_id", "subject", "sentence", "text", "doc_fields.note")]
    assert [cell[0] for cell in cells] == ["'"] * 5


def test_graphml_is_the_networkx_graph(records, tmp_path):
    records += make_records(clause("Ada Byrne", "founded", "Norvex Marine"), "b.txt")
    expected = to_networkx(records)
    found = networkx.read_graphml(written(records, tmp_path / "g.graphml"), force_multigraph=True)
    for *_, edge in found.edges(data=True):
        edge["evidence"] = json.loads(edge["evidence"])
    assert dict(found.nodes(data=True)) == dict(expected.nodes(data=True))
    assert dict(found.edges) == json_values(dict(expected.edges))
    edges = {edge["relation"]: edge for *_, edge in found.edges(data=True)}
    assert {name: edge["status"] for name, edge in edges.items()} == STATUSES
    assert {name for name, edge in edges.items() if edge["plain"]} == {"founded", "is"}
    assert edges["bought"]["label"] == "bought [attribution: the union]"
    assert [item["doc_id"] for item in edges["founded"]["evidence"]] == ["a.txt", "b.txt"]
    assert found.nodes["Q42"] == {"label": "Norvex Marine", "kind": "entity", "kb_id": "Q42"}


def json_values(mapping):
    return {key: json.loads(json.dumps(value)) for key, value in mapping.items()}


def test_turtle_asserts_only_plain_facts(records, tmp_path):
    graph = rdflib.Graph().parse(written(records, tmp_path / "g.ttl"))

    def label(node):
        return str(graph.value(node, rdflib.RDFS.label))

    facts = {label(p): fact for fact, p in graph.subject_objects(rdflib.RDF.predicate)}
    statuses = {name: str(graph.value(fact, CTE.status)) for name, fact in facts.items()}
    assert statuses == {name.lower(): status for name, status in STATUSES.items()}
    direct = {tuple(map(label, triple)) for triple in graph if ":relation:" in triple[1]}
    assert direct == {("Ada Byrne", "founded", "Norvex Marine"), ("Ivo Marsh", "is", "a pilot")}
    assert str(graph.value(facts["led"], rdflib.RDF.object)) == "http://www.wikidata.org/entity/Q42"
    condition = graph.value(facts["joins"], CTE.constraint)
    assert label(condition) == "If the vote passes"
    assert str(graph.value(condition, CTE.role)) == "condition"
    assert label(graph.value(facts["bought"], CTE.attribution)) == "the union"
    evidence = graph.value(facts["founded"], CTE.evidence)
    assert str(graph.value(evidence, CTE.sentence)) == "Ada Byrne founded Norvex Marine."


def test_the_documented_query_says_what_held_in_2012(records, tmp_path):
    times = "since 2010", "since 2013", "until 2011", "until May 2012", "on 31 December 2012"
    labels = "".join(clause("Ivo Marsh", "ran", "", f"T: {time}") for time in times)
    path = written(records + make_records(labels, "b.txt"), tmp_path / "g.ttl")
    [query] = re.findall(
        r"```sparql\n(.*?)```", (ROOT / "docs/exports.md").read_text("utf-8"), re.S
    )
    store = Store()
    store.load(path=path, format=RdfFormat.TURTLE)
    found = sorted(row["claim"].value for row in store.query(query))
    sale = "to Kestrel Lines [spatial: in Oban] [temporal: in March 2012]"
    assert found == [
        "Ada Byrne led Norvex Marine [temporal: from 2009 to 2017]",
        "Ivo Marsh ran [temporal: on 31 December 2012]",
        "Ivo Marsh ran [temporal: since 2010]",
        "Ivo Marsh ran [temporal: until May 2012]",
        f"Norvex Marine sold ferries {sale}",
        f"Norvex Marine sold tugs {sale}",
    ]
    assert sorted(str(row.claim) for row in rdflib.Graph().parse(path).query(query)) == found


def test_neo4j_files_keep_the_importers_rules(records, tmp_path):
    records[0]["heading"] = "two\nlines"
    folder = written(records, tmp_path / "g.neo4j")
    tables = {path.stem: read_csv(path) for path in folder.glob("*.csv")}
    links = tables.pop("relationships")
    rows = [row for table in tables.values() for row in table]
    by_id = {row["id:ID"]: row for row in rows}
    assert len(by_id) == len(rows)
    assert {row[end] for row in links for end in (":START_ID", ":END_ID")} == by_id.keys()
    patterns = {"boolean": "true|false", "date": r"(\d{4}-\d\d-\d\d)?", "double": r"[\d.]+"}
    patterns |= {"int": r"\d*", "long": r"\d+"}
    for name, value in (cell for row in rows for cell in row.items()):
        assert re.fullmatch(patterns.get(name.partition(":")[2], ".*"), value), name
    claims = {row["relation"]: row for row in tables["claims"]}
    assert {name: row["status"] for name, row in claims.items()} == STATUSES
    assert (claims["led"][":LABEL"], claims["bought"][":LABEL"]) == ("Claim;Asserted", "Claim")
    assert claims["sold"]["last_day:date"] == "2012-03-31"
    sale = [row for row in links if row[":START_ID"] == claims["sold"]["id:ID"]]
    assert {row[":TYPE"]: by_id[row[":END_ID"]].get("label") for row in sale} == {
        "SUBJECT": "Norvex Marine",
        "OBJECT": "tugs",
        "ARGUMENT": "Kestrel Lines",
        "PLACE": "Oban",
        "EVIDENCE": None,
    }


def test_a_docbin_gives_its_records_back(records, tmp_path):
    records += make_records(clause("Norvex", "opened", "", "T: on Monday"), "b.txt", "2021-05-04")
    records[-1].update(doc_fields=None, page=None)
    docs = DocBin().from_disk(written(records, tmp_path / "t.spacy")).get_docs(english().vocab)
    assert list(to_records(docs)) == [record | {"heading": None} for record in records]


def test_a_docbin_follows_another_tokenizer(tmp_path):
    record = record_of("Nor", "ve", "x")
    record.update(sentence="Norvex", sentence_offsets=[0, 6])
    record["relation"]["offsets"], record["object"]["offsets"] = [[3, 5]], [[5, 6]]
    [doc] = DocBin().from_disk(written([record], tmp_path / "t.spacy")).get_docs(english().vocab)
    assert [token.text for token in doc] == ["Nor", "ve", "x"]


def test_brat_events_are_the_tuples(records, tmp_path):
    del records[1]  # so that the quotes have a gap
    [document] = read_brat(written(records, tmp_path / "t.brat"))
    assert document.text.splitlines() == list(dict.fromkeys(r["sentence"] for r in records))
    events = [
        {role: document.entities[target].text for role, target in event.arguments}
        | {a.type: a.value for a in document.attributes if a.target == event.id}
        | {event.type: document.entities[event.trigger].text}
        for event in document.events.values()
    ]
    assert [event.get("Subject") for event in events[:-1]] == [
        record["subject"]["text"] for record in records[:-1]
    ]
    assert events[3].items() >= {("Relation", "did not own"), ("Negated", None)}
    assert events[4]["Attribution"] == "the union"
    assert events[5]["Conditional"] == "If the vote passes"
    assert (events[6]["Modality"], events[7]["Mood"]) == ("possibility", "question")
    assert (events[8]["Implied"], events[8]["ImpliedWord"]) == ("a pilot", "is")
    assert "Causal*:Phrase" in (tmp_path / "t.brat/annotation.conf").read_text()


def test_brat_joins_overlapping_quotes_and_keeps_ids_inside_its_folder(tmp_path):
    first, second = (record_of("Pilots", "carry:\n-", "maps", "../../x", 50) for _ in range(2))
    second.update(sentence="Pilots carry:\n- maps\n- flares", sentence_offsets=[50, 79])
    second["object"].update(text="flares", offsets=[[73, 79]])
    [document] = read_brat(written([first, second], tmp_path / "t.brat"))
    assert document.path.name == "000001-_x.ann"
    assert document.text == "Pilots carry: - maps - flares\n"
    assert len(document.events) == 2


def test_a_tuple_is_left_out_whole_if_its_quote_lacks_a_field(records, tmp_path, caplog):
    records[6]["constraints"][0]["offsets"] = [[5000, 5010]]
    records[0]["object"]["links"][0]["offsets"][1] = 2**40
    [document] = read_brat(written(records, tmp_path / "t.brat"))
    assert len(document.events) == len(records) - 2
    assert "left out" in caplog.text


def test_carb_rows_keep_constraints_and_context(records, tmp_path):
    lines = written(records, tmp_path / "t.carb").read_text("utf-8").splitlines()
    rows = {row[2]: row for row in (line.split("\t") for line in lines)}
    assert rows["led"][1:] == ["1.0", "led", "Ada Byrne", "Norvex Marine", "from 2009 to 2017"]
    assert rows["bought"][-1] == "C: reported (the union)"
    marked = {name for name, row in rows.items() if row[-1].startswith("C: ")}
    assert marked == {name for name, status in STATUSES.items() if status != "asserted"}


AWKWARD = st.text(
    st.sampled_from("ab Z<>&\"'\\,;|=#%\t\r\n\x00\x0b\x85\u2028\uffffé😀"), max_size=8
)
WORDS = AWKWARD.map(lambda text: f"x{text}y")


@settings(max_examples=25)
@given(WORDS, WORDS, WORDS, WORDS)
def test_any_text_leaves_every_format_readable(tmp_path_factory, subject, relation, object, name):
    records = [record_of(subject, relation, object, name)]
    link(records[0]["object"], name, name)
    path = tmp_path_factory.mktemp("formats") / "t"

    def to(suffix):
        return written(records, path.with_suffix(suffix))

    assert list(read_records(to(".jsonl"))) == records
    assert len(read_csv(to(".csv"))) == 1
    assert pyarrow.parquet.read_table(to(".parquet"))["subject"].to_pylist() == [subject]
    assert networkx.read_graphml(to(".graphml")).number_of_edges() == 1
    sentences = rdflib.Graph().parse(to(".ttl")).objects(None, CTE.sentence)
    assert list(map(str, sentences)) == [records[0]["sentence"]]
    assert len((to(".neo4j") / "evidence.csv").read_text("utf-8").splitlines()) == 2
    assert len(read_brat(to(".brat"))[0].events) == 1
    assert [line.count("\t") for line in to(".carb").read_text("utf-8").splitlines()] == [4]
    [doc] = DocBin().from_disk(to(".spacy")).get_docs(english().vocab)
    assert next(to_records(doc))["object"]["offsets"] == records[0]["object"]["offsets"]


def contents(path):
    return {p.name: p.read_bytes() for p in path.iterdir()} if path.is_dir() else path.read_bytes()


@pytest.mark.parametrize("format", Format)
def test_an_output_is_replaced_only_by_a_whole_one(format, records, tmp_path):
    def failing():
        yield from records
        raise OSError("gone")

    path = tmp_path / "out"
    write([], path, format)
    empty = contents(path)
    with pytest.raises(OSError, match="gone"):
        write(failing(), path, format)
    assert contents(path) == empty
    write(records, path, format)
    assert contents(path) != empty
    write([], path, format)
    assert contents(path) == empty
    assert list(tmp_path.iterdir()) == [path]


@pytest.mark.parametrize("name", ["tuples-v1.jsonl", "extracted-v1.jsonl"])
@pytest.mark.parametrize("format", Format)
def test_stored_records_export(format, name, tmp_path):
    result = run("export", ROOT / "tests/stored" / name, "--format", format, "-o", tmp_path / "o")
    assert result.exit_code == 0
    write([], tmp_path / "empty", format)
    assert contents(tmp_path / "o") != contents(tmp_path / "empty")


@pytest.mark.parametrize("name", ["notes.txt", "000001-a_txt.ann"])
def test_a_folder_with_the_users_work_is_not_replaced(name, records, tmp_path):
    folder = written(records, tmp_path / "t.brat")
    (folder / name).write_text("mine")
    with pytest.raises(ValueError, match="did not write, or that have changed"):
        write(records, folder)
    assert (folder / name).read_text() == "mine"


def test_a_stored_folder_is_known_as_an_earlier_export(records, tmp_path):
    folder = shutil.copytree(ROOT / "tests/stored/export-v1.brat", tmp_path / "t.brat")
    assert len(read_brat(written(records, folder))[0].events) == len(records)


def test_unfit_outputs_are_refused_beforehand(tmp_path, monkeypatch):
    with pytest.raises(ValueError, match="standard output"):
        check_output(Format.PARQUET, None)
    with pytest.raises(ValueError, match="is a folder"):
        check_output(Format.CSV, tmp_path)
    with pytest.raises(ValueError, match="no format has the suffix"):
        write([], tmp_path / "t.xlsx")
    with pytest.raises(TypeError, match="read_records"):
        to_graph("tuples.jsonl")
    monkeypatch.setitem(sys.modules, "pyarrow", None)
    with pytest.raises(ImportError, match=r"pip install \S+parquet"):
        check_output(Format.PARQUET, tmp_path / "t.parquet")


def test_a_later_file_replaces_a_document(tmp_path):
    old = make_records(clause("Norvex", "won") + clause("Norvex", "grew"), "a")
    old += make_records(clause("Ivo", "left"), "b")
    files = [save(old, tmp_path / "1.jsonl"), save(old[1:2], tmp_path / "2.jsonl")]
    assert list(read_records(files)) == [old[2], old[1]]
    new = save(make_records(clause("Norvex", "lost"), "a"), tmp_path / "3.jsonl")
    assert run("export", *files, new, "-o", tmp_path / "t.csv").exit_code == 0
    assert [row["text"] for row in read_csv(tmp_path / "t.csv")] == ["Ivo left", "Norvex lost"]


@pytest.fixture
def stored_blanks(tmp_path):
    """Records of `b`, and beside them the word that `a` has no tuples any more."""
    shutil.copy(ROOT / "tests/stored/blank-v1.jsonl", blanks_path(tmp_path / "new.jsonl"))
    old = save(make_records(clause("Norvex", "won"), "a"), tmp_path / "old.jsonl")
    return old, shutil.copy(ROOT / "tests/stored/extracted-v1.jsonl", tmp_path / "new.jsonl")


def test_stored_documents_without_tuples_count_only_beside_their_records(stored_blanks, caplog):
    def ids(*files):
        return {record["doc_id"] for record in read_records(files)}

    old, new = stored_blanks
    packed = new.with_suffix(".jsonl.gz")
    packed.write_bytes(gzip.compress(new.read_bytes()))
    assert ids(old, new) == ids(old, packed) == {"b"} and ids(new, old) == {"a", "b"}
    assert "has changed" not in caplog.text
    assert ids(old, save(make_records(clause("Ivo", "left"), "c"), new)) == {"a", "c"}
    assert "has changed" in caplog.text
    write([], new)
    assert not blanks_path(new).exists()


@pytest.mark.parametrize("content, cause", [('{"version": 2}', "Upgrade"), ('{"vers', "damaged")])
def test_a_later_or_damaged_list_of_them_is_named(stored_blanks, content, cause):
    blanks_path(stored_blanks[1]).write_text(content)
    with pytest.raises(ValueError, match=f"cte-blank .*{cause}"):
        list(read_records(stored_blanks))


def test_records_as_people_save_them(records, tmp_path):
    data = save(records, tmp_path / "t.jsonl").read_bytes()
    (tmp_path / "t.jsonl.gz").write_bytes(gzip.compress(data))
    (tmp_path / "w.jsonl").write_bytes(b"\xef\xbb\xbf" + data.replace(b"\n", b"\r\n\r\n"))
    assert list(read_records(tmp_path / "t.jsonl.gz")) == records
    assert list(read_records(tmp_path / "w.jsonl")) == records
    (tmp_path / "redirected.jsonl").write_text(data.decode(), "utf-16")  # as PowerShell saves it
    assert list(read_records(tmp_path / "redirected.jsonl")) == records
    assert list(map(json.loads, run("export", input=data).stdout.splitlines())) == records
    assert "rdf:Statement" in run("export", "--format", "turtle", input=data).stdout


@pytest.mark.parametrize(
    "change, cause",
    [
        ({"negated": "false"}, "negated"),
        ({"relation": None}, "relation"),
        ({"sentence_offsets": [9, 2]}, "not a range"),
        ({"page": 2**63}, "page"),
        ({"doc_fields": {"n": json.loads("[" * 300 + "]" * 300)}}, "nested too deeply"),
        ({"schema_version": 2}, "Upgrade"),
        ({"sentence": "\ud800"}, "not one JSON record"),
    ],
)
def test_a_bad_line_is_named_and_the_rest_go_on(change, cause, records, tmp_path):
    records[1] |= change
    path = save(records, tmp_path / "t.jsonl")
    with pytest.raises(ValueError, match=f"t.jsonl: line 2 .*{cause}"):
        list(read_records(path))
    result = run("export", path)
    assert (result.exit_code, len(result.stdout.splitlines())) == (1, len(records) - 1)
    assert "line 2" in result.stderr


def test_saved_records_have_the_limits_of_other_inputs(records, tmp_path, monkeypatch):
    (tmp_path / "t.jsonl.gz").write_bytes(gzip.compress(b"\n" * 11_000_000))
    with pytest.raises(ValueError, match="unpacks to over 250 times"):
        list(read_records(tmp_path / "t.jsonl.gz"))
    monkeypatch.setattr("spacy_cte.documents.formats.source.MAX_RECORD", 100)
    with pytest.raises(ValueError, match="line 1 is longer than 100 characters"):
        list(read_records(save(records, tmp_path / "t.jsonl")))


def test_a_wrong_input_leaves_the_output_alone(records, tmp_path):
    output = save(records, tmp_path / "out.jsonl")
    before = output.read_bytes()
    documents = save([{"text": "Norvex won."}] * 500, tmp_path / "documents.jsonl")
    result = run("export", documents, tmp_path / "missing.jsonl", "-o", output)
    assert (result.exit_code, len(result.stderr.splitlines())) == (1, 12)
    assert "spacy-cte extract" in result.stderr
    with pytest.raises(ValueError, match="also an input"):
        run("export", output, "-o", output)
    assert output.read_bytes() == before


def test_view_writes_a_page(records, tmp_path, monkeypatch):
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    path = save(records, tmp_path / "t.jsonl")
    assert run("view", path, "-o", tmp_path / "page").exit_code == 0
    assert contents(Path(run("view", path).stdout.strip())) == contents(tmp_path / "page")
    monkeypatch.setattr("spacy_cte.documents.viewer.page.MAX_RECORDS", 3)
    with pytest.raises(ValueError, match="at most 3 tuples"):
        run("view", path, "-o", tmp_path / "page")
