"""Relation data, silver instances and scores. Nothing here needs PyTorch."""

import json
from collections import Counter

import numpy
import pytest
from hypothesis import given
from hypothesis import strategies as st
from spacy.tokens import Doc, DocBin, Span
from tokenizers import Tokenizer, models, processors

from spacy_cte.knowledge.entities import Entity as Record
from spacy_cte.relations.annotations import (
    Relation,
    get_relations,
    relation_records,
    set_relations,
)
from spacy_cte.relations.docs import to_sentences
from spacy_cte.relations.schema import Schema
from spacy_cte.relations.scoring import choose_thresholds, score_relations, score_sets
from spacy_cte.relations.sentences import Entity, Link, Sentence, hold_out
from spacy_cte.relations.windows import MAX_ENTITIES, MAX_PIECES, make_windows
from spacy_cte.training.relations.distant import DistantLabeller
from spacy_cte.training.relations.examples import make_examples
from spacy_cte.training.relations.files import read_sentences, write_sentences
from spacy_cte.training.relations.path_counts import count_paths
from spacy_cte.training.relations.silver import Kind, Labeller, draw_equally

RECORD = {
    "sentence": ["Mara", "Quill", "founded", "Norvex", "."],
    "ner": [[3, 3, "firm"], [0, 1, "person"]],
    "relations": [[0, 1, 3, 3, "founded", "a note"], [0, 1, 3, 3, "works for"]],
}
JSON = st.recursive(st.none() | st.integers(-1, 5) | st.text(max_size=2), st.lists)


def triples(sentence):
    def text(entity):
        return " ".join(sentence.words[entity.start : entity.end])

    return {(text(head), label, text(tail)) for head, tail, label in sentence.relations}


@pytest.fixture
def related(blank):
    doc = blank("It rained. Mara Quill founded Norvex in Oban.")
    doc[3].is_sent_start = True
    mara, firm, town = Span(doc, 3, 5, "person"), Span(doc, 6, 7, "firm"), Span(doc, 8, 9, "town")
    set_relations(doc, [Relation(mara, firm, "founded", 0.75), Relation(firm, town, "in")])
    return doc


@pytest.fixture
def parsed(blank):
    words = "Mara Quill sold jugs and bowls in Ghent".split()
    deps = ["nsubj", "flat", "ROOT", "obj", "cc", "conj", "case", "obl:unmarked"]
    return Doc(blank.vocab, words, heads=[2, 0, 2, 2, 5, 3, 7, 2], deps=deps)[:]


@pytest.fixture(scope="module")
def tokenizer():
    tokenizer = Tokenizer(models.WordPiece({"[UNK]": 0, "<": 1, ">": 2, "_": 3, "a": 4, "##a": 5}))
    tokenizer.post_processor = processors.BertProcessing((">", 2), ("<", 1))
    return tokenizer


def test_relations_survive_storing_joining_and_cutting(related, blank):
    data = DocBin(docs=[related], store_user_data=True).to_bytes()
    [stored] = DocBin().from_bytes(data).get_docs(blank.vocab)
    assert str(get_relations(stored)) == "[founded(Mara Quill, Norvex), in(Norvex, Oban)]"
    assert relation_records(stored) == relation_records(related)
    assert len(get_relations(Doc.from_docs([stored, stored]))) == 4
    cut = stored[3:8].as_doc(copy_user_data=True)
    assert str(get_relations(cut)) == "[founded(Mara Quill, Norvex)]"


def test_record_points_into_the_document(related):
    record = relation_records(related, "a.txt", offset=100)[0]
    assert record["head"] == {"text": "Mara Quill", "offsets": [[111, 121]], "type": "person"}
    assert (record["label"], record["confidence"], record["doc_id"]) == ("founded", 0.75, "a.txt")
    assert record["sentence"] == "Mara Quill founded Norvex in Oban."
    assert record["sentence_offsets"] == [111, 145]


def test_a_later_storage_format_is_refused(related):
    next(iter(related.user_data.values()))["version"] += 1
    with pytest.raises(ValueError, match="Upgrade"):
        get_relations(related)


