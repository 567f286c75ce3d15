from dataclasses import replace

import pytest

from spacy_cte.claims import Claim
from spacy_cte.scoring.qualifiers import score_constraints, score_flag
from spacy_cte.scoring.tuple_match import match, score_tuples

SOLD = Claim("Mara", "sold", "jugs", constraints=(("spatial", "in Ghent"),))


@pytest.mark.parametrize(
    ("gold", "predicted", "expected"),
    [
        (SOLD, Claim("Mara", "sold", "jugs in Ghent"), (1, 1)),
        (SOLD, Claim("Mara", "has sold", "jugs"), (3 / 4, 3 / 5)),
        (SOLD, Claim("jugs", "sold", "Mara"), (1 / 3, 1 / 5)),  # words are not pooled
        (SOLD, Claim("Mara", "made", "jugs"), (0, 0)),
        (SOLD, Claim("Mara", "sold"), (0, 0)),
        (Claim("Bo", "was", "late"), Claim("Bo", "be", "late"), (1, 1)),
        (Claim("Bo", "was", "late"), Claim("Bo", "is", "late"), (0, 0)),
        (Claim("Bo", "said", "no"), Claim("no", "said", "Bo"), (1, 1)),
    ],
)
def test_match(gold, predicted, expected):
    assert match(gold, predicted) == pytest.approx(expected)


def test_recall_reuses_a_prediction_but_precision_does_not():
    gold = [Claim("Bo", "ate", "figs"), Claim("Bo", "ate", "nuts")]
    both = Claim("Bo", "ate", "figs nuts")
    scores = score_tuples([(gold, [both])])
    assert (scores.precision, scores.recall) == (0.75, 1)
    assert score_tuples([(gold[:1], [gold[0], gold[0]])]).precision == 0.5


def test_the_curve_runs_over_confidences():
    right, wrong = replace(SOLD, confidence=0.9), Claim("a", "b", "c", confidence=0.2)
    scores = score_tuples([([SOLD], [right]), ([SOLD], [wrong])])
    assert (scores.f1, scores.best_threshold, scores.auc) == (0.5, 0.9, 0.5)
    assert scores.best_f1 == pytest.approx(2 / 3)


def test_a_constraint_needs_its_kind_its_words_and_a_paired_tuple():
    wrong_kind = replace(SOLD, constraints=(("temporal", "in Ghent"),))
    wrong_words = replace(SOLD, constraints=(("spatial", "at the fair"),))
    unpaired = replace(SOLD, relation="made")
    scores = score_constraints(([SOLD], [p]) for p in (SOLD, wrong_kind, wrong_words, unpaired))
    counts = {kind: (s.tp, s.fp, s.fn) for kind, s in scores.items()}
    assert counts == {"spatial": (1, 2, 3), "temporal": (0, 1, 0)}


def test_flags_are_scored_on_pairs_with_statements_as_the_negative_class():
    question, command = replace(SOLD, mood="question"), replace(SOLD, mood="command")
    pairs = [(SOLD, SOLD), (question, question), (question, command), (question, SOLD)]
    score = score_flag([([gold], [predicted]) for gold, predicted in pairs], "mood")
    assert (score.tp, score.fp, score.fn) == (1, 1, 2)
