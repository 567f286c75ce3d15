"""What a worker does, here or on a cluster: load one pipeline, and answer batches."""

import json
import zlib
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import spacy
from spacy.language import Language

from ..files import DamagedFileError, file_digest
from ..models.backends import for_device
from .batches import Batch, digest
from .records import Outcome, extract_batch, find_component

_TUPLE_FACTORIES = ("cte_predicate", "cte_argument", "cte")


@dataclass(frozen=True)
class PipelineSettings:
    """Which pipeline each worker loads. None keeps the pipeline's own setting."""

    model: str = "en_cte"
    threshold: float | None = None
    split_lists: bool | None = None
    kb: Path | None = None
    relations: bool = False  # typed relations between entities, in place of tuples
    gpu_id: int = -1  # the CPU

    @property
    def on_gpu(self) -> bool:
        return self.gpu_id >= 0


@dataclass(frozen=True)
class Crash:
    """The reply for a batch whose worker died or hung."""

    cause: str


Reply = bytes | Crash  # the bytes are packed outcomes


def pack(outcomes: list[Outcome]) -> bytes:
    return zlib.compress(json.dumps(outcomes).encode(), level=1)


def unpack(packed: bytes) -> list[Outcome]:
    return json.loads(zlib.decompress(packed))


def use_gpu(gpu_id: int) -> None:
    """For the pipelines that are loaded afterwards. A negative id leaves them on the CPU."""
    try:
        if gpu_id >= 0:
            spacy.require_gpu(gpu_id)
    except (ValueError, RuntimeError) as error:
        raise ValueError(f"GPU {gpu_id} is not available ({error}). Leave out --gpu-id.") from None


def load_pipeline(model: str, overrides: dict[str, Any], relations: bool = False) -> Language:
    """`overrides` are settings under `components`; those that are None keep their defaults."""
    config = {f"components.{name}": value for name, value in overrides.items() if value is not None}
    try:
        nlp = for_device(spacy.load(model, config=config))
    except ValueError as error:  # spaCy's own readers do not say what they were reading
        raise ValueError(f"Cannot load {model}: {error}") from error
    if relations:
        _switch_to_relations(nlp)
    find_component(nlp, relations)
    return nlp


def _switch_to_relations(nlp: Language) -> None:
    for name in nlp.component_names:
        factory = nlp.get_pipe_meta(name).factory
        if name == "ner" or factory in ("cte_entities", "syntax_re"):
            nlp.enable_pipe(name)
        elif factory in _TUPLE_FACTORIES:
            nlp.disable_pipe(name)


class Extractor:
    """It is pickled as its settings alone."""

    def __init__(self, settings: PipelineSettings) -> None:
        self.settings = settings

    def __reduce__(self) -> tuple[Any, ...]:
        return Extractor, (self.settings,)

    @cached_property
    def nlp(self) -> Language:
        settings = self.settings
        chosen = {
            "threshold": settings.threshold,
            "split_lists": settings.split_lists,
            "kb": settings.kb and str(settings.kb.resolve()),
        }
        overrides = {
            f"{self._owner(name)}.{name}": value
            for name, value in chosen.items()
            if value is not None
        }
        return load_pipeline(settings.model, overrides, settings.relations)

    @cached_property
    def model_digest(self) -> str:
        """Of the pipeline's files, since retraining need not change its name or version."""
        folder = self.nlp.path
        files = sorted(path for path in folder.rglob("*") if path.is_file()) if folder else []
        return digest([file_digest(path) for path in files if path.suffix != ".pyc"])

    def start(self, model_digest: str | None = None) -> Exception | None:
        """Prepare this process to be a worker. Returns the fault, for the parent to raise."""
        from threadpoolctl import threadpool_limits

        try:
            use_gpu(self.settings.gpu_id)
            nlp = self.nlp
            threadpool_limits(1)  # or each worker's BLAS would spin on every core
            nlp("Workers start.")  # what fails on any text is no document's fault
            if model_digest and model_digest != self.model_digest:
                raise ValueError(f"its copy of {self.settings.model} differs from this machine's")
        except Exception as error:
            return ValueError(f"A worker cannot start: {' '.join(str(error).split())}")
        return None

    def extract(self, batch: Batch) -> bytes | Exception:
        """The packed outcomes, or a fault that ends the run, for the parent to raise."""
        with self.nlp.memory_zone():  # or its vocabulary would keep growing
            try:
                return pack(extract_batch(self.nlp, batch, self.settings.relations))
            except DamagedFileError as error:
                return error

    def _owner(self, setting: str) -> str:
        """The component that has a setting."""
        if self.settings.relations and setting == "threshold":
            return "syntax_re"
        return self._joined_name or ("wikidata_linker" if setting == "kb" else "cte_argument")

    @cached_property
    def _joined_name(self) -> str | None:
        """Of the `cte` component, if the pipeline is someone else's with the extractor added."""
        if self.settings.model == PipelineSettings.model:
            return None  # known without loading it twice
        nlp = spacy.load(self.settings.model)
        return next((n for n in nlp.pipe_names if nlp.get_pipe_meta(n).factory == "cte"), None)
