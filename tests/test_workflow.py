"""`spacy project run all` at toy size, and the other configs on its corpus."""

import json
import os
import re
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import numpy
import pytest
import spacy
from conftest import make_examples
from spacy.tokens import DocBin
from spacy.training.initialize import init_nlp
from spacy.training.loop import train
from spacy.util import load_config
from spacy.vocab import Vocab
from toy_corpora import write_toy_assets

from spacy_cte.corpus.convert import find_leaks
from spacy_cte.knowledge.build import build_kb
from spacy_cte.knowledge.entities import Entity
from spacy_cte.models.backends import to_onnx, to_torch
from spacy_cte.pipeline.argument import _to_batch as to_batch
from spacy_cte.pipeline.candidates import read_candidates
from spacy_cte.training import ablation, studies
from spacy_cte.training.release import build_wheel

ROOT = Path(__file__).parent.parent
SHORT = {
    "training.max_steps": 4,
    "training.eval_frequency": 4,
    "training.optimizer.learn_rate.warmup_steps": 1,
}
TEXT = "Ada Quill wraps the sea salt in Ghent. It sells well."


@pytest.fixture(scope="module")
def project(tmp_path_factory, tiny_encoder):
    project = tmp_path_factory.mktemp("project")
    for name in ("project.yml", "setup.cfg", "pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(ROOT / name, project)
    for name in ("configs", "spacy_cte", "en_cte"):
        shutil.copytree(ROOT / name, project / name)
    write_toy_assets(project / "assets", project / "toy archives")
    archives = project / "toy archives"
    run(project, "all", archives=archives, encoder=tiny_encoder, teacher_encoder=tiny_encoder)
    return project


def run(project, workflow, **variables):
    options = " ".join(f"--{name} {value}" for name, value in SHORT.items())
    command = [sys.executable, "-m", "spacy", "project", "run", workflow, "."]
    command += [f"--vars.{name}={value}" for name, value in variables.items()]
    environment = os.environ | {"HF_HUB_OFFLINE": "1", "SPACY_CONFIG_OVERRIDES": options}
    subprocess.run(command, cwd=project, env=environment, check=True)


@pytest.fixture(scope="module")
def settings(project, tiny_encoder):
    """Overrides that shrink the configs with features, and give them a toy base."""
    entities = [
        Entity("Q1", "Ghent", "a city", edges=(("P1", "Q2"),)),
        Entity("Q2", "Ada Quill", "a grocer"),
        Entity("P1", "home of", is_property=True),
    ]
    build_kb(entities, project / "toy.kb")
    return SHORT | {
        "paths.corpus": str(project / "corpus"),
        "paths.encoder": str(tiny_encoder),
        "paths.lexicon": str(project / "corpus/phrases.tsv"),
        "paths.kb": str(project / "toy.kb"),
        "system.encoder_width": 32,
        "components.cte_argument.model.network.width": 48,
        "corpora.dev.shares.cteb": 1.0,
    }


def test_the_wheel_holds_the_exported_pipeline(project, tmp_path):
    (wheel,) = (project / "dist").glob("en_cte-*.whl")
    zipfile.ZipFile(wheel).extractall(tmp_path)
    weights = "transformer/model"
    assert (tmp_path / "en_cte/pipeline" / weights).read_bytes() == (
        project / "training/fast" / weights
    ).read_bytes()
    nlp = spacy.load(tmp_path / "en_cte/pipeline")
    assert nlp.get_pipe("cte_argument").labels == ("causal", "conditional", "spatial", "temporal")
    assert nlp(TEXT).has_annotation("DEP", require_complete=True)
    assert nlp.disabled == ["ner", "syntax_re"]


def test_the_teacher_has_its_own_wheel_and_labels_raw_text(project):
    (wheel,) = (project / "dist").glob("en_cte_lg-*/dist/en_cte_lg-*.whl")
    with zipfile.ZipFile(wheel) as files:
        metadata = files.read(next(n for n in files.namelist() if n.endswith("METADATA"))).decode()
    assert re.search(r"Requires-Dist: en.cte", metadata)
    docs = list(DocBin().from_disk(project / "corpus/train/distilled.spacy").get_docs(Vocab()))
    assert {doc.has_annotation("DEP") for doc in docs} == {True, False}
    assert "Ada wraps the sea salt in paper." not in {doc.text for doc in docs}


def test_teaching_adds_a_kind_and_packages_the_result(project):
    (project / "mine.txt").write_text("Bo ran by bike.\n  Bo | ran | | means: by bike\n")
    variables = {"labels": "mine.txt", "source": "training/fast", "teach_steps": 10}
    run(project, "teach", archives=project / "toy archives", **variables)
    assert (
        spacy.load(project / "training/taught_fast").get_pipe("cte_argument").labels[-1] == "means"
    )
    assert list((project / "dist").glob("en_cte_taught-*/dist/*.whl"))


def test_a_study_prunes_the_encoder_and_plots(project, tmp_path, monkeypatch):
    monkeypatch.chdir(project)
    monkeypatch.setattr(studies, "SIZES", ((1, 0.5),))
    study = studies.Study(Path("configs/gold.cfg"), tmp_path, 100, -1)
    study.base["training"] |= {"max_steps": 2}
    study.base["training"]["optimizer"]["learn_rate"]["warmup_steps"] = 1
    assert "| 1 layers, pruned |" in study.sizes() and (tmp_path / "sizes.png").exists()
    (fast,) = tmp_path.glob("*/fast")
    config = to_torch(spacy.load(fast)).get_pipe("transformer").model.transformer.config
    assert (config.num_hidden_layers, config.intermediate_size) == (1, 512)


def test_a_base_can_go_into_the_wheel(project, settings, tmp_path):
    build_wheel(project / "training/fast", project, tmp_path, project / "toy.kb")
    zipfile.ZipFile(next(tmp_path.glob("*.whl"))).extractall(tmp_path)
    doc = spacy.load(tmp_path / "en_cte/pipeline")(TEXT)
    assert [link.kb_id_ for link in doc.spans["wikidata"]] == ["Q2", "Q1"]


def test_reports(project):
    report = json.loads((project / "corpus/report.json").read_text())
    assert report["lsoie_gpt"] == {
        "sentences": 48,
        "tuples": 48,
        "dropped": {"sentence is held out": 1},
    }
    assert report["ewt"] == {"sentences": 48, "tuples": 48, "dropped": {}}
    assert json.loads((project / "metrics/openie4.json").read_text())["f1"] == 1
    assert "dep_las" in json.loads((project / "metrics/ewt.json").read_text())


def test_the_leak_check_finds_a_test_sentence(project, tmp_path):
    corpus = shutil.copytree(project / "corpus", tmp_path / "corpus")
    shutil.copy(corpus / "test/carb.spacy", corpus / "train/extra.spacy")
    assert len(find_leaks(corpus)) == len(DocBin().from_disk(corpus / "test/carb.spacy")) == 8


def tag_scores(nlp):
    """Stage two's raw scores for one predicate in each sentence."""
    outputs = []
    tagger = nlp.get_pipe("cte_argument")
    doc = nlp(TEXT, disable=["cte_argument", "doc_cleaner"])
    doc.spans["cte_predicates"] = [doc[2:3], doc[10:11]]
    for frame in tagger._frames(0, *read_candidates(doc, doc.spans["cte_predicates"])):
        outputs += [tagger._run([doc], [to_batch([frame], [0])])[0][0].ravel()]
    return numpy.concatenate(outputs)


def assert_backends_agree(nlp, fast):
    expected = tag_scores(nlp)
    assert expected.std() > 0.3
    for other in (fast, to_torch(fast)):
        assert abs(tag_scores(other) - expected).mean() < 0.02


def test_the_shipped_architecture_agrees_across_backends(project):
    assert_backends_agree(
        *(spacy.load(project / "training" / n) for n in ("gold/model-last", "fast"))
    )


def test_the_papers_two_stages_train_and_export(project, settings, tmp_path):
    first = init_nlp(load_config(ROOT / "configs/paper_silver.cfg", overrides=settings))
    module = first.get_pipe("cte_argument").model.get_ref("network").shims[0].module
    train(first)[0].to_disk(tmp_path / "first")
    overrides = SHORT | {
        "paths.corpus": settings["paths.corpus"],
        "paths.source": str(tmp_path / "first"),
    }
    nlp = init_nlp(load_config(ROOT / "configs/paper_gold.cfg", overrides=overrides))
    before = tag_scores(nlp)
    train(nlp)
    assert len(module.predicate_blocks) == 4 and abs(tag_scores(nlp) - before).max() > 0
    assert_backends_agree(nlp, to_onnx(nlp))


def test_every_feature_gets_a_gradient_and_exports(settings):
    nlp = init_nlp(load_config(ROOT / "configs/interaction.cfg", overrides=settings))
    module = nlp.get_pipe("cte_argument").model.get_ref("network").shims[0].module
    module.interaction.external.dropout = 0
    nlp.get_pipe("phrase_marker").add_terms(["sea salt"])
    examples = make_examples(nlp, f"{TEXT}\n  Ada Quill | wraps | the sea salt")
    nlp.update(examples, sgd=False, annotates=["senter", "phrase_marker", "wikidata_linker"])
    assert [name for name, weight in module.named_parameters() if not weight.grad.any()] == []
    assert_backends_agree(nlp, to_onnx(nlp))


@pytest.mark.parametrize("row", ["no features", "without internal", "without external"])
def test_ablation_rows_build_without_their_features(settings, row):
    base = load_config(ROOT / "configs/interaction.cfg", overrides=settings)
    nlp = init_nlp(ablation.row_config(base, **ablation.ROWS[row]))
    module = nlp.get_pipe("cte_argument").model.get_ref("network").shims[0].module
    layers = [*module.named_children(), *(module.interaction or module).named_children()]
    names = {name for name, _ in layers}
    assert names.isdisjoint(ablation.ROWS[row]["off"]) and tag_scores(nlp).any()
