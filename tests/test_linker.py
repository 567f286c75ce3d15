"""`wikidata_linker` on a small invented base."""

import pickle
import shutil
import subprocess
import sys

import pytest
import spacy
from hypothesis import given, settings
from hypothesis import strategies as st
from spacy.tokens import DocBin

from spacy_cte.knowledge.build import build_kb
from spacy_cte.knowledge.entities import Entity
from spacy_cte.knowledge.graph import GRAPH_SIZE, NODE_WIDTH
from spacy_cte.pipeline.linker import WikidataLinker

HUMAN = (("P31", "Q5"),)
ENTITIES = [
    Entity("firm", "Norvex", "maker of computers and software", ("Norvex & Sons",), sitelinks=30),
    Entity("ada", "Ada Quillon", "chemist", edges=HUMAN, sitelinks=10),
    Entity("planet", "Velcor", "planet that orbits a distant star", sitelinks=20),
    Entity("band", "Velcor", "rock band of guitar musicians", sitelinks=20),
    Entity("north", "Tarnby", edges=(("P131", "orland"),), sitelinks=20),
    Entity("south", "Tarnby", edges=(("P131", "mervia"),), sitelinks=20),
    Entity("orland", "Orland", sitelinks=40),
    Entity("mervia", "Mervia", sitelinks=40),
    Entity("major", "Dalmouth", sitelinks=90),
    Entity("minor", "Dalmouth", sitelinks=1),
    Entity("us", "United States of America", "", ("U.S.", "the United States"), sitelinks=300),
    Entity("germany", "Germany", sitelinks=200),
    Entity("german", "German", "West Germanic language", sitelinks=200),
    Entity("six", "Royal Orland Society of Deep Divers", sitelinks=50),
    Entity("drug", "zorbamycin", "drug", sitelinks=90),
    *(Entity(name, name, sitelinks=60) for name in ("It", "Will", "IN", "May", "Reading")),
]


@pytest.fixture(scope="module")
def kb(tmp_path_factory):
    path = tmp_path_factory.mktemp("kb") / "toy base #1.kb"
    build_kb(ENTITIES, path)
    return str(path)


def pipeline(**config):
    nlp = spacy.blank("en")
    assert isinstance(nlp.add_pipe("wikidata_linker", config=config), WikidataLinker)
    return nlp


@pytest.fixture(scope="module")
def nlp(kb):
    return pipeline(kb=kb)


def links(doc):
    return [f"{span.text}={span.kb_id_}" for span in doc.spans["wikidata"]]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("It said Will was in by May. Reading helps.", []),
        ("She left Norvex & Sons.", ["Norvex & Sons=firm"]),
        ("Norvex's plant", ["Norvex=firm"]),
        ("the United States of\nAmerica", ["United States of\nAmerica=us"]),
        ("from the US and the U.S.", ["US=us", "U.S.=us"]),
        ("we met ada quillon", ["ada quillon=ada"]),
        ("Astronomers saw Velcor through a telescope, near its sun.", ["Velcor=planet"]),
        ("The drummer of Velcor sang at a concert for their album.", ["Velcor=band"]),
        ("Tarnby lies in Orland.", ["Tarnby=north", "Orland=orland"]),
        ("Tarnby lies in Mervia.", ["Tarnby=south", "Mervia=mervia"]),
        ("We saw Tarnby.", []),
        ("We saw Dalmouth.", ["Dalmouth=major"]),
        ("at the Dalmouth Rowing Club, or the Bank of Mervia", []),
        ("Ada Quillon spoke. Later Quillon left.", ["Ada Quillon=ada", "Quillon=ada"]),
        ("We met Brenna Norvex. Then Norvex left.", []),
        ("A German actor speaks German.", ["German=germany", "German=german"]),
        ("Norvex\n\n& Sons", ["Norvex=firm"]),
        ("He took zorbamycin at the Royal Orland Society of Deep Divers.", []),
        ("", []),
    ],
)
def test_links(nlp, text, expected):
    assert links(nlp(text)) == expected


