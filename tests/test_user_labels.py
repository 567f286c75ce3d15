import pytest
from conftest import labelled_docs
from spacy.tokens import DocBin
from typer.testing import CliRunner

from spacy_cte.cli import app
from spacy_cte.corpus.user_labels import read_user_labels
from spacy_cte.documents.exports.writers import Format, write_records
from spacy_cte.scoring.scorer import claims_of
from spacy_cte.training.teaching import find_cues

LINES = """\
Ferries will not sail due to ice, said Bo.
  Ferries | will not sail | | causal: due to ice | A: Bo | D: prediction
Ada, a potter, sold jugs and bowls.
  Ada | [is] | a potter
  Ada | sold | jugs
  Ada | sold | bowls
Guests may not: ¶ - feed swans
  Guests | may not .. feed | swans | D: prohibition
"""


def test_the_brat_export_reads_back_as_the_same_labels(blank, tmp_path):
    docs = labelled_docs(blank, LINES)
    found = [item.to_dict(f"d{i}") for i, doc in enumerate(docs) for item in doc._.tuples]
    write_records(found, Format("brat"), tmp_path / "brat")
    assert list(map(claims_of, read_user_labels(tmp_path / "brat"))) == list(map(claims_of, docs))


def test_each_item_of_a_brat_list_is_an_example_with_its_lead_in(tmp_path):
    (tmp_path / "a.txt").write_text("Kits hold:\n- rope\n- tape\n\nNo more.")
    spans = "T1\tRelation 5 9\thold\nT2\tPhrase 0 4\tKits\nT3\tPhrase 13 17\trope\n"
    events = "E1\tRelation:T1 Subject:T2 Object:T3\nE2\tRelation:T1 Subject:T2 Object:T4\n"
    (tmp_path / "a.ann").write_text(f"{spans}T4\tPhrase 20 24\ttape\n{events}")
    found = {d.text: [t.text for t in d._.tuples] for d in read_user_labels(tmp_path / "a.txt")}
    assert found == {
        "Kits hold:\n\n- rope": ["Kits hold rope"],
        "Kits hold:\n\n- tape": ["Kits hold tape"],
        "No more.": [],
    }
    (tmp_path / "a.ann").write_text(f"{spans}E1\tRelation:T1 Subject:T2\nA1\tMood E1 glum\n")
    with pytest.raises(ValueError, match="a.ann, line 5: Mood takes statement"):
        list(read_user_labels(tmp_path))


def test_convert_writes_a_docbin_and_names_the_kinds(tmp_path):
    (tmp_path / "labels.txt").write_text(LINES, encoding="utf-8-sig", newline="\r\n")
    arguments = ["convert", str(tmp_path / "labels.txt"), "-o", str(tmp_path / "out.spacy")]
    assert CliRunner().invoke(app, arguments).output == "3 sentences, 5 tuples; kinds: causal\n"
    assert len(DocBin().from_disk(tmp_path / "out.spacy")) == 3


def test_convert_never_writes_over_the_text_of_brat_labels(tmp_path):
    (tmp_path / "a.txt").write_text("Bo ran.")
    (tmp_path / "a.ann").write_text("T1\tRelation 3 6\tran\nE1\tRelation:T1")
    for source in (tmp_path, tmp_path / "a.ann"):
        result = CliRunner().invoke(app, ["convert", str(source), "-o", str(tmp_path / "a.txt")])
        assert "also an input" in str(result.exception)


def test_only_a_word_that_nearly_always_opens_the_new_kind_is_a_cue(blank):
    labels = "Bo ran for fear, due to ice, for Al.\n"
    labels += "  Bo | ran | | causal: for fear | causal: due to ice | X: for Al"
    assert find_cues(labelled_docs(blank, labels)[0]._.tuples) == ["due"]
