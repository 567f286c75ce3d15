"""Relations and their models, as earlier releases stored them, and as a bad copy leaves them."""

import json
import shutil
from pathlib import Path

import pytest
import spacy
import srsly
from hypothesis import given
from hypothesis import strategies as st
from spacy.tokens import DocBin, Span

from spacy_cte.relations.annotations import relation_records
from spacy_cte.relations.sentences import Entity, Link
from spacy_cte.training.relation_study.runs import read_encoder, write_encoder
from spacy_cte.training.relations.files import read_sentences

STORED = Path(__file__).parent / "stored"
EXPECTED = "[runs(Ivo, Zed), in(Zed, Oban)]"


def unpack(architecture, folder):
    shutil.unpack_archive(STORED / f"syntax_re-{architecture}-v1.zip", folder)
    return folder


def load(nlp, folder, lazy=False):
    pipe = nlp.create_pipe("syntax_re", config={"lazy": lazy})
    return pipe.from_disk(folder, exclude=["vocab"])


def found(nlp, pipe):
    doc = nlp.make_doc("Ivo runs Zed in Oban .")
    doc.ents = [Span(doc, 0, 1, "person"), Span(doc, 2, 3, "firm"), Span(doc, 4, 5, "town")]
    return str(pipe(doc)._.relations)


def test_a_docbin_gives_the_stored_record(blank):
    [doc] = DocBin().from_disk(STORED / "relations-v1.spacy").get_docs(blank.vocab)
    [relation] = doc._.relations
    assert (repr(relation), relation.head.kb_id_) == ("runs(Zoë Quill, Zed)", "Q1")
    record = json.loads((STORED / "relations-v1.jsonl").read_bytes())
    assert relation_records(doc, "a.txt") == [record]


def test_labelled_sentences():
    whole, partial = read_sentences(STORED / "relation-sentences-v1.jsonl")
    assert whole.entities[-1] == Entity(4, 5, "town")
    assert whole.links == (Link(0, 1, "runs"), Link(1, 2, "in"))
    assert (whole.exhaustive, partial.exhaustive, partial.text) == (True, False, "Zoë saw Zed")


@pytest.mark.parametrize("architecture", ["pairs", "markers"])
def test_a_saved_component(architecture, blank, tmp_path):
    if architecture == "markers":
        pytest.importorskip("torch")
    assert found(blank, load(blank, unpack(architecture, tmp_path))) == EXPECTED


def test_a_pretrained_encoder_of_the_study(tmp_path):
    pytest.importorskip("torch")
    sentence, _ = read_sentences(STORED / "relation-sentences-v1.jsonl")
    write_encoder(read_encoder(STORED / "relation-encoder-v1.bin"), tmp_path / "again.bin")
    assert read_encoder(tmp_path / "again.bin").evaluate([sentence])["f"] == 1


def test_newer_weights_are_refused(blank, tmp_path):
    weights = unpack("pairs", tmp_path) / "weights"
    srsly.write_msgpack(weights, srsly.read_msgpack(weights) | {"version": 2})
    with pytest.raises(ValueError, match="weights is in format 2, .*Upgrade"):
        found(blank, load(blank, tmp_path))


@pytest.fixture(scope="module")
def saved(blank, tmp_path_factory):
    folder = unpack("pairs", tmp_path_factory.mktemp("saved"))
    load(blank, folder).to_disk(folder, exclude=["vocab"])
    return folder / "weights", (folder / "weights").read_bytes()


@given(place=st.floats(0, 1, exclude_max=True), flip=st.integers(0, 255), lazy=st.booleans())
def test_any_flipped_byte_or_cut_names_the_file(blank, saved, place, flip, lazy):
    path, data = saved
    at = int(place * len(data))
    path.write_bytes(data[:at] + (bytes([data[at] ^ flip]) + data[at + 1 :] if flip else b""))
    with pytest.raises(ValueError, match="is damaged") as error:
        found(blank, load(blank, path.parent, lazy))
    assert str(path) in str(error.value) and "\n" not in str(error.value)


@pytest.mark.parametrize("part", ["tokenizer", "graph", "weights", "cfg"])
def test_damage_is_named_also_without_a_checksum(part, blank, tmp_path):
    path = unpack("pairs", tmp_path) / ("cfg" if part == "cfg" else "weights")
    if part == path.name:
        path.write_bytes(path.read_bytes()[:-9])
    else:
        parts = srsly.read_msgpack(path)
        srsly.write_msgpack(path, parts | {part: parts[part][:-9]})
    with pytest.raises(ValueError, match=f"{path.name} is damaged"):
        found(blank, load(blank, tmp_path))


def test_a_pipeline_without_weights_can_be_saved(tmp_path):
    nlp = spacy.blank("en")
    nlp.add_pipe("syntax_re")
    nlp.to_disk(tmp_path)
    with pytest.raises(ValueError, match="has no weights"):
        found(nlp, spacy.load(tmp_path))
