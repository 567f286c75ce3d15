"""What the studies share: a run that is kept once it has finished, and timing."""

import json
import time
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from statistics import median
from typing import Any

from spacy.language import Language
from spacy.training.initialize import init_nlp
from spacy.training.loop import train
from thinc.api import Config

from ..evaluation.tuples import evaluate_pipeline, read_references
from ..files import draft_folder, replace_when_done
from ..models.backends import to_onnx

Scores = dict[str, dict[str, Any]]  # by the name of a set of references
_TIMED_ROUNDS = 7


def run_once(
    make_config: Callable[[], Config], sets: Mapping[str, Path], result: Path, gpu_id: int
) -> Scores:
    """Train and score, unless `result` exists. Its folder keeps one int8 export, as `fast`."""
    if not result.exists():
        nlp, _ = train(init_nlp(make_config(), use_gpu=gpu_id), use_gpu=gpu_id)
        scores = {name: evaluate_pipeline(nlp, read_references(nlp, p)) for name, p in sets.items()}
        if not (result.parent / "fast").exists():
            with draft_folder(result.parent / "fast") as folder:
                to_onnx(nlp).to_disk(folder / "fast")
                (folder / "fast").rename(result.parent / "fast")
        with replace_when_done(result) as draft:
            draft.write_text(json.dumps(scores), encoding="utf-8")
    return json.loads(result.read_text(encoding="utf-8"))


def processor_times(pipelines: Mapping[str, Language], texts: Sequence[str]) -> dict[str, float]:
    """The median seconds of `nlp.pipe`. The pipelines take turns, so that noise hits all alike."""
    times: dict[str, list[float]] = {name: [] for name in pipelines}
    for _ in range(_TIMED_ROUNDS):
        for name, nlp in pipelines.items():
            start = time.process_time()
            list(nlp.pipe(texts))
            times[name].append(time.process_time() - start)
    return {name: median(seconds) for name, seconds in times.items()}
