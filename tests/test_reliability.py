import numpy
import pytest
from conftest import labelled_docs

from spacy_cte.claims import Claim
from spacy_cte.corpus.retyping import retype
from spacy_cte.drafts import Evidence
from spacy_cte.pipeline.confidence import confidence, logits
from spacy_cte.scoring.reliability import calibration_error, false_plain_share
from spacy_cte.scoring.scorer import claims_of
from spacy_cte.training.calibration import fit_rising


def test_calibration_error_is_the_weighted_gap_of_each_bin():
    gold = [Claim("Bo", "sang", "hymns")]
    right, wrong = (
        Claim("Bo", "sang", "hymns", confidence=0.95),
        Claim("Al", "ran", "", confidence=0.3),
    )
    assert calibration_error([(gold, [right, wrong])]) == pytest.approx((0.05 + 0.3) / 2)
    assert calibration_error([(gold, [])]) is None


def test_a_lost_qualifier_makes_a_false_plain_statement():
    plain = [Claim(name, verb, "") for name, verb in zip("ABCD", "wxyz", strict=True)]
    gold = [
        Claim("A", "w", "", attribution="Bo"),
        Claim("B", "x", "", constraints=(("conditional", "if so"),)),
        Claim("C", "y", "", constraints=(("temporal", "today"),)),
        Claim("D", "z", ""),
    ]
    assert false_plain_share([(gold, plain)]) == 0.5
    assert false_plain_share([(gold, gold)]) == 0


def test_the_fit_finds_the_weights_and_never_rewards_doubt():
    rng = numpy.random.default_rng(0)
    evidence = [Evidence(*row) for row in rng.uniform(size=(4000, 3)).tolist()]
    features = numpy.array([logits(item) for item in evidence])

    def fit(weights):
        chances = [confidence(item, weights) for item in evidence]
        return fit_rising(features, rng.uniform(size=len(evidence)) < chances)

    assert fit([-0.5, 1, 0.5, 0.3]) == pytest.approx([-0.5, 1, 0.5, 0.3], abs=0.1)
    assert fit([0, 1, -1, 0.3])[2] == 0


def test_retyping_keeps_the_tuples(blank):
    (doc,) = labelled_docs(blank, "Bo sang \"Al's Song\".\n  Bo | sang | Al's Song")
    retyped = retype(doc, "lower_case", "curly_quotes", "no_stop")
    assert retyped.text == "bo sang “al’s song”"
    assert claims_of(retyped) == [Claim("bo", "sang", "al’s song")]
