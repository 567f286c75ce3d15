"""Pipelines that earlier releases saved: one from `spacy train`, and its int8 export."""

import zipfile
from pathlib import Path

import pytest
import spacy

from spacy_cte.models.backends import is_exported, to_torch
from spacy_cte.training import release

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


def test_an_export_replaces_only_a_pipeline_and_only_when_it_is_whole(tmp_path, monkeypatch):
    trained, output = tmp_path / "trained", tmp_path / "fast"
    zipfile.ZipFile(STORED / "pipeline-trained-v1.zip").extractall(trained)
    zipfile.ZipFile(STORED / "pipeline-exported-v1.zip").extractall(output)
    with pytest.raises(ValueError, match="is no pipeline"):
        release.export_pipeline(trained, tmp_path)

    def fill_the_disk(*args, **kwargs):
        raise OSError("No space left on device")

    monkeypatch.setattr(release, "to_onnx", lambda nlp: nlp)
    with monkeypatch.context() as patch, pytest.raises(OSError):
        patch.setattr(spacy.Language, "to_disk", fill_the_disk)
        release.export_pipeline(trained, output)
    assert is_exported(spacy.load(output))
    release.export_pipeline(trained, output)
    assert not is_exported(spacy.load(output))
    assert sorted(tmp_path.iterdir()) == [output, trained]
