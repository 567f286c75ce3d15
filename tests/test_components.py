"""The two stages as spaCy components, on the default CNN encoder."""

from itertools import product

import numpy
import pytest
import spacy
import torch
from conftest import LABELS, make_examples, records
from hypothesis import given
from hypothesis import strategies as st
from spacy.tokens import Doc
from spacy.training import Example
from thinc.api import Adam, fix_random_seed

from spacy_cte.annotation import Annotation
from spacy_cte.drafts import Draft, Part
from spacy_cte.pipeline.contexts import Context
from spacy_cte.pipeline.decoding import decode, read_scores
from spacy_cte.pipeline.edges import trim
from spacy_cte.pipeline.finishing import split_members
from spacy_cte.pipeline.frames import Frame
from spacy_cte.pipeline.guards import apply_guards
from spacy_cte.pipeline.head_pipe import partial_cross_entropy
from spacy_cte.pipeline.lists import JOINER, MEMBER, split_lists
from spacy_cte.pipeline.paths import best_path, transition_costs
from spacy_cte.pipeline.tagging import FLAG_SLICES, N_FLAGS, TagSet


def make_pipeline(**settings):
    nlp = spacy.blank("en")
    nlp.add_pipe("cte_senter")
    nlp.add_pipe("cte_predicate", config=settings)
    nlp.add_pipe("cte_argument", config=settings | {"model": {"network": {"width": 48}}})
    return nlp


def fit(nlp, examples):
    fix_random_seed(0)
    torch.set_num_threads(1)
    nlp.initialize(lambda: examples)
    optimizer = Adam(0.001, use_averages=False)
    for _ in range(1500):
        if sum(nlp.update(examples, sgd=optimizer).values()) < 0.1:
            break
    return nlp


@pytest.fixture(scope="module")
def trained():
    nlp = make_pipeline()
    return fit(nlp, make_examples(nlp))


def claims(doc):
    return [item.text for item in doc._.tuples]


def test_it_learns_every_part_of_a_tuple(trained):
    examples = make_examples(trained)
    assert trained.get_pipe("cte_argument").labels == (
        "causal",
        "conditional",
        "spatial",
        "temporal",
    )
    for example in examples:
        assert sorted(claims(trained(example.text))) == sorted(claims(example.reference))
    scores = trained.evaluate(examples)
    assert {
        scores[f"{n}_f"] for n in ("predicates", "tuples", "constraints", "negated", "mood")
    } == {1}


def test_bio_predicates_are_spans():
    nlp = make_pipeline(scheme="bio")
    examples = make_examples(nlp)[:1]
    doc = fit(nlp, examples)(examples[0].text)
    assert [span.text for span in doc.spans["cte_predicates"]] == ["will not leave", "said"]
    assert claims(doc) == claims(examples[0].reference)


def test_saved_pipelines_take_overrides(trained, tmp_path):
    text = make_examples(trained)[1].text
    trained.to_disk(tmp_path)
    assert records(spacy.load(tmp_path)(text)) == records(trained(text))
    assert records(make_pipeline().from_bytes(trained.to_bytes())(text)) == records(trained(text))
    settings = {"split_lists": False, "extension": "facts"}
    doc = spacy.load(tmp_path, config={"components": {"cte_argument": settings}})(text)
    assert [item.object.text for item in doc._.facts] == ["a potter", "jugs and bowls"]
    assert doc._.tuples == []


def test_empty_and_unlabelled_docs_train_and_score_as_nothing(trained):
    examples = [Example(trained.make_doc(t), trained.make_doc(t)) for t in ("", " ", "It rains.")]
    assert trained.update(examples, sgd=False) == {"cte_predicate": 0, "cte_argument": 0}
    assert trained.evaluate(examples)["tuples_f"] is None


def test_a_new_kind_needs_add_label_and_keeps_what_was_learned(trained):
    nlp = make_pipeline().from_bytes(trained.to_bytes())
    examples = make_examples(nlp, LABELS.replace("causal", "reason"))
    with pytest.raises(ValueError, match="add_label"):
        nlp.update(examples, sgd=False)
    assert nlp.get_pipe("cte_argument").add_label("reason") == 1
    assert claims(nlp(examples[1].text)) == claims(trained(examples[1].text))
    assert nlp.update(examples, sgd=False)["cte_argument"] > 1


