"""Building and reading knowledge bases."""

import bz2
import gzip
import json
import pickle

import numpy
import pytest
import spacy
from hypothesis import given, settings
from hypothesis import strategies as st
from spacy.kb import KnowledgeBase
from typer.testing import CliRunner

from spacy_cte.cli import app
from spacy_cte.evaluation.linking import score_links
from spacy_cte.knowledge.build import build_kb
from spacy_cte.knowledge.dumps.wikidata import entity_from_json
from spacy_cte.knowledge.entities import Entity
from spacy_cte.knowledge.graph import GRAPH_SIZE, NODE_WIDTH, graph_arrays, two_hop_graph
from spacy_cte.knowledge.kb import SqliteKnowledgeBase
from spacy_cte.knowledge.names import name_key
from spacy_cte.knowledge.neighbours import MAX_NEIGHBOURS
from spacy_cte.knowledge.schema import MAX_CANDIDATES
from spacy_cte.knowledge.store import Store
from spacy_cte.knowledge.table import load_table


def statement(target, rank="normal"):
    value = {"entity-type": "item", "numeric-id": target}
    snak = {"snaktype": "value", "datavalue": {"type": "wikibase-entityid", "value": value}}
    return {"mainsnak": snak, "rank": rank}


def item(number, label, sitelinks=0, **claims):
    return {
        "id": f"Q{number}",
        "type": "item",
        "labels": {"en": {"value": label}},
        "aliases": [],
        "claims": claims or [],
        "sitelinks": {f"wiki{i}": {} for i in range(sitelinks)},
    }


ITEMS = [
    item(1, "Norvex", 3, P31=[statement(3)], P159=[statement(2)]),
    item(2, "Tarnby", 1),
    item(3, "company", 0),
    item(159, "headquarters") | {"id": "P159", "type": "property"},
]
DUMP = "[\n" + ",\n".join(map(json.dumps, ITEMS)) + "\n]\n"


def ids(store, name):
    return [match.node.id for match in store.matches(name_key(name))]


def edges(store, entity_id):
    rows = two_hop_graph(store, store.entity(entity_id))
    return [(r.property and r.property.label, r.node.label) for r in rows[1:] if r.parent == 0]


@pytest.fixture
def build(tmp_path):
    """Runs `kb build` on one file."""

    def run(name, content, *options):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        arguments = ["kb", "build", str(path), "-o", str(tmp_path / "out.kb"), *options]
        assert CliRunner().invoke(app, arguments, catch_exceptions=False).exit_code == 0
        return Store(tmp_path / "out.kb")

    return run


def test_static_table_is_frozen():
    assert load_table().fingerprint == "d7976ddbf41da4d2"


def test_vectors_follow_meaning():
    river, stream, bank, empty = load_table().embed(["river", "stream of water", "loan", "—"])
    assert river @ stream > river @ bank + 0.2
    assert not empty.any()


def test_json_entity_with_special_cases():
    no_value = {"mainsnak": {"snaktype": "novalue"}, "rank": "normal"}
    claims = [statement(7, "deprecated"), no_value, statement(8), statement(9, "preferred")]
    data = item(1, "", P1=claims) | {
        "labels": {"mul": {"value": "Ada Norvex"}, "fr": {"value": "Ade"}},
        "aliases": {"en": [{"value": "Ada"}], "mul": [{"value": "A. N."}]},
    }
    assert entity_from_json(data) == Entity(
        "Q1", "Ada Norvex", "", ("Ada", "A. N."), (("P1", "Q9"), ("P1", "Q8"))
    )
    assert entity_from_json(item(1, "") | {"labels": []}) is None
    assert entity_from_json({"id": "Q6", "missing": ""}) is None
    assert entity_from_json({"id": "L1", "type": "lexeme"}) is None


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("d.json", DUMP),
        ("d.json", "\ufeff" + DUMP.replace("\n", "\r\n\r\n")),
        ("d.json", json.dumps({"entities": {data["id"]: data for data in ITEMS}})),
        ("d.jsonl", "\n".join(map(json.dumps, ITEMS))),
        ("d.json.gz", b"".join(gzip.compress(line.encode()) for line in DUMP.splitlines(True))),
        ("d.json.bz2", bz2.compress(DUMP.encode())),
    ],
    ids=["plain", "windows", "reply", "lines", "gzip members", "bz2"],
)
def test_dump_forms(build, name, content):
    store = build(name, content)
    assert edges(store, "Q1") == [(None, "company"), ("headquarters", "Tarnby")]
    assert (len(store), ids(store, "NORVEX"), ids(store, "headquarters")) == (3, ["Q1"], [])


