import pytest
from hypothesis import given
from hypothesis import strategies as st
from saved_records import CLAIMS, clause, link, make_doc, make_records
from spacy.tokens import Doc

from spacy_cte.documents.names import Names
from spacy_cte.documents.periods import joint_period
from spacy_cte.export import to_graph, to_records


def graph_of(*documents, dates=(None, None)):
    pairs = enumerate(zip(documents, dates, strict=False))
    return to_graph(make_doc(labels, f"{n}.txt", date) for n, (labels, date) in pairs)


def subjects(graph):
    return {fact.node("subject") for fact in graph.facts.values()}


@pytest.mark.parametrize(
    "first, second",
    [
        ("Ada Byrne", "Ada Byrne"),
        ("Dr Ada Byrne", "Ada Byrne"),
        ("the Irish Prime Minister Ada Byrne", "Ada Byrne"),
        ("Norvex", "Norvex"),
        ("Paris", "Paris"),
        ("The Bank of Ghana", "the Bank of Ghana"),
        ("the U.S.", "the US"),
        ("General Motors", "General Motors"),
        ("Zoë van Dijk", "Zoe van Dijk"),
        ("Acme Corp.", "ACME Corp"),
    ],
)
def test_full_names_merge_across_documents(first, second):
    assert len(subjects(graph_of(clause(first, "won"), clause(second, "lost")))) == 1


@pytest.mark.parametrize(
    "phrase",
    [
        *("He", "It", "They", "Smith", "Okafor", "Mara", "Van der Berg", "Captain Byrne"),
        *("Mr Qwertz", "President Qwertz", "the company", "The Company", "Tenants", "Monday"),
        *("the Irish President", "the Supreme Court", "Some Norwegians", "Ada Byrne's dog"),
    ],
)
def test_other_phrases_stay_in_their_document(phrase):
    labels = clause(phrase, "won")
    graph = graph_of(labels, labels)
    assert len(subjects(graph)) == len(graph.facts) == 2


def test_a_rare_surname_is_known_by_its_full_name():
    assert Names(["Qwertz won."]).full_name("Qwertz") == "Qwertz"
    assert Names(["Ilse Qwertz's team lost.", "Qwertz won."]).full_name("Qwertz") is None
    assert Names(["Yesterday Qwertz won."]).full_name("Qwertz") == "Qwertz"


def test_a_place_is_not_taken_for_a_surname():
    labels = clause("Ada Byrne", "sang", "", "L: in Whitby")
    assert len(graph_of(labels, labels).facts) == 1


def test_in_one_document_phrases_merge_and_pronouns_do_not():
    assert len(subjects(graph_of(clause("The firm", "won") + clause("the firm", "lost")))) == 1
    assert len(subjects(graph_of(clause("He", "won") + clause("He", "lost")))) == 2


def linked(subject, doc_id, kb_id=None, label="Ada Byrne", words=None):
    [record] = make_records(clause(subject, "won"), doc_id)
    if kb_id:
        link(record["subject"], kb_id, label, words)
    return record


def test_links_merge_and_separate():
    records = [linked("Byrne", "a", "Q1"), linked("Dr Byrne", "b", "Q1", words="Byrne")]
    graph = to_graph([*records, linked("Ada Byrne", "c")])
    assert subjects(graph) == {"Q1"}
    assert [len(fact.evidence) for fact in graph.facts.values()] == [3]
    namesakes = [linked("Ada Byrne", "a", "Q1"), linked("Ada Byrne", "b", "Q2")]
    assert len(subjects(to_graph([*namesakes, linked("Ada Byrne", "c")]))) == 3


@pytest.mark.parametrize("phrase", ["Ada Byrne's dog", "the son of Ada Byrne"])
def test_a_link_inside_a_phrase_is_not_its_node(phrase):
    assert "Q1" not in to_graph([linked(phrase, "a", "Q1", words="Ada Byrne")]).nodes


def test_equal_facts_merge_with_all_their_evidence():
    labels = clause("Norvex", "opened", "a plant", "L: in Leeds", "T: in 2012")
    graph = graph_of(labels, clause("Ivo", "left") + labels + labels)
    fact = next(iter(graph.facts.values()))
    assert len(graph.facts) == 2
    assert [(item.doc_id, item.sentence_start) for item in fact.evidence] == [
        ("0.txt", 0),
        ("1.txt", 11),
        ("1.txt", 52),
    ]
    assert ("object", 25, 32) in fact.evidence[1].offsets


@pytest.mark.parametrize(
    "change",
    [
        lambda record: record.update(negated=True),
        lambda record: record.update(modality="possibility"),
        lambda record: record.update(mood="hypothetical"),
        lambda record: record.update(attribution=None),
        lambda record: record["relation"].update(text="lent"),
        lambda record: record["object"].update(text="ferries"),
        lambda record: record["arguments"][0].update(text="for Kestrel Lines"),
        lambda record: record["constraints"][0].update(text="near Leeds"),
        lambda record: record["constraints"][1].update(date_end=None),
        lambda record: record["constraints"][2].update(text="unless prices rose"),
        lambda record: record["constraints"][2].update(kind="causal"),
        lambda record: record["constraints"].pop(),
    ],
)
def test_facts_that_differ_in_a_field_stay_apart(change):
    further = (
        "X: to Kestrel Lines",
        "L: in Leeds",
        "T: in 2012",
        "C: if prices rose",
        "A: Ivo Marsh",
    )
    labels = clause("Norvex", "sold", "tugs", *further)
    records = make_records(labels, "a") + make_records(labels, "b")
    assert len(to_graph(records).facts) == 1
    change(records[1])
    assert len(to_graph(records).facts) == 2


