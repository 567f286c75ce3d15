"""The component and its commands, with a tiny encoder."""

import json
import pickle
import re
import shlex
import shutil
from dataclasses import replace
from itertools import product
from pathlib import Path

import numpy
import pytest
import spacy
from spacy.cli import app as spacy_app
from spacy.cli.train import train as spacy_train
from spacy.tokens import Doc, Span
from thinc.api import Adam, fix_random_seed
from typer.testing import CliRunner

import en_cte
from spacy_cte.cli import app
from spacy_cte.models.backends import to_torch
from spacy_cte.relations.sentences import Entity, Sentence
from spacy_cte.relations.windows import MAX_ENTITIES
from spacy_cte.training.relation_study.corpora import DOMAINS
from spacy_cte.training.relation_study.reports import report_grid, report_sweep
from spacy_cte.training.relation_study.runs import Study
from spacy_cte.training.relations.examples import make_examples, score_pipeline
from spacy_cte.training.relations.files import read_sentences, write_sentences
from spacy_cte.training.relations.pipelines import add_relations

pytest.importorskip("torch")

ROOT = Path(__file__).parent.parent
TEXT = "Ivo runs Zed in Oban ."
EXPECTED = "[owns(Ivo, Zed), runs(Ivo, Zed), in(Zed, Oban)]"


def make_sentences():
    for person, firm, town in product(["Ivo", "Al", "Mara"], ["Zed", "Qux"], ["Oban", "Rye"]):
        a, b, c = Entity(0, 1, "person"), Entity(2, 3, "firm"), Entity(4, 5, "town")
        relations = [(a, b, "runs"), (a, b, "owns"), (b, c, "in")]
        yield Sentence.build([person, "runs", firm, "in", town, "."], (), relations)
        yield Sentence.build([person, "saw", firm, "."], (a, b), ())


SENTENCES = list(make_sentences())


def run(*arguments):
    result = CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.output


def with_entities(nlp, kinds=("person", "firm", "town")):
    doc = nlp.make_doc(TEXT)
    doc.ents = [Span(doc, 2 * index, 2 * index + 1, kind) for index, kind in enumerate(kinds)]
    return doc


def found(nlp):
    return str(nlp(with_entities(nlp))._.relations)


@pytest.fixture(scope="module")
def project(tmp_path_factory, tiny_encoder):
    """The folder after the commands of the manual's walk-through, at toy size."""
    folder = tmp_path_factory.mktemp("project")
    write_sentences(SENTENCES, folder / "labels.jsonl")
    for name, text in (("reports", "The potter sold jugs."), ("letters", "My aunt keeps bees.")):
        (folder / name).mkdir()
        (folder / name / "a.txt").write_text(f"{text} A dog chased the cat of the {name}.")
    page = (ROOT / "docs/relations.md").read_text(encoding="utf-8")
    [commands] = re.findall(r"## Your own schema.*?```sh\n(.*?)```", page, re.DOTALL)
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder)
        for program, *arguments in map(shlex.split, commands.splitlines()):
            if program == "mkdir":
                Path(*arguments).mkdir()
            elif program == "python":
                assert arguments[:2] == ["-m", "spacy"]
                result = CliRunner().invoke(spacy_app, [*arguments[2:], "--build", "none"])
                assert result.exit_code == 0, result.output
            elif "train" in arguments:
                run(*arguments, "--encoder", tiny_encoder, "--epochs", 40)
            else:
                run(*arguments)
    return folder


@pytest.fixture(scope="module")
def trained(project):
    return spacy.load(project / "my_relations")


@pytest.fixture(scope="module")
def extractor(project, tmp_path_factory):
    folder = tmp_path_factory.mktemp("extractor") / "pipeline"
    shutil.copytree(en_cte.PIPELINE, folder)
    run("workflow", "ship-relations", project / "my_relations", folder)
    return folder


def test_the_walk_through_ends_in_a_package_that_reads_raw_text(project):
    [setup] = project.glob("packages/*/setup.py")
    [config] = setup.parent.glob("*/*/config.cfg")
    doc = spacy.load(config.parent)(TEXT)
    assert [entity.label_ for entity in doc.ents] == ["person", "firm", "town"]
    assert str(doc._.relations) == EXPECTED
    assert "en-cte" in str(json.loads((setup.parent / "meta.json").read_text())["requirements"])
    assert (project / "paths.png").read_bytes().startswith(b"\x89PNG")


