"""`cte_parser`, and the trees that it builds."""

from itertools import combinations

import numpy
import pytest
import spacy
from hypothesis import given
from hypothesis import strategies as st
from spacy.tokens import Doc
from spacy.training import Example
from thinc.api import Adam, fix_random_seed

from spacy_cte.pipeline.parser import MAX_WORDS
from spacy_cte.pipeline.trees import best_tree

TREES = [
    ("The ferry left Oban .", [1, 2, 2, 2, 2], "det nsubj ROOT obj punct"),
    ("Mara sold jugs in Ghent", [1, 1, 1, 4, 1], "nsubj ROOT obj case obl"),
    ("Stop", [0], "ROOT"),
]


def assert_projective_tree(heads):
    (root,) = [word for word, head in enumerate(heads) if word == head]
    for word in range(len(heads)):
        for _ in heads:
            word = heads[word]
        assert word == root
    arcs = [sorted(arc) for arc in [*enumerate(heads), (-1, root)]]
    assert not any(a < c < b < d for (a, b), (c, d) in combinations(sorted(arcs), 2))


@given(st.integers(1, 30), st.integers(0, 10_000), st.booleans())
def test_any_scores_give_a_projective_tree_with_one_root(n_words, seed, has_ties):
    scores = numpy.random.default_rng(seed).normal(size=(n_words, n_words))
    assert_projective_tree(best_tree(scores.round() if has_ties else scores))


@given(st.integers(1, 30), st.integers(0, 10_000))
def test_best_heads_that_form_a_tree_are_kept(n_words, seed):
    random = numpy.random.default_rng(seed)
    heads = best_tree(random.normal(size=(n_words, n_words)))
    assert best_tree(random.random((n_words, n_words)) + numpy.eye(n_words)[heads]) == heads


def test_a_cycle_gives_way_at_its_weakest_arc():
    assert best_tree(numpy.array([[0, 9, 0], [5, 0, 4], [0, 0, 9]])) == [1, 2, 2]


@pytest.fixture(scope="module")
def trained():
    fix_random_seed(0)
    nlp = spacy.blank("en")
    nlp.add_pipe("cte_parser", config={"model": {"network": {"width": 32, "dropout": 0.0}}})
    examples = [
        Example(nlp.make_doc(text), Doc(nlp.vocab, text.split(), heads=heads, deps=deps.split()))
        for text, heads, deps in TREES
    ]
    nlp.initialize(lambda: examples)
    optimizer = Adam(0.003, use_averages=False)
    for _ in range(80):
        nlp.update(examples, sgd=optimizer)
    return nlp


def test_it_learns_and_survives_saving(trained, tmp_path):
    trained.to_disk(tmp_path)
    for nlp in trained, spacy.load(tmp_path):
        for doc, (_, heads, deps) in zip(nlp.pipe(t for t, _, _ in TREES), TREES, strict=True):
            assert ([t.head.i for t in doc], [t.dep_ for t in doc]) == (heads, deps.split())


def test_docs_without_a_parse_teach_nothing(trained):
    examples = [Example(trained.make_doc(t), trained.make_doc(t)) for t in ("", " ", "It rains.")]
    assert trained.update(examples, sgd=False) == {"cte_parser": 0}


@given(st.lists(st.tuples(st.sampled_from(["Bo", "left", ",", "\n", " ", ">"]), st.booleans())))
def test_each_given_sentence_is_one_tree(shipped, tokens):
    starts = [index == 0 or is_start for index, (_, is_start) in enumerate(tokens)]
    doc = shipped(Doc(shipped.vocab, [word for word, _ in tokens], sent_starts=starts))
    assert [token.is_sent_start for token in doc] == starts
    for sentence in doc.sents:
        assert_projective_tree([token.head.i - sentence.start for token in sentence])
        assert [token for token in sentence if token.dep_ == "ROOT"] == [sentence.root]


def test_a_sentence_longer_than_one_tree_stays_one_sentence(shipped):
    doc = shipped("the ferry left Oban and " * (MAX_WORDS // 2))
    assert_projective_tree([token.head.i for token in doc])
    assert len(list(doc.sents)) == 1 and doc[-2].dep_ == "obj"
