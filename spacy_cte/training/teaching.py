"""Fine-tune an exported pipeline on a user's labels, without its forgetting the rest."""

from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import spacy
from spacy.training.initialize import init_nlp
from spacy.training.loop import train
from spacy.util import load_config

from ..models.backends import is_exported, to_torch
from ..scoring.evaluation import read_references
from ..tuples import get_tuples

_REHEARSED = {"labelled": 0.5, "uncertain": 0.4, "tuning": 0.3, "ewt": 0.15}
_USER_SENTENCES = 3000  # fewer are repeated up to this, about a fifth of the mixture
_LEARN_RATE = 4e-5


def teach(
    source: str, config_path: Path, labels: Path, output: Path, steps: int, gpu_id: int
) -> None:
    """`config_path` is that of the second stage, and `labels` a DocBin in its training folder."""
    nlp = spacy.load(source, exclude=["ner", "syntax_re"])
    nlp = to_torch(nlp) if is_exported(nlp) else nlp
    references = read_references(nlp, labels)
    tagger: Any = nlp.get_pipe("cte_argument")
    for kind in sorted(
        {str(c.kind) for d in references for t in get_tuples(d) for c in t.constraints}
    ):
        tagger.add_label(kind)
    with TemporaryDirectory() as folder:
        nlp.to_disk(folder)
        overrides = {
            "paths.source": folder,
            "training.max_steps": steps,
            "training.eval_frequency": steps + 1,
            "training.optimizer.learn_rate.initial_rate": _LEARN_RATE,
            "training.optimizer.learn_rate.warmup_steps": steps // 10,
        }
        config = load_config(config_path, overrides)
        share = max(1.0, _USER_SENTENCES / len(references))
        mixture = {"shares": _REHEARSED | {labels.stem: share}, "rehearsed": list(_REHEARSED)}
        config["corpora"]["train"] |= mixture
        config["corpora"]["dev"]["shares"] = {"ewt": 0.01}
        config["training"]["before_update"] = None  # so few labels need their dropout
        taught, _ = train(init_nlp(config, use_gpu=gpu_id), use_gpu=gpu_id)
    if "phrase_marker" in nlp.pipe_names:
        taught.add_pipe("phrase_marker", source=nlp, before="transformer")
    output.parent.mkdir(parents=True, exist_ok=True)
    taught.to_disk(output)
