"""The shipped weights, as users call them."""

import os
import pickle
import re
import subprocess
import sys
import textwrap

import pytest
import spacy
from conftest import make_examples, records
from hypothesis import given, settings
from hypothesis import strategies as st
from spacy.tokens import Doc, DocBin
from spacy.vocab import Vocab

import en_cte
from spacy_cte.training.attention_figure import attention_maps, draw_attention

TEXTS = [
    "If the merger is approved, Norvex will not close its plant in 2028, the union said.",
    "Mara Lind, a potter, sold jugs and bowls in Ghent. She retired in 1998.",
    "",
    "Do not open the valve unless the tank is empty.",
]
# Clauses that give tuples, among whitespace, list markers and any Unicode.
PIECES = [*re.split(r"(?<=[,.]) ", " ".join(TEXTS)), "\n", "\r\n\r\n", "(a)", "> ", ":", "and"]
ANY_TEXT = st.lists(
    st.tuples(
        st.sampled_from(PIECES) | st.text(st.characters(codec="utf-8")),
        st.sampled_from(["", " ", " "]),
    ).map("".join),
    max_size=12,
).map("".join)


def summary(item):
    return (
        item.subject and item.subject.text,
        item.relation.text,
        item.object and item.object.text,
    )


def constraints(item):
    return [(constraint.kind, constraint.text) for constraint in item.constraints]


def test_every_field(shipped):
    claim, report = shipped(TEXTS[0])._.tuples
    assert summary(claim) == ("Norvex", "will not close", "its plant")
    assert constraints(claim) == [
        ("conditional", "If the merger is approved"),
        ("temporal", "in 2028"),
    ]
    assert (claim.negated, claim.modality, claim.mood) == (True, "prediction", "statement")
    assert claim.attribution.text == report.subject.text == "the union"
    assert (claim.constraints[0].role, claim.constraints[1].date_start) == ("condition", "2028")


# Table 1 of Xue et al. (2023). They are held out of training.
@pytest.mark.parametrize(
    ("text", "constraint"),
    [
        (
            "Consuming the same power, the performance of ARM CPU is better than that of "
            "Intel CPU.",
            ("conditional", "Consuming the same power"),
        ),
        ("British troops formally shut down their base in Helmand.", ("spatial", "in Helmand")),
        (
            "Obama served as the 44th president of the United States from 2009 to 2017.",
            ("temporal", "from 2009 to 2017"),
        ),
    ],
)
def test_the_papers_examples(shipped, text, constraint):
    assert [constraints(item) for item in shipped(text)._.tuples] == [[constraint]]


def test_moods_and_further_arguments(shipped):
    (command,) = shipped(TEXTS[3])._.tuples
    assert (command.subject, command.mood, command.negated) == (None, "command", True)
    assert command.constraints[0].role == "exception"
    assert [item.mood for item in shipped("Has the baker paid the rent?")._.tuples] == ["question"]
    (gift,) = shipped("The widow gave a piano to the school.")._.tuples
    assert [argument.text for argument in gift.arguments] == ["to the school"]


@pytest.mark.parametrize(
    "text",
    [
        "If the mayor, who owns a yacht, resigns, the council will vote.",
        "We sail tomorrow unless the mayor says that the port is shut.",
        "The vote fails if the mayor resigns and the clerk leaves.",
    ],
)
def test_the_inside_of_a_condition_is_never_a_statement(shipped, text):
    # Stage one has learned to pass these verbs over, so they are given to stage two by hand.
    verbs = ("owns", "resigns", "says", "shut", "leaves")
    doc = shipped(text, disable=["cte_argument", "doc_cleaner"])
    doc.spans["cte_predicates"] = [doc[t.i : t.i + 1] for t in doc if t.text in verbs]
    assert {item.mood for item in shipped.get_pipe("cte_argument")(doc)._.tuples} == {
        "hypothetical"
    }


def test_settings(shipped):
    def objects(**settings):
        nlp = spacy.load("en_cte", config={"components": {"cte_argument": settings}})
        return [t.object.text for t in nlp(TEXTS[1])._.tuples if t.relation.text == "sold"]

    assert objects() == ["jugs", "bowls"]
    assert objects(split_lists=False) == ["jugs and bowls"]
    assert objects(threshold=1.0) == []