def test_evaluate_from_raw_text(project):
    scores = project / "scores.json"
    model = ["-m", project / "my_relations"]
    run("relations", "evaluate", project / "labels.jsonl", *model, "--raw", "-o", scores)
    assert json.loads(scores.read_text())["relations_macro_f"] == 1


def test_starting_from_a_pipeline_keeps_what_it_knew(project, tmp_path):
    start = ["--start", project / "my_relations", "--epochs", 1]
    run("relations", "train", project / "labels.jsonl", *start, "-o", tmp_path)
    assert found(spacy.load(tmp_path)) == EXPECTED


def test_commands_refuse_to_lose_data(project):
    labels, text = project / "labels.jsonl", project / "reports/a.txt"
    for arguments, cause in [
        (["relations", "train", labels, "-o", project / "reports"], "already exists"),
        (["silver", text, "-o", text], "also an input"),
        (["silver", text, "-o", labels, "--labels", "dobj"], "no label dobj"),
    ]:
        with pytest.raises(ValueError, match=cause):
            run(*arguments)
    assert read_sentences(labels) == SENTENCES


@pytest.mark.parametrize("architecture", ["PairScorer", "MarkerScorer"])
def test_overfits_and_survives_round_trips(architecture, tiny_encoder, tmp_path):
    fix_random_seed(0)
    nlp = spacy.blank("en")
    model = {"@architectures": f"spacy_cte.{architecture}.v1", "encoder": str(tiny_encoder)}
    pipe = nlp.add_pipe("syntax_re", config={"model": model})
    examples = make_examples(nlp, SENTENCES[:2])
    nlp.initialize(lambda: examples)
    assert pipe.labels == ("in", "owns", "runs")
    optimizer = Adam(0.003)
    for _ in range(120):
        nlp.update(examples, sgd=optimizer)
    assert nlp.evaluate(examples)["relations_f"] == 1
    nlp.to_disk(tmp_path)
    fresh = spacy.blank("en")
    fresh.add_pipe("syntax_re", config={"model": model})
    copies = [
        spacy.load(tmp_path),
        fresh.from_bytes(nlp.to_bytes()),
        pickle.loads(pickle.dumps(nlp)),
    ]
    assert [found(copy) for copy in copies] == [EXPECTED] * 3
    with pytest.raises(ValueError, match="has no label 'likes'"):
        pipe.add_label("likes")


def test_unlisted_pairs_of_a_partly_labelled_sentence_teach_nothing(trained):
    pipe, logits = trained.get_pipe("syntax_re"), numpy.zeros((1, 3, 3, 3))
    examples = make_examples(trained, [replace(SENTENCES[0], exhaustive=False)])
    [window] = pipe.windows(SENTENCES[:1])
    tags = numpy.zeros((1, len(window.pieces), pipe.schema.n_tags))
    _, (gradient, _) = pipe.get_loss(examples, (logits, tags))
    assert numpy.argwhere(gradient[0].any(-1)).tolist() == [[0, 1], [1, 2]]


def test_spacy_train(project, tiny_encoder, tmp_path):
    labels = str(project / "labels.jsonl")
    overrides = {"paths.train": labels, "paths.dev": labels, "paths.encoder": str(tiny_encoder)}
    overrides |= {"training.max_steps": 100, "training.optimizer.learn_rate.initial_rate": 0.001}
    spacy_train(ROOT / "configs/relations_pipe.cfg", tmp_path, overrides=overrides)
    assert (
        score_pipeline(spacy.load(tmp_path / "model-last"), SENTENCES, False)["relations_f"] > 0.5
    )


def test_bad_setups_are_named(tiny_encoder):
    nlp = spacy.blank("en")
    with pytest.raises(ValueError, match="between 0 and 1"):
        nlp.add_pipe("syntax_re", config={"threshold": 2})
    nlp.add_pipe("syntax_re")
    with pytest.raises(ValueError, match="no weights"):
        found(nlp)
    with pytest.raises(ValueError, match="no relation"):
        nlp.initialize(lambda: make_examples(nlp, SENTENCES[1:2]))


