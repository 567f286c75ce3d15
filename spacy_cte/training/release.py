"""From a trained pipeline to the one that ships."""

import re
import shutil
import subprocess
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from importlib.metadata import version
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import spacy

from ..evaluation.tuples import read_references
from ..files import draft_folder
from ..models.backends import to_onnx
from .calibration import calibrate
from .relations.pipelines import add_relations

_THRESHOLD = "components.cte_argument.threshold"
# spaCy peels punctuation off in quadratic time, so a longer run without a space stays one token.
_UNBROKEN_RUN = re.compile(r"\S{500}")


def export_pipeline(
    trained: Path, output: Path, lexicon: Path | None = None, dev: Sequence[Path] = ()
) -> None:
    """Write the int8 pipeline, with the components that need no training added.

    With `dev` sets, its confidence is calibrated and its threshold chosen on them.
    """
    if output.exists() and any(output.iterdir()) and not (output / "config.cfg").exists():
        raise ValueError(f"{output} is no pipeline, and would be replaced. Name another folder.")
    nlp: Any = spacy.load(trained)
    nlp.tokenizer.token_match = _UNBROKEN_RUN.match
    if "phrase_marker" not in nlp.component_names:
        marker: Any = nlp.add_pipe("phrase_marker", before="transformer")
        marker.initialize(lexicon=lexicon)
    if "wikidata_linker" not in nlp.component_names:
        nlp.add_pipe("wikidata_linker", before="cte_predicate")
    nlp.meta.pop("performance", None)  # of the float32 weights on dev; the docs have the figures
    nlp.meta.update(
        name="cte",
        version=version("en-cte"),
        description="English text to tuples with temporal, spatial and conditional constraints.",
        license="See docs/model-card.md",
    )
    fast = to_onnx(nlp)
    with TemporaryDirectory() as folder:
        if dev:
            fast.to_disk(folder)
            fast = spacy.load(folder, config={_THRESHOLD: 0.0})
            threshold = calibrate(
                fast, [doc for path in dev for doc in read_references(fast, path)]
            )
            fast.to_disk(folder)
            fast = spacy.load(folder, config={_THRESHOLD: threshold})
        with _replacing(output) as draft:
            fast.to_disk(draft)


def build_wheel(pipeline: Path, project: Path, output: Path, kb: Path | None = None) -> None:
    """Make an exported pipeline the project's `en_cte`, and build the distribution's wheel."""
    linker: Any = spacy.load(pipeline).get_pipe("wikidata_linker")
    linker.bundle(kb)
    shipped = project / "en_cte" / "pipeline"
    if pipeline.resolve() != shipped.resolve():
        with _replacing(shipped) as draft:
            shutil.copytree(pipeline, draft)
            if (shipped / "syntax_re").exists() and not (draft / "syntax_re").exists():
                add_relations(draft, shipped)  # their encoder is their own, so they stay valid
    linker.to_disk(shipped / "wikidata_linker")
    shutil.rmtree(project / "build", ignore_errors=True)  # setuptools would reuse its old files
    build = [sys.executable, "-m", "build", "--wheel", "--no-isolation", "--outdir"]
    subprocess.run([*build, output, project], check=True)


@contextmanager
def _replacing(target: Path) -> Iterator[Path]:
    """Yields a path for a new folder, which takes the place of `target` if the block succeeds."""
    target = target.resolve()
    with draft_folder(target) as folder:
        yield folder / "new"
        if target.exists():
            target.rename(folder / "old")
        (folder / "new").rename(target)
