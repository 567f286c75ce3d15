"""`syntax_re`: typed relations between the entities of a sentence."""

import logging
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any, Self, cast

from spacy.language import Language
from spacy.tokens import Doc, Span
from spacy.training import Example, validate_get_examples
from spacy.util import registry
from spacy.vocab import Vocab

from ..models.pytorch import require_train_extra
from ..relations.annotations import (
    DEFAULT_EXTENSION,
    Relation,
    register_relations,
    set_relations,
)
from ..relations.docs import gold_relations, to_sentences
from ..relations.model import RelationModel, RelationShim
from ..relations.recipe import Recipe
from ..relations.schema import Outputs, Schema
from ..relations.scoring import score_relations
from ..relations.sentences import Entity, Sentence, count_labels
from ..relations.weights import WeightsFile
from ..relations.windows import Window, make_windows
from .learning import LearningPipe

logger = logging.getLogger(__name__)
_WEIGHTS_FILE = "weights"


@registry.scorers("spacy_cte.relation_scorer.v1")
def make_relation_scorer() -> Callable[..., dict[str, Any]]:
    return score_relations


@Language.factory(
    "syntax_re",
    requires=["doc.ents"],
    assigns=["doc._.relations"],
    default_config={
        "model": {"@architectures": "spacy_cte.PairScorer.v1"},
        "threshold": 0.5,
        "extension": DEFAULT_EXTENSION,
        "lazy": False,
        "scorer": {"@scorers": "spacy_cte.relation_scorer.v1"},
    },
    default_score_weights={
        "relations_f": 1.0,
        "relations_p": 0.0,
        "relations_r": 0.0,
        "relations_macro_f": 0.0,
        "relations_per_type": None,
    },
)
def make_relation_classifier(
    nlp: Language,
    name: str,
    model: RelationModel,
    threshold: float,
    extension: str,
    lazy: bool,
    scorer: Callable | None,
) -> "RelationClassifier":
    return RelationClassifier(
        nlp.vocab, model, name, threshold=threshold, extension=extension, lazy=lazy, scorer=scorer
    )


