import json
import math
import random
from collections import Counter

import numpy
import pytest
import spacy
import typer
from hypothesis import given, settings
from hypothesis import strategies as st
from spacy.tokens import Doc
from typer.testing import CliRunner

from spacy_cte.cli.phrases import phrases
from spacy_cte.cli.workflow.phrases import mine_wikipedia
from spacy_cte.evaluation.phrases import Split, evaluate_mining
from spacy_cte.knowledge.build import build_kb
from spacy_cte.knowledge.entities import Entity
from spacy_cte.phrases import tokens as tokens_module
from spacy_cte.phrases.candidates import MAX_LENGTH, find_candidates
from spacy_cte.phrases.features import describe
from spacy_cte.phrases.forest import vote
from spacy_cte.phrases.lexicon import read_lexicon
from spacy_cte.phrases.mining import mine_phrases, mine_tokens
from spacy_cte.phrases.tokens import Tokens, tokenize

TOY = (
    "The heat pump is quiet. We sold a heat pump to Vera Lind. Vera Lind likes the heat pump. "
    "Ask Vera Lind about it."
)
PLANTED = [f"{a}{b}ric {a}{b}ton" for a in "bdfgk" for b in "aeiouy"]


@pytest.fixture(scope="module")
def sentences():
    """Planted phrases among chance pairs, some of which are more frequent than they are."""
    rng = random.Random(0)
    common = [f"w{letter}rd" for letter in "abcdefghij"]
    return [
        f"{' '.join(rng.choices(common, k=5))} of {phrase} {rng.choice(['in', 'at', 'was'])} it."
        for phrase in PLANTED * 12
    ]


def run(command, *arguments, **options):
    app = typer.Typer()
    app.command()(command)
    return CliRunner().invoke(app, list(map(str, arguments)), **options)


def texts(found):
    return {phrase.text for phrase in found}


def as_tokens(words):
    vocabulary = list(dict.fromkeys(["", *words]))
    ids = numpy.array([vocabulary.index(word) for word in ["", *words, ""]])
    return Tokens(vocabulary, ids, numpy.zeros(len(ids), dtype=bool))


WORDS = st.lists(st.sampled_from(["x", "y", "x", "y", "z", "of", "is", ",", ""]), max_size=80)


@settings(derandomize=True, deadline=None)
@given(WORDS, st.integers(1, 3))
def test_candidates_equal_plain_counting(words, min_count):
    grams = Counter(
        " ".join(gram)
        for n in range(2, MAX_LENGTH + 1)
        for gram in (words[i : i + n] for i in range(len(words) - n + 1))
        if set(gram) <= {"x", "y", "z", "of"} and "of" not in (gram[0], gram[-1])
    )
    tokens = as_tokens(words)
    candidates = find_candidates(tokens, min_count)
    found = dict(zip(candidates.texts(tokens), candidates.counts, strict=True))
    assert found == {gram: count for gram, count in grams.items() if count >= min_count}


@settings(derandomize=True, deadline=None, max_examples=25)
@given(WORDS)
def test_any_corpus_gives_valid_phrases(words):
    found = mine_tokens(as_tokens(words), lambda text: len(text) % 4 == 1, min_count=1)
    assert all(0.5 <= p.quality <= 1 and 0 < p.gain < math.inf for p in found)
    assert sum(p.frequency * len(p.text.split()) for p in found) <= len(words)


def test_features_by_hand():
    tokens = tokenize(["the red kite flew", 'a "Red Kite" sat', "red kite flew", "red sky"])
    candidates = find_candidates(tokens, 3)
    assert candidates.texts(tokens) == ["red kite"]
    features = {name: values[0] for name, values in describe(tokens, candidates).items()}
    assert features["pmi"] == pytest.approx(math.log(3.5 * 20 / (4 * 3)))
    assert features["commonest_after"] == pytest.approx(2 / 3)
    for name in ("enclosed", "capitalised", "after_article", "alone"):
        assert features[name] == pytest.approx(1 / 3)


def test_forest_finds_positives_hidden_in_the_negative_pool():
    rng = numpy.random.default_rng(0)
    features = rng.normal(size=(400, 3))
    features[:80, 0] += 4
    is_phrase = vote(features, [numpy.arange(30)], rng) > 0.5
    assert is_phrase[30:80].mean() > 0.9
    assert is_phrase[80:].mean() < 0.1


def test_names_lead_to_unnamed_phrases_and_not_to_frequent_chance_pairs(sentences):
    found = mine_phrases(sentences, [name.title() for name in PLANTED[:15]])
    assert texts(found) == set(PLANTED)
    assert found == mine_phrases(sentences, PLANTED[:15])


