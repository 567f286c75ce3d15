"""Pipelines that earlier releases saved: one from `spacy train`, and its int8 export."""

import zipfile
from pathlib import Path

import pytest
import spacy

from spacy_cte.models.backends import to_torch

STORED = Path(__file__).parent / "stored"


@pytest.mark.parametrize(
    ("kind", "convert"), [("trained", None), ("exported", None), ("exported", to_torch)]
)
def test_format_1_opens_and_extracts(tmp_path, kind, convert):
    zipfile.ZipFile(STORED / f"pipeline-{kind}-v1.zip").extractall(tmp_path)
    nlp = spacy.load(tmp_path)
    doc = (convert(nlp) if convert else nlp)("Mara sold jugs in 1998.")
    assert [item.text for item in doc._.tuples] == ["Mara sold jugs [temporal: in 1998]"]
    assert [token.dep_ for token in doc] == "nsubj ROOT obj case obl punct".split()