def test_filters_drop_entities_and_their_edges(build):
    assert edges(build("d.json", DUMP, "--min-sitelinks", "1"), "Q1") == [
        ("headquarters", "Tarnby")
    ]
    assert edges(build("d.json", DUMP, "--instance-of", "Q3"), "Q1") == [(None, "company")]
    assert len(build("d.json", DUMP, "--limit", "2")) == 2


def test_dump_cut_at_a_line_warns(build, caplog):
    assert len(build("d.json", "".join(DUMP.splitlines(True)[:3]))) == 2
    assert "partial" in caplog.text


def test_n_triples(build):
    store = build(
        "g.nt",
        """\ufeff# a comment
<http://x.org/Norvex_(firm)> <http://x.org/basedIn> <http://www.wikidata.org/entity/Q2> .
<http://x.org/Norvex_(firm)> <http://x.org/owns> _:unnamed .
<http://www.wikidata.org/entity/Q2> <http://www.w3.org/2000/01/rdf-schema#label> "Tarn"@de .
<http://www.wikidata.org/entity/Q2> <http://www.w3.org/2000/01/rdf-schema#label> "T\\u00E5rnby"@en .
<http://www.wikidata.org/entity/Q2> <http://schema.org/description> "town"@en .
""",
    )
    assert edges(store, *ids(store, "Norvex")) == [("based in", "Tårnby")]
    assert (ids(store, "Tarnby"), ids(store, "Tarn")) == (["Q2"], [])
    assert store.entity("Q2").description == "town"


@pytest.mark.parametrize(
    ("content", "options"),
    [
        ("Norvex\tbasedIn\tOld_Tarnby\n", []),
        ('\ufeff\r\n"Norvex"\tbasedIn\t Old_Tarnby\t\r\n\t\t\r\n', []),
        ("Norvex\tOld_Tarnby\tbasedIn", ["--columns", "head,tail,relation"]),
        ("Object\tNote\tSubject\tPredicate\nOld_Tarnby\t\tNorvex\tbasedIn\n", []),
        ("Norvex\tbased_in\te7\ne7\tlabel\tOld Tarnby\n", []),
    ],
)
def test_tsv_forms(build, content, options):
    assert edges(build("g.tsv", content, *options), "Norvex") == [("based in", "Old Tarnby")]


@pytest.mark.parametrize(
    ("name", "content", "options", "message"),
    [
        ("d.json", DUMP[:300], [], "line 2: it is not one whole"),
        ("d.json.gz", gzip.compress(DUMP.encode())[:-20], [], "ended before"),
        ("d.json.bz2", b"text", [], "cannot be read"),
        ("d.json", "[\n]\n", [], "No entity"),
        ("d.json", DUMP.replace('"item"', '"Item"'), [], "line 2"),
        ("d.xml", "", [], "--format"),
        ("g.nt", "<http://x.org/a> oops .\n", [], "line 1"),
        ("g.tsv", "a\tb\tc\na,b,c\n", [], "line 2"),
        ("g.tsv", "a\tb\tc".encode("utf-16"), [], "UTF-8"),
        ("g.tsv", "a\tb\tc", ["--min-sitelinks", "2"], "only JSON"),
        ("g.tsv", "a\tb\tc", ["--columns", "head,head,tail"], "order of"),
    ],
    ids=range(11),
)
def test_bad_input_is_named_and_loses_nothing(build, tmp_path, name, content, options, message):
    before = build("good.json", DUMP).to_bytes()
    with pytest.raises(ValueError, match=message):
        build(name, content, *options)
    assert (tmp_path / "out.kb").read_bytes() == before
    assert {path.name for path in tmp_path.iterdir()} == {"good.json", name, "out.kb"}


def test_interrupted_build_leaves_nothing(tmp_path):
    def entities():
        yield from (Entity(f"Q{i}", "Name") for i in range(2500))
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        build_kb(entities(), tmp_path / "out.kb")
    assert not list(tmp_path.iterdir())


def test_hubs_and_namesakes_are_capped(tmp_path):
    towns = [Entity(f"T{i}", "Tarnby", edges=(("P31", "H"),), sitelinks=i) for i in range(100)]
    page = Entity("D", "Tarnby", edges=(("P31", "Q4167410"),), sitelinks=500)
    build_kb([*towns, page, Entity("H", "town")], tmp_path / "a.kb")
    store = Store(tmp_path / "a.kb")
    assert ids(store, "Tarnby") == [f"T{99 - i}" for i in range(MAX_CANDIDATES)]
    assert (len(store.entity("H").edges()), store.entity("H").popularity) == (
        MAX_NEIGHBOURS,
        100,
    )


