from collections import Counter

import pytest
from conftest import LABELS, labelled_docs, records

from spacy_cte.annotation import Annotation
from spacy_cte.claims import Claim, LabelledSentence
from spacy_cte.corpus.docs import read_line_format_docs, to_doc
from spacy_cte.corpus.splits import HeldOut, sentence_key, split_of
from spacy_cte.pipeline.lists import merge_lists, split_lists
from spacy_cte.tuples import to_draft


def ground_loosely(nlp, text, *claims):
    dropped = Counter()
    doc = to_doc(nlp, LabelledSentence(text, claims), Annotation(convention=1), dropped)
    return doc._.tuples, dropped


def test_a_repeated_word_is_placed_beside_the_rest_of_its_tuple(blank):
    text = "Oats rose in May and rye rose in May too.\n  rye | rose | | T: in May"
    (item,) = labelled_docs(blank, text)[0]._.tuples
    assert (item.relation.offsets, item.constraints[0].offsets) == (((25, 29),), ((30, 36),))


def test_is_counts_as_implied_unless_the_clause_has_it(blank):
    claims = Claim("Bo", "is", "a cook"), Claim("Bo", "is", "late")
    tuples, _ = ground_loosely(blank, "Bo , a cook , is late .", *claims)
    assert [(t.relation.implied, t.anchor.text) for t in tuples] == [("is", "a"), (None, "is")]


def test_paraphrases_are_dropped_with_a_reason(blank):
    claims = Claim("Bo", "purchased", "figs"), Claim("", "bought", "figs")
    tuples, dropped = ground_loosely(blank, "Bo bought figs .", *claims)
    assert (tuples, dropped) == ([], {"relation is not in the sentence": 1, "no subject": 1})


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("  Bo ran", "line 2: a tuple needs"),
        ("  Bo | ran | T: home", "line 2: .*object's place"),
        ("  Bo | ran | | home", "line 2: .*needs a mark"),
        ("  Bo | ran | | M: angry", "line 2: 'M:' takes"),
        ("  Bo | ran | | object: home", "line 2: .*cannot name"),
        ("  Bo | walked | home", "relation is not in the sentence: 'walked'"),
    ],
)
def test_bad_labels_name_their_fault(blank, line, message):
    with pytest.raises(ValueError, match=message):
        labelled_docs(blank, f"Bo ran home.\n{line}")


def test_a_file_from_windows_reads_like_a_clean_one(blank, tmp_path):
    path = tmp_path / "labels.txt"
    path.write_bytes(LABELS.replace("\n", "\r\n\r\n").encode("utf-8-sig"))
    read = read_line_format_docs(blank, path)
    assert list(map(records, read)) == list(map(records, labelled_docs(blank)))


def test_merging_lists_and_splitting_them_is_lossless(blank):
    labels = "Ann and Bo sell red hats, caps, and ties.\n" + "".join(
        f"  {who} | sell | {what}\n"
        for who in ("Ann", "Bo")
        for what in ("red hats", "red .. caps", "red .. ties")
    )
    (doc,) = labelled_docs(blank, labels)
    drafts = [to_draft(item) for item in doc._.tuples]
    ((merged, tags),) = merge_lists(doc, drafts)
    assert merged.tokens("object") == list(range(4, 11))
    parts = [[d.tokens("subject"), d.tokens("object")] for d in split_lists(doc, merged, tags)]
    assert sorted(parts) == sorted([d.tokens("subject"), d.tokens("object")] for d in drafts)


def test_tuples_that_are_no_list_keep_their_own_slots(blank):
    doc = labelled_docs(blank)[2]
    assert len(merge_lists(doc, [to_draft(item) for item in doc._.tuples])) == 2


def test_held_out_finds_copies_and_near_copies():
    sentence = "The old mill (built in 1802) stands by the river and grinds rye for the town."
    held_out = HeldOut([sentence, "Go home."])
    assert "go  HOME" in held_out
    assert sentence.replace("(", "-LRB- ").replace(")", " -RRB-") in held_out
    assert sentence.replace("town", "whole valley") in held_out
    assert "The old mill burned down and nobody grinds rye for the town now." not in held_out


def test_a_carb_sentence_never_changes_sides():
    sentences = [f"Sentence {number}." for number in range(200)]
    keys = set(map(sentence_key, sentences))
    assert {split_of(s, keys, set()) for s in sentences} == {"test"}
    assert {split_of(s, set(), keys) for s in sentences} == {"train", "dev"}
    assert {split_of(s, set(), set()) for s in sentences} == {"train", "dev", "test"}


def test_a_dotted_capital_i_is_grounded(blank):
    (doc,) = labelled_docs(blank, "Bo left İzmir.\n  Bo | left | İzmir")
    assert doc._.tuples[0].object.text == "İzmir"