def test_json_lines_as_saved_on_windows_and_written_back(tmp_path):
    path = tmp_path / "a.jsonl"
    path.write_bytes(f"\ufeff{json.dumps(RECORD)}\r\n\r\n".replace("Mara", " Mara ").encode())
    [sentence] = read_sentences(path)
    assert sentence.text == "Mara Quill founded Norvex ."
    assert sentence.entities == (Entity(0, 2, "person"), Entity(3, 4, "firm"))
    assert sentence.links == (Link(0, 1, "founded"), Link(0, 1, "works for"))
    write_sentences([sentence], path)
    assert read_sentences(path) == [sentence]


def test_scierc_counts_words_from_the_start_of_the_document(tmp_path):
    record = {
        "sentences": [["Hi", "."], ["Ivo", "-LRB-", "IV"]],
        "ner": [[], [[2, 2, "p"], [4, 4, "p"]]],
        "relations": [[], [[4, 4, 2, 2, "names"]]],
    }
    (tmp_path / "a.json").write_text(json.dumps(record))
    _, sentence = read_sentences(tmp_path / "a.json")
    assert (sentence.text, triples(sentence)) == ("Ivo ( IV", {("IV", "names", "Ivo")})


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"ner": [[3, 5, "firm"]]}, "words from 0 to 4"),
        ({"relations": [[0, 0, 3, 3, "x"]]}, 'not in "ner"'),
        ({"relations": [[0, 1, 3, 3]]}, "label"),
        ({"sentence": "Mara founded Norvex"}, "the lists"),
        ({"version": 2}, "Upgrade"),
        ({"exhaustive": "false"}, "true or false"),
        ({"sentence": ["\ud83d"] * 5}, "surrogates"),
    ],
)
def test_a_fault_is_named_with_its_line(tmp_path, change, cause):
    (tmp_path / "a.jsonl").write_text(f"{json.dumps(RECORD)}\n{json.dumps(RECORD | change)}")
    with pytest.raises(ValueError, match=f"a.jsonl, line 2: .*{cause}"):
        read_sentences(tmp_path / "a.jsonl")


@given(st.dictionaries(st.sampled_from([*RECORD, "sentences", "version"]), JSON, max_size=3))
def test_any_json_is_read_or_refused_with_its_line(tmp_path_factory, change):
    path = tmp_path_factory.getbasetemp() / "fuzzed.jsonl"
    path.write_text(json.dumps(RECORD | change))
    try:
        assert read_sentences(path)
    except ValueError as error:
        assert "fuzzed.jsonl" in str(error)


def test_deep_nesting_is_refused(tmp_path):
    (tmp_path / "a.jsonl").write_text("[" * 100_000)
    with pytest.raises(ValueError, match="line 1 is nested"):
        read_sentences(tmp_path / "a.jsonl")


def test_holding_out_loses_no_label_and_no_type():
    a, b = Entity(0, 1, "p"), Entity(1, 2, "p")
    rare = [Sentence.build(["a", str(n)], (), [(a, b, str(n))]) for n in range(10)]
    rare += [Sentence(("b", str(n)), (Entity(0, 1, str(n)),)) for n in range(10)]
    common = [Sentence.build(["c", str(n)], (), [(a, b, "x")]) for n in range(20)]
    rest, held = hold_out([*rare, *common], 0.5)
    assert held and set(held) < set(common) and set(rest) == {*rare, *common} - set(held)


@pytest.mark.parametrize("extension", ["relations", "typed"])
@pytest.mark.parametrize(("exhaustive", "precision"), [(True, 1 / 3), (False, 1 / 2)])
def test_only_pairs_with_a_known_answer_are_scored(blank, extension, exhaustive, precision):
    sentence = Sentence.build("ab", (), [(Entity(0, 1), Entity(1, 2), "x")], exhaustive)
    [example] = make_examples(blank, [sentence])
    a, b = example.predicted.ents
    found = [Relation(a, b, "x"), Relation(a, b, "y"), Relation(b, a, "x")]
    set_relations(example.predicted, found, extension)
    scores = score_relations([example], extension=extension)
    assert (scores["relations_p"], scores["relations_r"]) == (precision, 1)