@pytest.mark.parametrize(
    "text", ["", " \n", "Hello", "🎉🎉", "雨が降る。", "Привет, мир.", "\u200b"]
)
def test_text_without_claims(shipped, text):
    assert shipped(text)._.tuples == []


@given(ANY_TEXT)
def test_offsets_reproduce_the_words_of_any_text(shipped, text):
    doc = shipped(text)
    splitter = shipped.get_pipe("senter")
    assert [s.start for s in doc.sents] == [s.start for s in splitter(shipped.make_doc(text)).sents]
    for record in records(doc):
        fields = [record[name] for name in ("subject", "relation", "object", "attribution")]
        for field in filter(None, fields + record["arguments"] + record["constraints"]):
            pieces = [field.get("implied", ""), *(text[a:b] for a, b in field["offsets"])]
            assert field["text"].split() == " ".join(pieces).split()


def annotations(docs):
    return [(records(doc), [(token.head.i, token.dep_) for token in doc]) for doc in docs]


@given(st.lists(ANY_TEXT, max_size=5), st.integers(1, 5))
def test_batch_and_order_change_nothing(shipped, texts, batch_size):
    expected = annotations(map(shipped, texts))
    assert annotations(shipped.pipe(texts, batch_size=batch_size)) == expected
    assert annotations(shipped.pipe(texts[::-1]))[::-1] == expected


@given(ANY_TEXT)
def test_serialising_changes_nothing(shipped, text):
    doc = shipped(text)
    stored = DocBin(docs=[doc], store_user_data=True).to_bytes()
    copies = [
        *DocBin().from_bytes(stored).get_docs(Vocab()),
        Doc(Vocab()).from_bytes(doc.to_bytes()),
    ]
    assert annotations(copies) == annotations([doc, doc])


@settings(max_examples=4)
@given(st.lists(ANY_TEXT, min_size=8, max_size=20))
def test_processes_and_pickling_change_nothing(shipped, texts):
    texts = [*texts, *TEXTS]
    docs = list(shipped.pipe(texts))
    for copies in (
        shipped.pipe(texts, n_process=2, batch_size=3),
        pickle.loads(pickle.dumps(docs)),
        pickle.loads(pickle.dumps(shipped)).pipe(texts),
    ):
        assert annotations(copies) == annotations(docs)


def test_a_disabled_encoder_is_an_error_not_an_empty_result(shipped):
    with pytest.raises(ValueError, match="transformer"):
        shipped(TEXTS[0], disable=["transformer"])


def test_one_doc_without_vectors_in_a_batch_is_an_error(shipped):
    docs = [shipped(TEXTS[0], disable=["doc_cleaner"]), shipped(TEXTS[1])]
    with pytest.raises(ValueError, match="no vectors"):
        list(shipped.get_pipe("cte_argument").pipe(docs))


def test_a_users_own_predicates(shipped):
    doc = shipped("The dam opened. Bo left.", disable=["doc_cleaner"])
    doc.spans["cte_predicates"].append(doc[1:2])
    with pytest.raises(ValueError, match="3 predicates, but 2 in their attrs"):
        shipped.get_pipe("cte_argument")(doc)
    doc.spans["cte_predicates"] = [doc[5:6], doc[len(doc) :]]
    assert [item.text for item in shipped.get_pipe("cte_argument")(doc)._.tuples] == ["Bo left"]


def test_a_hosts_error_handler_gets_the_extractors_failures():
    host, failed = spacy.blank("en"), []
    host.add_pipe("cte").pipeline.disable_pipe("transformer")
    host.set_error_handler(lambda name, pipe, docs, error: failed.append((name, docs[0].text)))
    assert [doc.text for doc in host.pipe(["It rains.", ""], batch_size=1)] == [""]
    assert failed == [("cte", "It rains.")]


def test_items_under_a_ban_are_banned(shipped):
    tuples = shipped("The club shall not:\n(a) raise its dues; or\n(b) expel a member.")._.tuples
    assert [(t.object.text, t.modality, t.negated) for t in tuples] == [
        ("its dues", "prohibition", True),
        ("a member", "prohibition", True),
    ]


