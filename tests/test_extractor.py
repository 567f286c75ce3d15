"""`nlp.add_pipe("cte")`."""

import pickle

import pytest
import spacy
from conftest import records
from spacy.tokens import Doc, DocBin

TEXTS = [
    "Ada's firm won't open the Leeds-based plant if prices fall. It hired Bo in 2020.",
    "",
    "Guests may not:\n- feed the swans\n- light fires",
]


class WhitespaceTokenizer:
    def __init__(self, vocab):
        self.vocab = vocab

    def __call__(self, text):
        words = text.split(" ") if text else []
        return Doc(self.vocab, words, [i < len(words) - 1 for i in range(len(words))])

    def to_disk(self, path, **kwargs):
        pass

    def from_disk(self, path, **kwargs):
        return self


spacy.registry.tokenizers("whitespace", func=lambda: lambda nlp: WhitespaceTokenizer(nlp.vocab))


def annotations(doc):
    tokens = [(t.text, t.is_sent_start, t.head.i, t.dep_, t.ent_type_, t.tag_) for t in doc]
    return tokens, list(doc.spans), doc.tensor.tolist()


def claims(doc):
    return [{k: v for k, v in r.items() if not k.startswith("sentence")} for r in records(doc)]


@pytest.fixture(params=["en_core_web_sm", "rules", "whitespace"])
def host(request):
    if request.param == "whitespace":
        return spacy.blank("en", config={"nlp": {"tokenizer": {"@tokenizers": "whitespace"}}})
    if request.param == "rules":
        nlp = spacy.blank("en")
        nlp.add_pipe("sentencizer")
        nlp.add_pipe("entity_ruler").add_patterns([{"label": "PERSON", "pattern": "Bo"}])
        return nlp
    return pytest.importorskip("en_core_web_sm", reason="it is not on PyPI").load()


def test_the_host_gets_the_tuples_and_keeps_the_rest(host, shipped, tmp_path):
    before = [annotations(host(text)) for text in TEXTS]
    host.add_pipe("cte")
    host.to_disk(tmp_path)
    expected = [claims(doc) for doc in shipped.pipe(TEXTS)]
    assert expected[0] and expected[2]
    for nlp in (host, spacy.load(tmp_path)):
        assert [annotations(nlp(text)) for text in TEXTS] == before
        assert [claims(doc) for doc in nlp.pipe(TEXTS)] == expected


def test_a_host_without_sentences_still_gives_each_tuple_its_own(shipped):
    nlp = spacy.blank("en")
    nlp.add_pipe("cte")
    doc = pickle.loads(pickle.dumps(nlp))(TEXTS[0])
    (stored,) = DocBin(docs=[doc], store_user_data=True).get_docs(nlp.vocab)
    assert records(stored) == records(shipped(TEXTS[0]))


def test_settings_reach_the_extractor_also_after_saving(tmp_path):
    nlp = spacy.blank("en")
    nlp.add_pipe("cte", config={"split_lists": False, "extension": "facts"})
    nlp.to_disk(tmp_path)
    text = "The farm sells eggs and honey."
    assert len(spacy.load(tmp_path)(text)._.facts) == 1
    assert len(spacy.load(tmp_path, config={"components.cte.split_lists": True})(text)._.facts) == 2


def test_another_language_is_refused():
    with pytest.raises(ValueError, match="reads English"):
        spacy.blank("de").add_pipe("cte")