def test_an_entity_belongs_to_the_sentence_of_its_first_word(blank):
    starts = [True, False, False, True, False, True, False]
    doc = Doc(blank.vocab, ["a", "\n", "\n", "b", "c", "d", "\n"], sent_starts=starts)
    spans = [doc[1:2], doc[2:4], doc[4:6], doc[6:7]]
    entities = [sentence.entities for sentence, _ in to_sentences(doc, spans)]
    assert entities == [(), (Entity(0, 1), Entity(1, 2)), ()]


def test_brat_keeps_a_relation_between_sentences(tmp_path):
    (tmp_path / "a.txt").write_text("It rained. Mara left. She\nran Norvex.\n")
    lines = ["T1\tperson 11 14\tMar", "T2\tfirm 30 36\tNorvex", "R1\tran Arg1:T1 Arg2:T2"]
    (tmp_path / "a.ann").write_text("\n".join(lines))
    rain, joined = read_sentences(tmp_path)
    assert (rain.text, joined.text) == ("It rained .", "Mara left . She ran Norvex .")
    assert triples(joined) == {("Mara", "ran", "Norvex")}


def test_arcs_reach_every_conjunct(parsed):
    sentence = Labeller().label(parsed)
    arcs = {("nsubj", "Mara"), ("obj", "jugs"), ("obj", "bowls"), ("obl", "Ghent")}
    assert triples(sentence) == {("sold", *arc) for arc in arcs}
    assert not sentence.exhaustive
    assert len(Labeller(arcs_a_sentence=3).label(parsed).links) == 3
    assert triples(Labeller(arc_labels=["flat"]).label(parsed)) == {("Mara", "flat", "Quill")}


def test_paths_join_noun_phrases(parsed):
    found = triples(Labeller(Kind.PATHS).label(parsed))
    assert {("Mara Quill", "<nsubj>obj", "bowls"), ("jugs", "by way of in", "Ghent")} < found


def test_tuples_label_their_subject_and_fields(shipped):
    [sentence] = Labeller(Kind.TUPLES)(shipped, ["The potter sold jugs in 1998."])
    assert {("potter", "sold", "jugs"), ("potter", "temporal", "1998")} <= triples(sentence)


def test_path_counts(shipped):
    words, ends = "The potter sold jugs .".split(), (Entity(0, 2), Entity(3, 4))
    tables = count_paths(shipped, {"shop": [Sentence.build(words, (), [(*ends, "sells")])]})
    assert tables["labels by file"] == {"shop": {"nsubj": 1, "obj": 1}}
    assert tables["lengths by relation"] == {"sells": {2: 1}}


def test_distant_labels_follow_the_graph():
    records = [
        Record("Q1", "Mara Quill", edges=(("P19", "Q2"), ("P31", "Q5"), ("P800", "Q3"))),
        Record("Q2", "Oban", aliases=("in",)),
        Record("Q3", "Tides"),
        Record("Q5", "human"),
    ]
    labeller = DistantLabeller(records, {"P19": "born", "^P800": "by"})
    sentence = labeller("Mara Quill wrote Tides in Oban".split())
    assert triples(sentence) == {("Mara Quill", "born", "Oban"), ("Tides", "by", "Mara Quill")}
    assert sentence.entities[0].type == "human"


@given(st.lists(st.lists(st.integers(1, 5), max_size=20), max_size=4), st.integers(1, 80))
def test_domains_have_equal_shares_until_they_run_out(domains, size):
    streams = [[Sentence(("a",), links=(Link(0, 1, "x"),) * n) for n in d] for d in domains]
    given_by = Counter()
    for domain, sentence in draw_equally(streams, size):
        given_by[domain] += len(sentence.links)
    assert given_by.total() == min(size, sum(map(sum, domains)))
    for index, domain in enumerate(domains):
        if given_by[index] < sum(domain):
            assert max(given_by.values()) - given_by[index] <= 5