class RelationClassifier(LearningPipe):
    """Gives each ordered pair of `doc.ents` in a sentence any number of labels.

    With `lazy`, the weights are read from disk on first use and not when the pipeline loads.
    """

    def __init__(
        self,
        vocab: Vocab,
        model: RelationModel,
        name: str = "syntax_re",
        *,
        threshold: float = 0.5,
        extension: str = DEFAULT_EXTENSION,
        lazy: bool = False,
        scorer: Callable | None = score_relations,
    ) -> None:
        if not 0 <= threshold <= 1:
            raise ValueError(f"{name}: threshold must be between 0 and 1, not {threshold}.")
        self.vocab, self.model, self.name, self.scorer = vocab, model, name, scorer
        self.cfg: dict[str, Any] = asdict(Schema())
        self.threshold, self.extension, self.lazy = threshold, extension, lazy
        # Other packages use this name too, and a component that is never run should not mind.
        if not lazy or not Doc.has_extension(extension):
            register_relations(extension)

    @property
    def schema(self) -> Schema:
        return Schema(**self.cfg)

    @property
    def labels(self) -> tuple[str, ...]:
        return tuple(self.cfg["labels"])

    @property
    def label_data(self) -> list[str]:
        return list(self.labels)

    @property
    def shim(self) -> RelationShim:
        return cast(RelationShim, self.model.shims[0])

    def add_label(self, label: str) -> int:
        if not isinstance(label, str):
            raise ValueError(f"{self.name}: a label must be a string, not {label!r}.")
        if label in self.labels:
            return 0
        if self.shim.has_weights:
            raise ValueError(
                f"{self.name} is trained, and has no label {label!r}. To learn other labels "
                "from its encoder, use `spacy-cte relations train --start`."
            )
        self.cfg["labels"].append(label)
        return 1

    def windows(self, sentences: Iterable[Sentence]) -> list[Window]:
        return [window for s in sentences for window in make_windows(self.shim.tokenizer, s)]

    def predict(self, docs: Iterable[Doc]) -> list[list[Relation]]:
        return [list(self._find(doc)) for doc in docs]

    def set_annotations(self, docs: Iterable[Doc], found: list[list[Relation]]) -> None:
        register_relations(self.extension)
        for doc, relations in zip(docs, found, strict=True):
            set_relations(doc, relations, self.extension)

    def backpropagate(self, examples: list[Example], drop: float) -> float | None:
        """Learn from the references' own words and entities. The network sets its own dropout."""
        if not (windows := self._gold_windows(examples)):
            return None
        scores, backprop = self.model.begin_update(windows)
        loss, gradients = self.schema.loss(windows, scores)
        backprop(gradients)
        return loss

    def get_loss(self, examples: Iterable[Example], scores: Outputs) -> tuple[float, Outputs]:
        """`scores` is the model's output for the windows of the references."""
        return self.schema.loss(self._gold_windows(examples), scores)

    def score(self, examples: Iterable[Example], **kwargs: Any) -> dict[str, Any]:
        return (
            self.scorer(examples, **kwargs | {"extension": self.extension}) if self.scorer else {}
        )

    def initialize(
        self,
        get_examples: Callable[[], Iterable[Example]],
        *,
        nlp: Language | None = None,
        labels: Sequence[str] | None = None,
        learn_entities: bool = False,
    ) -> None:
        """Start from the encoder's checkpoint. `learn_entities` is for `cte_entities`."""
        validate_get_examples(get_examples, "RelationClassifier.initialize")
        require_train_extra()
        from ..relations.checkpoints import from_hub

        sentences = list(self._gold_sentences(get_examples()))
        schema = Schema.of(sentences, learn_entities, [*self.labels, *(labels or ())])
        learner = from_hub(self.model.attrs["encoder"], self.model.attrs["architecture"])
        self.adopt(learner.relabel(schema, Recipe().frozen_layers))

    def adopt(self, learner: Any) -> None:
        """Take the network, labels and thresholds of a `Learner`."""
        self.cfg = asdict(learner.schema)
        self.shim.adopt(learner)

    def export(self, text: str) -> None:
        """Turn the weights into an int8 graph, calibrated on some lines of ordinary text."""
        lines = filter(None, map(str.split, text.splitlines()))
        # The capitalised words stand in for entities.
        sample = [
            Sentence.build(
                words, (Entity(i, i + 1) for i, w in enumerate(words) if w.istitle()), ()
            )
            for words in lines
        ]
        self.shim.export(self.windows(sample))

    def to_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> None:
        super().to_disk(path, exclude=[*exclude, "model"])
        if "model" not in exclude:
            self.shim.weights.write(Path(path) / _WEIGHTS_FILE)

    def from_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> Self:
        try:
            super().from_disk(path, exclude=[*exclude, "model"])
            Schema(**self.cfg)
        except (ValueError, TypeError) as error:
            raise ValueError(f"{Path(path) / 'cfg'} is damaged: {error}") from None
        if "model" not in exclude:
            weights = WeightsFile(Path(path) / _WEIGHTS_FILE)
            self.shim.load(weights)
            if not self.lazy:
                _ = weights.data
        return self

    def _find(self, doc: Doc) -> Iterator[Relation]:
        entities = doc.ents
        if len(entities) < 2:
            return
        owners = {token: entity for entity in entities for token in range(entity.start, entity.end)}
        spans: dict[Window, list[Span]] = {}
        for sentence, tokens in to_sentences(doc, entities):
            if len(own := [owners[tokens[entity.start]] for entity in sentence.entities]) > 1:
                windows = [window for window in self.windows([sentence]) if window.wanted.any()]
                self._report_unpaired(own, windows)
                spans |= dict.fromkeys(windows, own)
        schema = self.schema
        for window, (logits, _) in self.shim.score(spans):
            own = spans[window]
            for (head, tail, label), confidence in schema.links(window, logits, self.threshold):
                yield Relation(own[head], own[tail], label, round(confidence, 4))

    def _report_unpaired(self, entities: list[Span], windows: list[Window]) -> None:
        n_pairs = len(entities) * (len(entities) - 1)
        if n_left := n_pairs - sum(int(window.wanted.sum()) for window in windows):
            logger.warning(
                f"{self.name}: {n_left:,} of the {n_pairs:,} pairs in the sentence with "
                f"{entities[0].text[:40]!r} lie too far apart, and were not scored."
            )

    def _gold_sentences(self, examples: Iterable[Example]) -> Iterator[Sentence]:
        for doc in (example.reference for example in examples):
            links = [(r.head, r.tail, r.label) for r in gold_relations(doc, self.extension)]
            if links or doc.has_annotation("ENT_IOB"):
                spans = [*(span for link in links for span in link[:2]), *doc.ents]
                yield from (sentence for sentence, _ in to_sentences(doc, spans, links))

    def _gold_windows(self, examples: Iterable[Example]) -> list[Window]:
        sentences = list(self._gold_sentences(examples))
        windows = map(self.schema.supervised, self.windows(sentences))
        for label in count_labels(sentences):
            self.add_label(label)  # refuses one that the network has no output for
        return [window for window in windows if self.schema.can_learn_from(window)]