@pytest.mark.parametrize(
    "fields, n_facts",
    [
        (["the company"], 2),
        (["him"], 2),
        (["McDonald"], 2),
        (["tugs", "L: there"], 2),
        (["tugs", "A: the union"], 2),
        (["tugs", "T: last year"], 2),
        (["tugs", "T: on 03/04/2021"], 2),
        (["tugs", "T: for ten years"], 1),
        (["tugs", "T: before 1990"], 1),
        (["the port of Leeds"], 1),
    ],
)
def test_words_that_lean_on_their_text_keep_facts_apart(fields, n_facts):
    labels = clause("Norvex", "bought", *fields)
    assert len(graph_of(labels, labels).facts) == n_facts


def test_a_weekday_merges_by_its_date_and_never_by_its_wording():
    monday = clause("Norvex", "opened", "Tern Docks", "T: on Monday")
    dated = clause("Norvex", "opened", "Tern Docks", "T: on 3 May 2021")
    assert len(graph_of(monday, monday, dates=["2021-05-04", "2021-05-05"]).facts) == 1
    assert len(graph_of(monday, dated, dates=["2021-05-04", None]).facts) == 1
    assert len(graph_of(monday, monday, dates=["2021-05-04", "2021-05-11"]).facts) == 2
    assert len(graph_of(monday, monday).facts) == 2
    assert len(graph_of(monday + monday).facts) == 2


RECORDS = make_records() + make_records(clause("It", "sank") + CLAIMS, "b.txt")


@given(st.permutations(RECORDS), st.integers(1, len(RECORDS)))
def test_ids_do_not_depend_on_order_or_on_other_records(records, count):
    assert to_graph(records[:count]).facts.keys() <= to_graph(RECORDS).facts.keys()


def test_ids_are_the_same_in_every_run():
    graph = graph_of(clause("Ada Byrne", "founded", "Norvex"))
    assert list(graph.facts) == ["f425bab45c0c0396bf85e"]


def test_a_later_version_replaces_the_facts_of_a_document():
    old, new = clause("Norvex", "won"), clause("Norvex", "lost")
    records = make_records(old, "a") + make_records(old, "b") + make_records(new, "a")
    facts = to_graph(records).facts.values()
    assert {f.properties["text"]: [e.doc_id for e in f.evidence] for f in facts} == {
        "Norvex won": ["b"],
        "Norvex lost": ["a"],
    }


@pytest.mark.parametrize("doc_id", ["-", "-:1", None])
def test_documents_without_a_name_are_different_documents(doc_id):
    records = make_records(clause("The firm", "won")) + make_records(clause("The firm", "lost"))
    assert len(subjects(to_graph(record | {"doc_id": doc_id} for record in records))) == 2


STORY = clause("Byrne", "sailed") + clause("Ada Byrne", "won") + clause("She", "founded", "Norvex")


def test_a_pronoun_follows_its_cluster():
    doc = make_doc(STORY, "a")
    assert "coreferent" not in list(to_records(doc))[2]["subject"]
    doc.spans["coref_clusters_1"] = [doc[0:1], doc[3:5], doc[7:8]]
    doc.user_data["doc_offset"] = 100
    records = list(to_records(doc))
    assert records[2]["subject"]["text"] == "She"
    assert records[2]["subject"]["coreferent"] == {"text": "Ada Byrne", "offsets": [[115, 124]]}
    other = make_records(clause("Ada Byrne", "founded", "Norvex"), "b")
    fact = list(to_graph(records + other).facts.values())[2]
    assert (fact.properties["text"], len(fact.evidence)) == ("Ada Byrne founded Norvex", 2)
    link(records[1]["subject"], "Q1", "Ada Lovelace Byrne")
    assert list(to_graph(records).facts.values())[2].node("subject") == "Q1"


def test_clusters_may_be_character_offsets():
    Doc.set_extension("coref_clusters", default=None)
    try:
        doc = make_doc(STORY)
        doc._.coref_clusters = [[(15, 24), (31, 34)]]
        assert list(to_records(doc))[2]["subject"]["coreferent"]["text"] == "Ada Byrne"
    finally:
        Doc.remove_extension("coref_clusters")


@pytest.mark.parametrize(
    "bounds, period",
    [
        ([("2009", None), (None, "2017-02")], ("2009", "2017-02")),
        ([("2012", "2012"), ("2012-03", "2012-03")], ("2012-03", "2012-03")),
        ([("2009", "2009"), ("2015", "2015")], (None, None)),
        ([(None, None)], (None, None)),
    ],
)
def test_constraints_hold_jointly(bounds, period):
    assert joint_period({"date_start": a, "date_end": b} for a, b in bounds) == period