@given(st.integers(2, 900), st.integers(1, 12), st.integers(1, 30))
def test_windows_are_bounded_and_hold_each_near_pair_once(tokenizer, n_words, step, length):
    entities = [Entity(start, start + 1) for start in range(0, n_words, step)]
    windows = list(make_windows(tokenizer, Sentence.build(["a" * length] * n_words, entities, ())))
    assert max(len(window.pieces) for window in windows) <= MAX_PIECES
    assert max(len(window.entities) for window in windows) <= MAX_ENTITIES
    assert {w.first_word + i for w in windows for i in range(len(w.word_pieces))} == set(
        range(n_words)
    )
    pairs = Counter(
        (w.entities[h], w.entities[t]) for w in windows for h, t in numpy.argwhere(w.wanted)
    )
    assert set(pairs.values()) <= {1}
    reach = min(MAX_ENTITIES // 2 - 1, (160 // min(length, 16) - 1) // step)
    near = [(a, a + gap) for gap in {1, reach} for a in range(len(entities) - gap) if gap <= reach]
    assert all(pair in pairs for pair in near if pair[0] != pair[1])


def test_decoding_gives_several_labels_or_none(tokenizer):
    [window] = make_windows(tokenizer, Sentence(("a",) * 4, (Entity(0, 1), Entity(2, 4))))
    logits = numpy.array([[[9, 9], [2, 0]], [[-1, -3], [9, 9]]])
    found = dict(Schema(["x", "y"], [], [0, -2]).links(window, logits))
    assert found == pytest.approx({Link(0, 1, "x"): 0.8808, Link(0, 1, "y"): 0.8808}, abs=1e-4)


def test_doubt_between_types_loses_no_entity(tokenizer):
    [window] = make_windows(tokenizer, Sentence(("a",) * 4))
    outside, inside = [9, 0.1, 0.1, 0.1, 0.1], [0.1, 0.1, 1, 0.1, 2]
    tags = numpy.log([outside, [4, 3, 0.1, 3, 0.1], inside, outside, inside, outside])
    found = Schema([], ["p", "q"]).entities([(window, tags)])
    assert list(found) == [Entity(0, 2, "q"), Entity(3, 4, "q")]


def test_gradient_is_that_of_the_loss(tokenizer):
    ends = Entity(0, 1, "p"), Entity(1, 3, "p")
    windows = list(make_windows(tokenizer, Sentence.build(["aa"] * 3, (), [(*ends, "y")])))
    schema, rng = Schema(["x", "y"], ["p"]), numpy.random.default_rng(0)
    outputs = [rng.normal(size=shape) for shape in ((1, 2, 2, 2), (1, 8, 3))]
    steps = [1e-5 * rng.normal(size=output.shape) for output in outputs]
    before, gradients = schema.loss(windows, outputs, 3.0)
    after, _ = schema.loss(windows, [o + s for o, s in zip(outputs, steps, strict=True)], 3.0)
    expected = sum((g * s).sum() for g, s in zip(gradients, steps, strict=True))
    assert after - before == pytest.approx(expected, rel=1e-3)


def test_macro_mean_is_over_the_gold_labels_and_counts_every_miss():
    scores = score_sets([({(0, 1, "x"), (0, 1, "y"), (5, 6, "y")}, {(0, 1, "y"), (1, 0, "z")})])
    assert (scores["p"], scores["f"]) == (0.5, 0.4)
    assert scores["macro_f"] == pytest.approx((0 + 2 / 3) / 2)


def test_thresholds_separate_the_dev_pairs():
    logits = numpy.repeat([[-2.0, 2.0], [-4.0, 0.0]], 90, axis=0)
    targets = numpy.repeat([[True, True], [False, False]], 90, axis=0)
    arguments = logits, targets, ["x", "y"], {"x": 90, "y": 90}
    low, high = choose_thresholds(*arguments, by_label=True)
    assert -4 < low < -2 and 0 < high < 2
    assert len(set(choose_thresholds(*arguments, by_label=False))) == 1