def test_docs_can_be_cut_and_joined(shipped):
    doc = shipped(TEXTS[1])
    parts = [sentence.as_doc(copy_user_data=True) for sentence in doc.sents]
    assert [t.text for t in parts[1]._.tuples] == ["She retired [temporal: in 1998]"]
    assert records(Doc.from_docs(parts)) == records(doc)


def test_wrapping_lines_changes_no_tuple(shipped):
    wrapped = textwrap.fill(" ".join(TEXTS), 45)
    alone = [item.text for doc in shipped.pipe(TEXTS) for item in doc._.tuples]
    assert [item.text for item in shipped(wrapped)._.tuples] == alone


def test_a_100_000_word_document_loses_nothing(shipped):
    sentence = "The ferry carried forty lorries to the northern island in May. "
    tuples = shipped(sentence * 9100)._.tuples
    assert len(tuples) == 9100 and len({item.text for item in tuples}) == 1


def test_a_sentence_past_the_encoders_limit_is_read_to_its_end(shipped):
    text = "the ferry left Oban and " * 150 + "the zookeeper fed the penguins."
    doc = shipped(text)
    assert len(list(doc.sents)) == 1
    assert summary(doc._.tuples[-1]) == ("the zookeeper", "fed", "the penguins")


def test_the_fast_path_imports_no_pytorch():
    # spaCy's entry points would import it wherever it is installed.
    code = (
        "import sys; sys.modules['torch'] = None\n"
        "from importlib.metadata import EntryPoint\n"
        "load = EntryPoint.load\n"
        "EntryPoint.load = lambda e: None if 'spacy_transformers' in e.value else load(e)\n"
        "import spacy; host = spacy.blank('en'); host.add_pipe('cte')\n"
        "for nlp in spacy.load('en_cte'), host: print(nlp('The cat ate the fish.')._.tuples)"
    )
    assert (
        subprocess.check_output([sys.executable, "-c", code], text=True)
        == "[The cat ate the fish]\n" * 2
    )


def test_the_same_weights_run_and_train_on_pytorch(shipped, tmp_path):
    en_cte.load(backend="torch").to_disk(tmp_path)
    nlp = spacy.load(tmp_path)
    for fast, slow in zip(shipped.pipe(TEXTS), nlp.pipe(TEXTS), strict=True):
        assert [t.text for t in slow._.tuples] == [t.text for t in fast._.tuples]
        assert [t.dep_ for t in slow] == [t.dep_ for t in fast]
    examples = make_examples(nlp)[:3]
    with pytest.raises(ValueError, match='backend="torch"'):
        shipped.update(examples, annotates=["senter"])
    optimizer = nlp.resume_training()
    optimizer.learn_rate = 1e-4
    losses = [nlp.update(examples, sgd=optimizer, annotates=["senter"]) for _ in range(8)]
    assert losses[-1]["cte_argument"] < losses[0]["cte_argument"]


def test_pytorch_keeps_the_settings_given_at_load():
    settings = {"components.cte_argument.threshold": 0.7}
    vocab = spacy.blank("en").vocab
    nlp = en_cte.load(backend="torch", disable=["parser"], config=settings, vocab=vocab)
    assert nlp.vocab is vocab
    assert "parser" in nlp.disabled and nlp.get_pipe("cte_argument").threshold == 0.7
    assert nlp(TEXTS[0])._.tuples[0].negated


def test_the_attention_figure(shipped, tmp_path):
    sentence = TEXTS[0][:-1] + " on Monday after a long meeting with the board and its lawyers."
    words, keys, maps = attention_maps(shipped, sentence)
    assert keys == ["will", "not", "close"]
    is_mean = abs(maps["sparse"] - 1 / 3).max(axis=2) < 1e-6
    assert len(words) == 31 and set(is_mean.sum(axis=1)) == {31 - 18}  # 18 is 5 ln 31, rounded up
    assert (maps["sparse"][~is_mean] == maps["dense"][~is_mean]).all()
    draw_attention(shipped, sentence, tmp_path / "attention.png")
    assert (tmp_path / "attention.png").read_bytes().startswith(b"\x89PNG")