def test_bad_setups_are_named(trained):
    with pytest.raises(ValueError, match="threshold"):
        make_pipeline(threshold=50.0)
    with pytest.raises(TypeError):
        make_pipeline().get_pipe("cte_predicate").initialize(lambda: None)
    with pytest.raises(ValueError, match="cte_predicate before it"):
        trained("It rains.", disable=["cte_predicate"])


def test_an_untyped_corpus_says_nothing_against_a_constraint(trained):
    labels = "Bo left in May.\n  Bo | left | in May"
    tagger, tag_set = (
        trained.get_pipe("cte_argument"),
        TagSet(trained.get_pipe("cte_argument").labels),
    )
    for silent, is_allowed in (((), False), (("kinds", "mood"), True)):
        examples = make_examples(trained, labels, Annotation(silent=silent))
        ((tags, _, _, flags),) = tagger.make_targets(examples)[1]
        assert (
            tags[0, 2, tag_set.begin("temporal")]
            == flags[0, FLAG_SLICES["mood"]].all()
            == is_allowed
        )
        assert not tags[0, 2, tag_set.begin("subject")]


def test_the_loss_and_its_gradient_match_autograd():
    logits = torch.tensor([[0.5, -1, 2], [1, 0, 3]], requires_grad=True)
    allowed = torch.tensor([[True, True, False], [True, True, True]])
    expected = -(logits.softmax(1) * allowed).sum(1).log().sum()
    expected.backward()
    loss, gradient = partial_cross_entropy(logits.detach().numpy(), allowed.numpy())
    assert loss == pytest.approx(expected.item(), abs=1e-5)
    numpy.testing.assert_allclose(gradient, logits.grad, atol=1e-6)


def test_adjacent_fields_stay_apart_and_pieces_join(blank):
    doc, tag_set = blank("Bo has , oddly , left today at noon ,"), TagSet(("temporal",))
    subject, relation, time = map(tag_set.begin, ("subject", "relation", "temporal"))
    best = [subject, relation, 0, 0, 0, relation + 1, time, time, time + 1, time + 1]
    frame = Frame(0, Context(list(range(10)), 0), anchor=5, slot=0, confidence=0.8)
    tags = 99 * numpy.eye(len(tag_set))[None, best]
    (scores,) = read_scores((tags, numpy.zeros((1, 10, 3)), None, numpy.zeros((1, N_FLAGS))))
    draft, _ = decode(doc, frame, tag_set, scores)
    assert [part.tokens for part in draft.parts] == [[0], [1, 5], [6], [7, 8]]
    assert draft.evidence == (0.8, 1, 1)


def test_guards_restore_what_the_model_lost(blank):
    words = "If it rains , we will not sail".split()
    deps = "mark nsubj advcl punct nsubj aux advmod ROOT".split()
    doc = Doc(blank.vocab, words=words, heads=[2, 2, 7, 7, 7, 7, 7, 7], deps=deps)
    inner = Draft(2, [Part("subject", [1]), Part("relation", [2])])
    main = Draft(7, [Part("subject", [4]), Part("relation", [5, 7])])
    apply_guards(doc, [inner, main])
    assert (inner.mood, main.mood, main.negated) == ("hypothetical", "statement", True)
    assert (main.tokens("relation"), main.tokens("conditional")) == ([5, 6, 7], [0, 1, 2])


def test_guards_keep_a_condition_whole_and_negate_an_appositive(blank):
    words = "Ann , not a nurse , acts as if paid if over 5 %".split()
    heads = [6, 0, 4, 4, 0, 0, 6, 9, 9, 6, 13, 13, 13, 6]
    deps = "nsubj punct advmod det appos punct ROOT mark mark advcl mark case nummod advcl".split()
    doc = Doc(blank.vocab, words=words, heads=heads, deps=deps)
    nurse = Draft(3, [Part("subject", [0]), Part("object", [3, 4])], implied="is")
    acts = Draft(6, [Part("subject", [0]), Part("relation", [6])])
    apply_guards(doc, [nurse, acts])
    assert (nurse.negated, nurse.tokens("relation")) == (True, [2])
    assert acts.tokens("conditional") == [10, 11, 12, 13]