def test_empty_odd_and_parallel_input(trained):
    texts = ["", " \n", "\u200b", TEXT, f"Al saw Qux .\n\n{TEXT}"]
    alone = [[item.to_dict() for item in trained(text)._.relations] for text in texts]
    assert [len(records) for records in alone] == [0, 0, 0, 3, 3]
    docs = trained.pipe(texts, n_process=2, batch_size=2)
    assert [[item.to_dict() for item in doc._.relations] for doc in docs] == alone


def test_preset_entities_stand_whatever_their_type(trained):
    doc = trained(with_entities(trained, ["Личность", "a type with a very long name"]))
    assert [entity.label_[:4] for entity in doc.ents] == ["Личн", "a ty", "town"]


def test_pairs_grow_in_line_with_the_entities_of_a_sentence(project):
    nlp = spacy.load(project / "my_relations", config={"components.syntax_re.threshold": 0})
    doc = Doc(nlp.vocab, ["A"] * 300, ents=["B-firm"] * 300)
    pairs = {(r.head.start, r.tail.start) for r in nlp.get_pipe("syntax_re")(doc)._.relations}
    assert all((start, start + 20) in pairs for start in range(280))
    assert len(pairs) < 2 * MAX_ENTITIES * 300


def test_added_components_are_disabled_and_change_no_tuple(extractor, shipped):
    nlp = spacy.load(extractor)
    assert nlp.disabled == ["ner", "syntax_re"]
    text = "The dam will open in May if it is safe."
    assert [t.to_dict() for t in nlp(text)._.tuples] == [
        t.to_dict() for t in shipped(text)._.tuples
    ]
    nlp.enable_pipe("ner")
    assert len(nlp(TEXT).ents) == 3
    with pytest.raises(ValueError, match="not excluded"):
        spacy.load(extractor, exclude=["syntax_re"]).get_pipe("ner")(nlp.make_doc(TEXT))


def test_added_weights_are_read_on_first_use_and_travel(extractor, project, tmp_path):
    folder = shutil.copytree(extractor, tmp_path / "copy")
    nlp = spacy.load(folder)
    nlp.to_disk(folder)
    copies = [nlp, pickle.loads(pickle.dumps(spacy.load(folder))), to_torch(spacy.load(extractor))]
    unused = spacy.load(folder)
    add_relations(folder, project / "my_relations")
    for copy in copies:
        copy.enable_pipe("syntax_re")
        assert found(copy) == EXPECTED
    assert "learner" in vars(copies[-1].get_pipe("syntax_re").shim)
    unused.enable_pipe("syntax_re")
    with pytest.raises(OSError, match="has changed"):
        found(unused)


def test_the_study_resumes_and_keeps_held_out_sentences_out(tiny_encoder, tmp_path):
    splits = {"train": SENTENCES[:10], "dev": SENTENCES[8:16], "test": SENTENCES[16:]}
    raw = [Sentence(tuple(f"{name} sold jugs in May .".split())) for name in "ABCDEF"]
    for domain in DOMAINS:
        for split, sentences in splits.items():
            write_sentences(sentences, tmp_path / f"crossre/{domain}-{split}.json")
        write_sentences([*raw, *splits["test"]], tmp_path / f"syntax_re/{domain}.json")
    overrides = {
        "paths.assets": str(tmp_path),
        "paths.corpus": str(tmp_path / "corpus"),
        "model.encoder": str(tiny_encoder),
        "model.max_steps": 2,
        "corpora.dev_sentences": 6,
        "grid.rows": ["baseline", "syntax"],
        "sweep.sizes": [10],
    }
    for part in ("grid", "sweep"):
        overrides |= {f"{part}.seeds": [0], f"{part}.domains": ["news"]}
    study = Study(ROOT / "configs/relations.cfg", tmp_path / "study", overrides)
    table = report_grid(study)
    assert "| syntax: trained on | news | politics |" in table
    assert {sentence.words[1] for sentence in study.corpora.read("arcs")} == {"sold"}
    assert study.read("news", "train") == SENTENCES[:8]
    assert "| 10 |" in report_sweep(study, tmp_path / "sweep.png")
    shutil.rmtree(tmp_path / "crossre")
    study.pretrained = None  # a finished run needs no network
    assert report_grid(study) == table