def test_telemetry_is_switched_off_before_onnx_runtime_is_imported():
    code = "import os, sys, spacy_cte\n"
    code += "print(os.environ['ORT_DISABLE_TELEMETRY'], 'onnxruntime' in sys.modules)"
    clean = {name: value for name, value in os.environ.items() if not name.startswith("ORT_")}
    assert (
        subprocess.check_output([sys.executable, "-c", code], env=clean, text=True) == "1 False\n"
    )


def test_it_extracts_with_the_parser_disabled(shipped):
    # The tokenizer's special cases leave stale subtree edges, which crashed the guards.
    texts = [f"{'Mr. Lee, e.g., ' * n}didn't say (a.k.a. :)) it won't rain." for n in range(40)]
    assert any(doc._.tuples for doc in shipped.pipe(texts, disable=["parser"]))


def test_every_item_of_a_long_list_is_banned(shipped):
    items = "".join(f"\n({number}) Sell ticket {number};" for number in range(1, 500))
    tuples = shipped("The club shall not:" + items)._.tuples
    assert len(tuples) == 499 and {(t.subject.text, t.modality) for t in tuples} == {
        ("The club", "prohibition")
    }
    assert tuples[3].sentence.text.startswith("The club shall not:")


def test_items_under_if_are_one_condition(shipped):
    text = (
        "A lender may waive the fee if:\n(1) The borrower is over 65; and\n(2) The loan is small."
    )
    (claim,) = [item for item in shipped(text)._.tuples if item.mood == "statement"]
    assert "over 65; and (2) The loan is small" in claim.constraints[0].text


def test_a_duty_to_do_one_of_two_items_keeps_the_choice(shipped):
    (claim,) = shipped("The tenant must:\n(a) pay the rent; or\n(b) leave the flat.")._.tuples
    assert claim.text == "The tenant must pay the rent or (b) leave the flat [modality: obligation]"


@pytest.mark.parametrize(
    ("text", "limit"),
    [
        (
            "The tenant may not leave unless:\n(a) the rent is paid;\n(b) the flat is clean.",
            "clean",
        ),
        (
            "The bank may close an account if:\n(a) the holder dies; or\n(b) the holder:\n"
            "(1) moves abroad; and\n(2) owes money.",
            "owes money",
        ),
        ("You must:\n(a) pay:\n(1) the rent; and\n(2) the tax; or\n(b) leave the flat.", "or (b)"),
        ("You shall not:\n(a) Charge a fee; or\n(b) Close it;\n\nunless Bo agrees.", "unless Bo"),
    ],
)
def test_no_item_is_stated_without_what_limits_it(shipped, text, limit):
    statements = [item.text for item in shipped(text)._.tuples if item.mood == "statement"]
    assert statements and all(limit in statement for statement in statements)


def test_prose_after_an_unmarked_list_is_no_item(shipped):
    text = "Members must not:\n\nSmoke indoors.\n\nAcme bought Beta in 2019."
    assert [item.negated for item in shipped(text)._.tuples] == [True, False]


@pytest.mark.parametrize(
    ("text", "n_tuples"),
    [
        ("The contractor must repair or replace any faulty part.", 1),
        ("The buyer must pay the fee or return the goods.", 1),
        ("The tenant shall not sell or sublet the flat.", 2),
    ],
)
def test_verbs_joined_by_or_split_only_where_each_holds_alone(shipped, text, n_tuples):
    tuples = shipped(text)._.tuples
    assert len(tuples) == n_tuples and (" or " in tuples[0].text) == (n_tuples == 1)


def test_a_forbidden_item_is_no_order(shipped):
    tuples = shipped("The following is forbidden:\n- Smoking in the hall\n- Use the lift")._.tuples
    assert tuples and all(item.negated for item in tuples)


@pytest.mark.parametrize(
    ("text", "is_negated"),
    [
        ("Police said no one was hurt.", False),
        ("The auditors confirmed that none of the tanks leaked.", False),
        ("She did not say nobody came.", True),
        ("The bank admitted no fault.", True),
        ("We saw nobody who could help.", True),
    ],
)
def test_a_negative_subject_negates_its_own_clause_only(shipped, text, is_negated):
    assert shipped(text)._.tuples[0].negated == is_negated