def test_a_negator_is_never_copied_to_another_member_of_a_list(blank):
    doc = blank("It gave no pain and good sleep")
    draft = Draft(1, [Part("relation", [1]), Part("object", [2, 3, 4, 5, 6])], negated=True)
    tags = {3: MEMBER, 4: JOINER, 5: MEMBER, 6: MEMBER}
    assert split_members(doc, draft, tags) == [draft]
    assert [member.negated for member in split_members(doc, draft, tags | {2: MEMBER})] == [
        True,
        False,
    ]


@given(st.integers(0, 10_000))
def test_the_best_path_is_the_best_of_all(seed):
    random = numpy.random.default_rng(seed)
    probabilities, is_open = random.dirichlet([0.15] * 5, size=4), random.random(4) < 0.4
    costs = numpy.array(transition_costs(5))

    def score(path):
        steps = zip([0, *is_open.astype(int)], [0, *path], path, strict=False)
        return numpy.log(probabilities[range(4), path] + 1e-99).sum() - sum(costs[s] for s in steps)

    best = max(map(score, map(list, product(range(5), repeat=4))))
    path = best_path(probabilities, probabilities.argmax(1).tolist(), is_open.__getitem__)
    assert score(path) == pytest.approx(best)


def test_a_doubtful_word_leaves_no_hole_in_a_field():
    begin, inside, doubtful = [0, 1, 0], [0, 0, 1], [0.6, 0, 0.4]
    probabilities = numpy.pad([begin, doubtful, inside], ((0, 0), (0, 8)))
    assert best_path(probabilities, [1, 0, 2], lambda column: False) == [1, 2, 2]


def test_guards_attribute_a_reported_clause_but_not_a_relative_one(blank):
    def attribution(text, heads, deps):
        doc = Doc(blank.vocab, words=text.split(), heads=heads, deps=deps.split())
        report = Draft(1, [Part("subject", [0]), Part("relation", [1]), Part("object", [2, 3, 4])])
        inner = Draft(4, [Part("subject", [3]), Part("relation", [4])])
        apply_guards(doc, [report, inner])
        return inner.tokens("attribution")

    assert attribution("Bo said that Al lied", [1, 1, 4, 4, 1], "nsubj ROOT mark nsubj ccomp") == [
        0
    ]
    assert attribution("Bo added fees Al pays", [1, 1, 1, 4, 2], "nsubj ROOT obj nsubj acl") == []


def test_guards_take_a_negator_out_of_the_object(blank):
    deps = "nsubj cop advmod advmod ROOT".split()
    doc = Doc(blank.vocab, words="We are mostly not busy".split(), heads=[4] * 5, deps=deps)
    draft = Draft(1, [Part("subject", [0]), Part("relation", [1]), Part("object", [2, 3, 4])])
    apply_guards(doc, [draft])
    assert (draft.tokens("relation"), draft.tokens("object"), draft.negated) == (
        [1, 3],
        [2, 4],
        True,
    )


def test_guards_do_not_assert_what_is_called_unlikely(blank):
    def mood(adverb):
        deps = "expl cop advmod ROOT mark nsubj csubj".split()
        words = f"It is {adverb} unlikely that Al lied".split()
        doc = Doc(blank.vocab, words=words, heads=[3, 3, 3, 3, 6, 6, 3], deps=deps)
        inner = Draft(6, [Part("subject", [5]), Part("relation", [6])])
        apply_guards(doc, [inner])
        return inner.mood

    assert (mood("highly"), mood("not")) == ("hypothetical", "statement")


def test_a_list_under_only_stays_whole(blank):
    draft = Draft(1, [Part("object", [2, 3, 4, 5])])
    tags = {3: MEMBER, 4: JOINER, 5: MEMBER}
    assert len(split_lists(blank("We admit only Ada and Bo"), draft, tags)) == 1
    assert len(split_lists(blank("We admit young Ada and Bo"), draft, tags)) == 2


def test_trimming_counts_brackets_inside_a_token(blank):
    doc = blank("see 3(l)(3)")
    assert trim(doc, list(range(len(doc)))) == list(range(len(doc)))
