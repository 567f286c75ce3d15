"""The shipped pipeline on very long input, with damaged files, and over a long run."""

import shutil
import subprocess
import sys
from itertools import islice, product

import pytest
import spacy
import srsly
from conftest import records

import en_cte
from spacy_cte import batching
from spacy_cte.documents.extractor import load_pipeline
from spacy_cte.drafts import Draft, Part
from spacy_cte.pipeline.contexts import Context
from spacy_cte.pipeline.lists import MAX_SPLIT
from spacy_cte.pipeline.long_lists import fold, unfold

NETWORKS = ["transformer", "parser", "cte_predicate", "cte_argument"]
COLOURS = "red green blue black white yellow brown grey pink purple orange".split()
KINDS = "large small cheap new old plain fine light heavy soft".split()
GOODS = "lamps chairs nails boots cables towels spoons drills kettles ropes".split()


def shop(n_members):
    members = [" ".join(words) for words in islice(product(KINDS, COLOURS, GOODS), n_members)]
    return members, f"The shop sells {', '.join(members[:-1])} and {members[-1]} in winter."


@pytest.mark.parametrize("n_members", [12, 40, 500])
def test_every_member_of_a_long_list_has_its_tuple(shipped, caplog, n_members):
    members, text = shop(n_members)
    assert [item.text for item in shipped(text)._.tuples] == [
        f"The shop sells {member} [temporal: in winter]" for member in members
    ]
    assert not caplog.records


def test_a_list_with_too_many_members_stays_whole(shipped):
    members, text = shop(MAX_SPLIT + 1)
    (item,) = shipped(text)._.tuples
    assert item.object.text.replace(" and ", ", ").split(", ") == members


def test_a_long_list_of_clauses_keeps_each(shipped):
    text = ", ".join(f"Bo sold the {goods}" for goods in GOODS * 2) + " and Al left."
    assert [item.object.text for item in shipped(text)._.tuples if item.object] == [
        f"the {goods}" for goods in GOODS * 2
    ]


@pytest.mark.parametrize(
    "turn", ["but not", "except", "unless it has", "rather than", "hats in Oslo and"]
)
def test_what_follows_a_turn_in_a_long_list_is_not_claimed_as_a_member(shipped, turn):
    text = f"The shop sells {', '.join(GOODS[:7])}, {turn} pens, belts, cups, jugs, mats, rugs"
    objects = [i.object.text for i in shipped(f"{text} and tins.")._.tuples if not i.negated]
    assert len(objects) == 1 and objects[0].startswith("lamps, chairs")


@pytest.mark.parametrize(
    "aside", ["however", "allegedly", "in May", "if allowed", "no guns", "a ; b"]
)
def test_an_aside_in_a_long_list_is_read_between_its_neighbours(blank, aside):
    doc = blank(f"Bo sells {', '.join([*GOODS * 2, aside, *GOODS * 2])} and tins")
    context = fold(doc, Context(list(range(len(doc))), 0), ())
    assert " ".join(doc[word].text for word in context.words) == (
        f"Bo sells lamps , chairs , nails , ropes , {aside} , lamps , chairs , kettles , ropes "
        "and tins"
    )


def test_a_field_that_only_resumes_after_hidden_members_does_not_get_them(blank):
    doc = blank(f"Bo sells {', '.join(GOODS * 2)} and tins")
    context = fold(doc, Context(list(range(len(doc))), 0), ())
    (after,) = context.hidden
    draft = Draft(1, [Part("relation", [1, after]), Part("object", context.words[2:])])
    unfold(context, draft, {})
    assert [part.tokens for part in draft.parts] == [[1, after], list(range(2, len(doc)))]


def test_a_long_list_that_is_not_folded_is_reported_too(shipped, caplog):
    shipped(f"The shop sells {', '.join(GOODS[:6])}, but no guns, {', '.join(GOODS[4:])} and tins.")
    assert "has a long list" in caplog.text


def test_a_long_list_outside_every_tuple_is_reported(shipped, caplog):
    assert shipped(", ".join(GOODS * 3))._.tuples == []
    assert "has a long list" in caplog.text


@pytest.mark.skipif(sys.platform != "linux", reason="the cap on memory is Linux's")
def test_a_run_on_of_20_000_words_is_read_to_its_end_and_reported():
    code = (
        "import resource, spacy; nlp = spacy.load('en_cte'); nlp('It rains.')\n"
        "pages = int(open('/proc/self/statm').read().split()[0])\n"
        "resource.setrlimit(resource.RLIMIT_AS, [pages * resource.getpagesize() + 2**29] * 2)\n"
        "clause = 'the very old ferry carried forty heavy lorries to Oban and '\n"
        "doc = nlp(clause * 1820 + 'the zookeeper fed the penguins.')\n"
        "print(len(list(doc.sents)), len(doc._.tuples) > 1700, doc._.tuples[-1])"
    )
    result = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert result.stdout == "1 True the zookeeper fed the penguins\n"
    assert "has 20026 words" in result.stderr


@pytest.mark.parametrize("backend", ["onnx", "torch"])
def test_long_documents_are_not_all_held_at_once(monkeypatch, backend):
    monkeypatch.setattr(batching, "BATCH_WORDS", 50)
    taken = []
    texts = (taken.append(n) or "\n" + "1 " * 50 for n in range(64))
    next(en_cte.load(backend).pipe(texts))
    assert taken == [0]


def test_a_hosts_memory_zone_reaches_the_extractor():
    host = spacy.blank("en")
    strings = host.add_pipe("cte").pipeline.vocab.strings
    for _ in range(2):
        with host.memory_zone():
            assert records(host("Zyxco sold the quorp."))[0]["text"] == "Zyxco sold the quorp"
            assert "Zyxco" in strings
        assert "Zyxco" not in strings


def test_a_memory_zone_frees_every_new_word(shipped):
    def run(number):
        with shipped.memory_zone():
            return records(shipped(f"Zyx{number}co will open plant {number}q in May {number}."))

    first, n_strings = run(1000), len(shipped.vocab.strings)
    assert all(run(number) for number in range(1001, 1030))
    assert len(shipped.vocab.strings) == n_strings and run(1000) == first


@pytest.fixture
def copy(tmp_path):
    return shutil.copytree(en_cte.PIPELINE, tmp_path / "pipeline")


@pytest.mark.parametrize("name", NETWORKS)
def test_damaged_weights_are_named(copy, name):
    path = copy / name / "model"
    data = bytearray(path.read_bytes())
    data[len(data) // 2] ^= 1
    for damaged in data, data[:1000], b"":
        path.write_bytes(damaged)
        with pytest.raises(ValueError, match=rf"{name}.model is damaged"):
            spacy.load(copy)


def test_weights_from_a_later_release_are_refused(shipped):
    shim = shipped.get_pipe("parser").model.get_ref("network").shims[0]
    later = srsly.msgpack_dumps(srsly.msgpack_loads(shim.to_bytes()) | {"version": 2})
    with pytest.raises(ValueError, match="format 2.*Upgrade"):
        type(shim)().from_bytes(later)


def test_a_long_run_without_a_space_is_one_token(shipped):
    doc = shipped("(" * 100_000 + " The dam opened.")
    assert len(doc) == 5 and doc._.tuples[0].relation.text == "opened"


def test_a_cut_off_file_beside_the_weights_is_blamed_on_the_pipeline(copy):
    (copy / "tokenizer").write_bytes((copy / "tokenizer").read_bytes()[:50])
    with pytest.raises(ValueError, match="Cannot load .*pipeline: "):
        load_pipeline(str(copy), {})