def test_frequencies_are_rectified():
    corpus = ["The support vector machine is fast."] * 6 + ["A support vector is a point."] * 3
    found = {p.text: p.frequency for p in mine_phrases(corpus)}
    assert found == {"support vector machine": 6, "support vector": 3}


def test_no_phrase_crosses_a_sentence_or_a_text():
    assert mine_phrases(["Heat\n\nPump", "heat", "pump"] * 5) == []


def test_limits(monkeypatch):
    with pytest.raises(ValueError, match="not one string"):
        mine_phrases(TOY)
    with pytest.raises(ValueError, match="min_count"):
        mine_phrases([TOY], min_count=0)
    monkeypatch.setattr(tokens_module, "MAX_TOKENS", 10)
    with pytest.raises(ValueError, match="over 10 tokens"):
        mine_phrases([TOY])


def test_evaluation(sentences):
    words, heads, deps = PLANTED[0].split(), [1, 1], ["amod", "nsubj"]
    docs = [Doc(spacy.blank("en").vocab, words, heads=heads, deps=[d, "ROOT"]) for d in deps]
    scores = evaluate_mining(tokenize(sentences), PLANTED, docs, Split.DEV)
    assert scores["titles"]["title_recall"] == 1 > scores["frequency"]["title_recall"]
    assert scores["titles"]["nominal_share"] == 0.5


def test_command_mines_a_folder_without_names(tmp_path):
    (tmp_path / "in/.git").mkdir(parents=True)
    (tmp_path / "in/.git/hidden.txt").write_text("The cold store is full. " * 5)
    (tmp_path / "in/a.md").write_bytes(b"\xef\xbb\xbf" + TOY.replace("t p", "t\r\np").encode())
    output = tmp_path / "out.tsv"
    assert run(phrases, tmp_path / "in", tmp_path / "in/a.md", "-o", output).exit_code == 0
    assert {p.text: p.frequency for p in read_lexicon(output)} == {"heat pump": 3, "vera lind": 3}
    assert run(phrases, "-", input=TOY).stdout == output.read_text()


def test_command_takes_names_from_a_file_or_a_base(tmp_path):
    (tmp_path / "a.txt").write_text(TOY + " It is rule of thumb." * 3)
    (tmp_path / "names.txt").write_text("Rule of thumb\n")
    build_kb([Entity("Q1", "rule of thumb")], tmp_path / "base.kb")
    options = [[], ["--names", tmp_path / "names.txt"], ["--kb", tmp_path / "base.kb"]]
    results = [run(phrases, tmp_path / "a.txt", *option).stdout for option in options]
    assert ["rule of thumb\t1.000" in result for result in results] == [False, True, True]


@pytest.mark.parametrize(("data", "message"), [(b"", "No phrase"), (b"caf\xe9", "a.txt: line 1")])
def test_failure_keeps_the_earlier_output(tmp_path, data, message):
    (tmp_path / "a.txt").write_bytes(data)
    (tmp_path / "out.tsv").write_text("earlier")
    result = run(phrases, tmp_path / "a.txt", "-o", tmp_path / "out.tsv")
    assert isinstance(result.exception, ValueError) and message in str(result.exception)
    assert (tmp_path / "out.tsv").read_text() == "earlier"


def test_command_does_not_overwrite_an_input(tmp_path):
    (tmp_path / "a.txt").write_text(TOY)
    assert "also an input" in str(run(phrases, tmp_path, "-o", tmp_path / "a.txt").exception)
    assert (tmp_path / "a.txt").read_text() == TOY


def test_workflow_step_drops_held_out_sentences(tmp_path):
    (tmp_path / "wiki").mkdir()
    (tmp_path / "wiki/wiki_00").write_text(f'<doc id="1">\nHeat pump (device)\n\n{TOY}\n</doc>\n')
    (tmp_path / "held_out.json").write_text(json.dumps(["Ask Vera Lind about it ."]))
    output = tmp_path / "phrases.tsv"
    run(mine_wikipedia, tmp_path / "wiki", output)
    assert texts(read_lexicon(output)) == {"heat pump", "vera lind"}
    run(mine_wikipedia, tmp_path / "wiki", output, "--held-out", tmp_path / "held_out.json")
    assert texts(read_lexicon(output)) == {"heat pump"}


def test_decomposed_accents_are_the_same_word():
    assert texts(mine_phrases(["It is Zoë Lind.", "It is Zoe\u0308 Lind."] * 2)) == {"zoë lind"}