def test_settings(kb):
    nlp = pipeline(kb=kb, names_only=False, max_words=6, threshold=0.3)
    doc = nlp("He took zorbamycin at the Royal Orland Society of Deep Divers in Tarnby.")
    assert [span.kb_id_ for span in doc.spans["wikidata"]][:2] == ["drug", "six"]
    assert 0.3 < doc.spans["wikidata"].attrs["scores"][2] < 0.6
    with pytest.raises(ValueError, match="threshold"):
        pipeline(threshold=2)


WORDS = "Norvex Ada Quillon Tarnby Orland German U.S. of the for and 1983 A. - , ( 's é".split()


@settings(max_examples=200, deadline=None, derandomize=True)
@given(st.lists(st.sampled_from([*WORDS, "\n\n", " "]), max_size=9))
def test_links_never_overlap_and_ignore_sentences(nlp, words):
    doc, split = nlp(" ".join(words)), nlp.make_doc(" ".join(words))
    for token in split:
        token.is_sent_start = True
    assert links(nlp(split)) == links(doc)
    bounds = [bound for span in doc.spans["wikidata"] for bound in (span.start, span.end)]
    assert bounds == sorted(bounds)


def test_graphs_are_plain_data_in_link_order(kb):
    nlp = pipeline(kb=kb, graphs=True)
    stored = DocBin(store_user_data=True, docs=[nlp("Norvex is in Orland.")]).to_bytes()
    [doc] = DocBin().from_bytes(stored).get_docs(nlp.vocab)
    assert doc._.wikidata_graphs["parents"][:, :3].tolist() == [[0, -1, -1], [0, 0, -1]]
    assert doc._.wikidata_graphs["nodes"].dtype == "float32"


def test_without_a_base():
    doc = pipeline(graphs=True)("Norvex is in Orland.")
    assert links(doc) == []
    assert doc._.wikidata_graphs["nodes"].shape == (0, GRAPH_SIZE, NODE_WIDTH)


def test_without_a_base_its_code_is_not_imported():
    code = """import sys, spacy
nlp = spacy.blank("en")
nlp.add_pipe("wikidata_linker")
nlp.from_bytes(nlp.to_bytes())("Norvex grew.")
print(*sys.modules)"""
    modules = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert "spacy_cte.pipeline.linker" in modules
    assert not {f"spacy_cte.knowledge.{name}" for name in ("store", "kb", "linking")} & {*modules}


def test_pickle_and_processes(nlp):
    texts = ["We saw Dalmouth.", "", "Norvex grew."] * 2
    expected = [links(nlp(text)) for text in texts]
    assert list(map(links, pickle.loads(pickle.dumps(nlp)).pipe(texts))) == expected
    assert list(map(links, nlp.pipe(texts, n_process=2, batch_size=2))) == expected


def test_bundled_base_travels_and_can_be_overridden(kb, tmp_path):
    nlp = pipeline()
    nlp.get_pipe("wikidata_linker").bundle(shutil.copy(kb, tmp_path / "gone.kb"))
    nlp.to_disk(tmp_path / "first")
    from_bytes = pipeline().from_bytes(nlp.to_bytes())
    (tmp_path / "gone.kb").unlink()
    folder = (tmp_path / "first").rename(tmp_path / "moved")
    spacy.load(folder).to_disk(folder)
    for copy in (spacy.load(folder), from_bytes, pickle.loads(pickle.dumps(from_bytes))):
        assert links(copy("Norvex grew.")) == ["Norvex=firm"]

    build_kb([Entity("other", "Norvex", sitelinks=50)], tmp_path / "other.kb")
    config = {"components.wikidata_linker.kb": str(tmp_path / "other.kb")}
    assert links(spacy.load(folder, config=config)("Norvex grew.")) == ["Norvex=other"]


def test_a_chosen_base_is_not_copied(nlp, tmp_path):
    nlp.to_disk(tmp_path)
    assert not list(tmp_path.rglob("*.kb"))
    assert links(spacy.load(tmp_path)("Norvex grew.")) == ["Norvex=firm"]