NODES = st.integers(0, 24).map("N{}".format)


@settings(max_examples=30, deadline=None, derandomize=True)
@given(st.lists(st.tuples(NODES, st.sampled_from(["owns", "likes"]), NODES), max_size=200))
def test_graphs_hold_only_given_edges(tmp_path_factory, triples):
    path = tmp_path_factory.mktemp("kb") / "a.kb"
    entities = [Entity(head, edges=((relation, tail),)) for head, relation, tail in triples]
    entities += [Entity(f"N{i}", f"node {i}") for i in range(22)]  # the rest have no name
    entities += [Entity(name, name, is_property=True) for name in ("owns", "likes")]
    kept = {(h, r, t) for h, r, t in triples if h != t and max(int(h[1:]), int(t[1:])) < 22}
    assert build_kb(entities, path) == (22, 2, len(kept))
    kept |= {(tail, relation, head) for head, relation, tail in kept}
    store = Store(path)
    for i in range(22):
        rows = two_hop_graph(store, store.entity(f"N{i}"))
        first_hop = sum(row.parent == 0 for row in rows[1:])
        assert first_hop == min(5, len({tail for head, _, tail in kept if head == f"N{i}"}))
        assert len({row.node.id for row in rows}) == len(rows) <= 1 + first_hop + 15
        for node, edge, parent in rows[1:]:
            assert parent <= first_hop and (rows[parent].node.id, edge.id, node.id) in kept


def test_graph_arrays(tmp_path):
    tree = [Entity(f"{i}", f"word {i}", edges=(("P", f"{(i - 1) // 6}"),)) for i in range(43)]
    build_kb([*tree, Entity("P", "part of", is_property=True), Entity("x", "lake")], tmp_path / "a")
    store = Store(tmp_path / "a")
    arrays = graph_arrays([two_hop_graph(store, store.entity(name)) for name in "0x"])
    assert arrays["parents"].tolist() == [[0] * 6 + [1, 2, 3, 4, 5] * 3, [0] + [-1] * 20]
    assert arrays["nodes"].shape == arrays["edges"].shape == (2, GRAPH_SIZE, NODE_WIDTH)
    lake, part_of = load_table().embed(["lake", "part of"])
    numpy.testing.assert_allclose(arrays["nodes"][1, 0], lake, atol=0.01)
    numpy.testing.assert_allclose(arrays["edges"][0, 20], part_of, atol=0.01)
    assert not arrays["nodes"][1, 1:].any() and not arrays["edges"][:, 0].any()


def test_spacy_interface(build, tmp_path):
    nlp = spacy.blank("en")
    kb = SqliteKnowledgeBase(nlp.vocab, build("d.json", DUMP).source)
    kb.to_disk(tmp_path / "copy.kb")
    from_disk, from_bytes = SqliteKnowledgeBase(nlp.vocab), SqliteKnowledgeBase(nlp.vocab)
    from_disk.from_disk(tmp_path / "copy.kb")
    from_bytes.from_bytes(kb.to_bytes())
    for copy in (kb, from_disk, from_bytes, pickle.loads(pickle.dumps(kb))):
        assert isinstance(copy, KnowledgeBase)
        [candidate] = copy.get_candidates(nlp("Norvex")[:])
        assert (candidate.entity_, candidate.alias_, candidate.prior_prob) == ("Q1", "Norvex", 1)
        assert numpy.linalg.norm(copy.get_vector("Q1")) == pytest.approx(1)


def test_scores_with_nested_and_optional_labels(build):
    def label(number, start, end, entity_id, **extra):
        return {"id": number, "span": [start, end], "entity_id": entity_id, **extra}

    article = {
        "text": "Norvex Tarnby, Ohio boss Ada Ben | Cy",
        "evaluation_span": [0, 32],
        "labels": [
            label(0, 0, 6, "Q1"),
            label(1, 7, 19, "Q2"),
            label(2, 7, 13, "Q2", parent=1),
            label(3, 15, 19, "Q4", parent=1),
            label(4, 20, 24, "Q5", optional=True),
            label(5, 25, 28, "<NIL>"),
            label(6, 29, 32, "Q6"),
        ],
    }
    links = {(7, 13, "Q2"), (15, 19, "Q4"), (20, 24, "Q5"), (25, 28, "Q7"), (35, 37, "Q8")}
    scores = score_links([article], [links], build("d.json", DUMP))
    assert scores == pytest.approx({"p": 1 / 2, "r": 1 / 3, "f": 0.4, "covered_r": 0})
