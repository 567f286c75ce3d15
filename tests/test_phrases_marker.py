import pickle
import zlib
from itertools import combinations, pairwise

import pytest
import spacy
import srsly
from hypothesis import given, settings
from hypothesis import strategies as st
from spacy.tokens import Doc, DocBin

import spacy_cte.pipeline.phrase_marker  # noqa: F401
import spacy_cte.pipeline.senter  # noqa: F401
from spacy_cte.phrases.lexicon import Phrase, read_lexicon, read_terms, write_lexicon
from spacy_cte.phrases.segmentation import best_matches

GAINS = {"heat pump": 5, "pump house": 3, "new york": 4, "new york city": 6, "ohm 's law": 7}
TEXT = "The heat pump house is in New York City."


def save_lexicon(path, gains):
    with path.open("w", encoding="utf-8") as file:
        write_lexicon([Phrase(text, 0.9, 3, gain) for text, gain in gains.items()], file)
    return path


def make_nlp(lexicon=None, **config):
    nlp = spacy.blank("en")
    nlp.add_pipe("cte_senter")
    nlp.add_pipe("phrase_marker", config=config)
    if lexicon:
        nlp.config["initialize"]["components"]["phrase_marker"] = {"lexicon": str(lexicon)}
    nlp.initialize()
    return nlp


def marked(doc, key="phrases"):
    return [span.text for span in doc.spans[key]]


@pytest.fixture(scope="module")
def lexicon(tmp_path_factory):
    return save_lexicon(tmp_path_factory.mktemp("lexicon") / "phrases.tsv", GAINS)


@pytest.fixture(scope="module")
def nlp(lexicon):
    return make_nlp(lexicon)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (TEXT, ["heat pump", "New York City"]),
        ("The heat\r\n  pump broke.", ["heat\r\n  pump"]),
        ("Sources of heat\n\nPump sizes vary.", []),
        ("It obeys OHM’S LAW and Ohm's law", ["OHM’S LAW", "Ohm's law"]),
        ("It is new", []),
        ("", []),
        (" \n", []),
    ],
)
def test_marks(nlp, text, expected):
    assert marked(nlp(text)) == expected


@settings(derandomize=True, deadline=None)
@given(st.lists(st.tuples(st.sampled_from([*GAINS, "heat", "pump", "\n"]), st.integers(0, 5))))
def test_spans_are_known_disjoint_and_within_a_sentence(nlp, parts):
    words = [word for text, _ in parts for word in text.split(" ")]
    starts = [i == at for text, at in parts for i in range(len(text.split(" ")))]
    doc = nlp.get_pipe("phrase_marker")(Doc(nlp.vocab, words=words, sent_starts=starts))
    spans = list(doc.spans["phrases"])
    assert all(a.end <= b.start for a, b in pairwise(spans))
    for span in spans:
        assert " ".join(span.text.split()) in GAINS
        assert not (span[0].is_space or span[-1].is_space)
        assert not any(token.is_sent_start for token in span[1:])


@settings(derandomize=True, deadline=None)
@given(st.lists(st.tuples(st.integers(0, 8), st.integers(1, 4), st.integers(1, 9)), max_size=7))
def test_segmentation_equals_exhaustive_search(drawn):
    matches = sorted((start + length, start, gain) for start, length, gain in drawn)

    def total(subset):
        is_disjoint = all(a[0] <= b[1] for a, b in pairwise(subset))
        return sum(gain for *_, gain in subset) if is_disjoint else -1

    chosen = best_matches(*([match[i] for match in matches] for i in (1, 0, 2)))
    best = max(total(s) for n in range(len(matches) + 1) for s in combinations(matches, n))
    assert total([matches[i] for i in chosen]) == best


def test_terms_come_before_mined_phrases(lexicon):
    nlp = make_nlp(lexicon, terms=["pump house", "acme inc.", "acme", " "], spans_key="terms")
    nlp.get_pipe("phrase_marker").add_terms(["City"])
    doc = nlp(f"{TEXT} Acme Inc. owns it.")
    assert [(span.text, span.label_) for span in doc.spans["terms"]] == [
        ("pump house", "TERM"),
        ("New York", "PHRASE"),
        ("City", "TERM"),
        ("Acme Inc.", "TERM"),
    ]
    with pytest.raises(ValueError, match="takes a list"):
        nlp.get_pipe("phrase_marker").add_terms("pump")


def test_round_trips(tmp_path):
    source = save_lexicon(tmp_path / "phrases.tsv", GAINS)
    nlp = make_nlp(source)
    nlp.get_pipe("phrase_marker").add_terms(["house"])
    nlp.to_disk(tmp_path / "nlp")
    source.unlink()
    loaded = spacy.load(tmp_path / "nlp")
    assert "york" not in loaded.vocab.strings
    copies = [loaded, make_nlp().from_bytes(nlp.to_bytes()), pickle.loads(pickle.dumps(nlp))]
    docs = [copy(TEXT) for copy in copies] + list(nlp.pipe([TEXT] * 2, n_process=2))
    docs += DocBin(docs=docs[:1]).get_docs(spacy.blank("en").vocab)
    assert [marked(doc) for doc in docs] == [["heat pump", "house", "New York City"]] * 6


def test_settings_override_what_was_saved(lexicon, tmp_path):
    make_nlp(lexicon, terms=["the"]).to_disk(tmp_path / "nlp")
    (tmp_path / "terms.txt").write_bytes(b"\xef\xbb\xbfNew  York\r\n\r\n")
    own = {
        "lexicon": str(save_lexicon(tmp_path / "own.tsv", {"pump house": 1})),
        "terms": str(tmp_path / "terms.txt"),
    }
    nlp = spacy.load(tmp_path / "nlp", config={"components": {"phrase_marker": own}})
    assert marked(nlp(TEXT)) == ["pump house", "New York"]


def test_saved_data_is_checked():
    marker = make_nlp().get_pipe("phrase_marker")
    with pytest.raises(ValueError, match="damaged"):
        marker.from_bytes(marker.to_bytes()[:-3])
    with pytest.raises(ValueError, match="format 2"):
        marker.from_bytes(zlib.compress(srsly.msgpack_dumps({"format": 2})))


def test_lexicon_as_windows_saves_it(lexicon, tmp_path):
    copy = tmp_path / "copy.tsv"
    copy.write_bytes(b"\xef\xbb\xbf" + lexicon.read_bytes().replace(b"\n", b"\t\r\n\r\n"))
    assert read_lexicon(copy) == read_lexicon(lexicon)


@pytest.mark.parametrize("row", ["a b", "a b\t1\t2\tnan", "a b\t1\t2\t0", "a b\t0,5\t2\t1"])
def test_bad_lexicon_row_is_named(lexicon, tmp_path, row):
    (tmp_path / "bad.tsv").write_text(lexicon.read_text() + row)
    with pytest.raises(ValueError, match="line 8"):
        read_lexicon(tmp_path / "bad.tsv")


def test_terms_and_lexicon_are_not_confused(lexicon, tmp_path):
    (tmp_path / "terms.txt").write_text("heat pump\n")
    with pytest.raises(ValueError, match="not a lexicon"):
        read_lexicon(tmp_path / "terms.txt")
    with pytest.raises(ValueError, match="one term a line"):
        read_terms(lexicon)
