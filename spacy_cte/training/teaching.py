"""Fine-tune an exported pipeline on a user's labels, without its forgetting the rest."""

from collections import Counter
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import spacy
from spacy.training.initialize import init_nlp
from spacy.training.loop import train
from spacy.util import load_config

from ..claims import CONDITIONAL, SPATIAL, TEMPORAL
from ..evaluation.tuples import read_references
from ..models.backends import is_exported, to_torch
from ..tuples import Tuple, get_tuples
from .corpora import opening_word

_REHEARSED = {"labelled": 0.5, "uncertain": 0.4, "tuning": 0.3, "ewt": 0.15}
_USER_SENTENCES = 6000  # fewer are repeated up to this, about a third of the mixture
_CUE_SHARE = 0.8
_LEARN_RATE = 8e-5
_HEAD_SCALE = 15.0  # a new kind's tags start as copies of the further argument's


def teach(
    source: str, config_path: Path, labels: Path, output: Path, steps: int, gpu_id: int
) -> None:
    """`config_path` is that of the second stage, and `labels` a DocBin in its training folder."""
    nlp = spacy.load(source, exclude=["ner", "syntax_re"])
    nlp = to_torch(nlp) if is_exported(nlp) else nlp
    references = read_references(nlp, labels)
    tagger: Any = nlp.get_pipe("cte_argument")
    tuples = [item for doc in references for item in get_tuples(doc)]
    for kind in sorted({str(field.kind) for item in tuples for field in item.constraints}):
        tagger.add_label(kind)
    with TemporaryDirectory() as folder:
        nlp.to_disk(folder)
        overrides = {
            "paths.source": folder,
            "training.max_steps": steps,
            "training.eval_frequency": steps + 1,
            "training.optimizer.head_scale": _HEAD_SCALE,
            "training.optimizer.learn_rate.initial_rate": _LEARN_RATE,
            "training.optimizer.learn_rate.warmup_steps": steps // 10,
        }
        config = load_config(config_path, overrides)
        share = max(1.0, _USER_SENTENCES / len(references))
        cues = dict.fromkeys(_REHEARSED, find_cues(tuples))
        config["corpora"]["train"] |= {"shares": _REHEARSED | {labels.stem: share}, "cues": cues}
        config["corpora"]["dev"]["shares"] = {"ewt": 0.01}
        config["training"]["before_update"] = None  # so few labels need their dropout
        taught, _ = train(init_nlp(config, use_gpu=gpu_id), use_gpu=gpu_id)
    if "phrase_marker" in nlp.pipe_names:
        taught.add_pipe("phrase_marker", source=nlp, before="transformer")
    output.parent.mkdir(parents=True, exist_ok=True)
    taught.to_disk(output)


def find_cues(tuples: list[Tuple]) -> list[str]:
    """The words that nearly always open a constraint of a new kind, such as `because`.

    Our labels call those phrases further arguments, and would teach the opposite. Their other
    arguments must stay in the mixture, or the new kind spreads to every phrase.
    """
    fields = [field for item in tuples for field in (*item.arguments, *item.constraints)]
    own = (None, TEMPORAL, SPATIAL, CONDITIONAL)
    every = Counter(map(opening_word, fields))
    new = Counter(opening_word(field) for field in fields if field.kind not in own)
    return sorted(word for word, count in new.items() if count >= _CUE_SHARE * every[word])
