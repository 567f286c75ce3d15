"""Training a network in PyTorch: pre-training and fine-tuning are the same step."""

import copy
import random
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy
import torch
from torch import Tensor, nn
from torch.nn.utils import parametrize
from torch.nn.utils.rnn import pad_sequence
from tqdm import tqdm

from ..models.pytorch.precision import inference_type, training_type
from .network import MarkerNetwork, RelationNetwork
from .recipe import Recipe
from .schema import Outputs, Schema
from .scoring import choose_thresholds, score_sets
from .sentences import Link, Sentence, count_labels, keep_frequent_labels
from .windows import Window, make_windows, split_words, stack_windows

Corpus = Sequence[Sentence]
_WARM_UP = 0.1
_LOSS_SCALE = 0.01  # leaves the gradient near the norm at which it is clipped
_SCORED_AT_ONCE = 8
_MAX_SILVER_LABELS = 100  # of a corpus
_MAX_CACHED = 12_000  # windows; about 40 kB each with the default encoder


@dataclass
class Learner:
    network: RelationNetwork
    tokenizer: Any
    schema: Schema = field(default_factory=Schema)
    # The frozen layers' output, by their number and the pieces. Every learner that was
    # trained from this one and left those layers alone shares it.
    _cache: dict[tuple[int, bytes], Tensor] = field(default_factory=dict)

    def train(
        self,
        corpora: Sequence[Corpus],
        recipe: Recipe,
        *,
        seed: int = 0,
        dev: Corpus = (),
        learn_entities: bool = False,
        descriptions: Mapping[str, str] | None = None,
        max_steps: int | None = None,
    ) -> "Learner":
        """A copy with the labels of the corpora, trained.

        A corpus says nothing about the labels that occur only in the others.
        """
        torch.manual_seed(seed)
        schema = Schema.of([sentence for corpus in corpora for sentence in corpus], learn_entities)
        student = self.relabel(schema, recipe.frozen_layers)
        output = student.network.output
        if descriptions:
            parametrize.register_parametrization(output, "weight", student._describe(descriptions))
        student._fit(corpora, recipe, random.Random(seed), max_steps)
        if descriptions:
            parametrize.remove_parametrizations(output, "weight")
        if dev and recipe.thresholds != "none":
            student.calibrate(dev, by_label=recipe.thresholds == "by label")
        return student

    def pretrain(self, corpora: Sequence[Corpus], recipe: Recipe, **options: Any) -> "Learner":
        """`train`, without the long tail of labels that paths and tuples have."""
        kept = [keep_frequent_labels(corpus, _MAX_SILVER_LABELS) for corpus in corpora]
        return self.train(kept, recipe, **options)

    def calibrate(self, dev: Corpus, *, by_label: bool) -> None:
        scored = [(self.schema.supervised(window), logits) for window, logits in self._score(dev)]
        if scored:
            self.schema.thresholds = choose_thresholds(
                numpy.concatenate([logits[window.wanted] for window, logits in scored]),
                numpy.concatenate([self.schema.pair_targets(w)[w.wanted] for w, _ in scored]),
                self.schema.labels,
                count_labels(dev),
                by_label,
            )

    def evaluate(self, sentences: Corpus) -> dict[str, Any]:
        """Scores on the sentences' own entities."""
        found: dict[int, set[Link]] = {id(sentence): set() for sentence in sentences}
        for window, logits in self._score(sentences):
            links = self.schema.links(self.schema.supervised(window), logits)
            found[id(window.sentence)].update(link for link, _ in links)
        return score_sets((set(sentence.links), found[id(sentence)]) for sentence in sentences)

    def forward(self, windows: Sequence[Window], is_train: bool) -> tuple[Outputs, Callable]:
        """One call for Thinc. It predicts in float32."""
        self.network.train(is_train)
        with torch.set_grad_enabled(is_train):
            return self._run(windows, mixed=is_train)

    def relabel(self, schema: Schema, frozen_layers: int) -> "Learner":
        """A copy with new output layers. A label that it had keeps its weights."""
        network, old = copy.deepcopy(self.network), self.network.output
        network.replace_outputs(len(schema.labels), schema.n_tags)
        network.to(old.weight.device)
        with torch.no_grad():
            for label in set(schema.labels) & set(self.schema.labels):
                row, old_row = schema.labels.index(label), self.schema.labels.index(label)
                network.output.weight[row] = old.weight[old_row]
                network.output.bias[row] = old.bias[old_row]
        network.freeze(frozen_layers)
        is_cache_valid = network.frozen_layers == self.network.frozen_layers
        return Learner(network, self.tokenizer, schema, self._cache if is_cache_valid else {})

    def _describe(self, descriptions: Mapping[str, str]) -> nn.Module:
        texts = [descriptions.get(label, label) for label in self.schema.labels]
        table = self.network.transformer.embeddings.word_embeddings.weight.detach()
        vectors = torch.stack([table[ids].mean(0) for ids in split_words(self.tokenizer, texts)])
        return _Described(vectors, self.network.pair_width).to(table.device)

    def _fit(
        self, corpora: Sequence[Corpus], recipe: Recipe, rng: random.Random, max_steps: int | None
    ) -> None:
        labels = self.schema.labels
        counts = numpy.array([[c[label] for label in labels] for c in map(count_labels, corpora)])
        weights = (counts.sum() / counts.sum(0)) ** recipe.class_weights
        instances = [list(self._instances(corpus)) for corpus in corpora]
        steps = []
        for _ in range(recipe.epochs):
            epoch = [
                (batch, own_counts > 0)
                for windows, own_counts in zip(instances, counts, strict=True)
                for batch in _batches(windows, recipe.batch_size, rng)
            ]
            steps += rng.sample(epoch, len(epoch))
        steps = steps[:max_steps]
        optimizer, schedule = _optimizer(self.network, recipe, len(steps))
        parameters = [p for group in optimizer.param_groups for p in group["params"]]
        self.network.train()
        for windows, known in tqdm(steps, unit="step", leave=False, disable=None):
            hidden = [rng.random() < recipe.type_dropout for _ in windows]
            outputs, backprop = self._run(windows, hidden, cached=recipe.epochs > 1)
            _, gradients = self.schema.loss(windows, outputs, weights, known)
            backprop([_LOSS_SCALE * gradient for gradient in gradients])
            nn.utils.clip_grad_norm_(parameters, 1.0, foreach=True)
            optimizer.step()
            optimizer.zero_grad()
            schedule.step()
        self.network.eval()

    def _instances(self, corpus: Corpus) -> Iterator[Window]:
        for sentence in corpus:
            for window in map(self.schema.supervised, make_windows(self.tokenizer, sentence)):
                if isinstance(self.network, MarkerNetwork):
                    places = numpy.arange(window.wanted.size).reshape(window.wanted.shape)
                    yield from (replace(window, wanted=places == p) for p in places[window.wanted])
                elif self.schema.can_learn_from(window):
                    yield window

    @torch.no_grad()
    def _score(self, sentences: Corpus) -> Iterator[tuple[Window, numpy.ndarray]]:
        windows = [w for s in sentences for w in make_windows(self.tokenizer, s) if w.wanted.any()]
        for batch in _batches(windows, _SCORED_AT_ONCE):
            (logits, _), _ = self._run(batch, cached=True)
            for window, own in zip(batch, logits, strict=True):
                yield window, own[: len(window.entities), : len(window.entities)]

    def _run(
        self,
        windows: Sequence[Window],
        hide_types: Sequence[bool] = (),
        *,
        cached: bool = False,
        mixed: bool = True,
    ) -> tuple[Outputs, Callable]:
        device = self.network.output.bias.device
        arrays = stack_windows(windows)
        arrays["types"][numpy.flatnonzero(hide_types)] = -1
        inputs = {name: torch.as_tensor(array, device=device) for name, array in arrays.items()}
        dtype = (training_type if mixed else inference_type)(self.network)
        with torch.autocast(device.type, dtype, enabled=dtype is not None):
            if cached and self.network.frozen_layers:
                inputs["frozen"] = self._frozen(windows, device)
            outputs = [output.float() for output in self.network(**inputs)]

        def backprop(gradients: Sequence[numpy.ndarray]) -> None:
            tensors = [torch.as_tensor(gradient).to(outputs[0]) for gradient in gradients]
            torch.autograd.backward(outputs, tensors)

        logits, tags = (output.detach().cpu().numpy() for output in outputs)
        return (logits, tags), backprop

    def _frozen(self, windows: Sequence[Window], device: torch.device) -> Tensor:
        states = []
        for window in windows:
            key = (self.network.frozen_layers, window.pieces.tobytes())
            # Alone, so that the result does not depend on the batch that first asked for it.
            if (known := self._cache.get(key)) is None:
                pieces = torch.as_tensor(window.pieces[None], device=device)
                known = self.network.encode_frozen(pieces)[0].bfloat16()
                if len(self._cache) < _MAX_CACHED:
                    self._cache[key] = known
            states.append(known)
        return pad_sequence(states, batch_first=True).float()


class _Described(nn.Module):
    """Labels with similar descriptions share a part of their output weights."""

    def __init__(self, vectors: Tensor, width: int) -> None:
        super().__init__()
        self.vectors = nn.Buffer(nn.functional.normalize(vectors - vectors.mean(0)))
        self.shared = nn.Parameter(torch.zeros(vectors.shape[1], width))

    def forward(self, weight: Tensor) -> Tensor:
        return weight + (self.vectors @ self.shared).float() / 4


def _batches(
    windows: Sequence[Window], size: int, rng: random.Random | None = None
) -> list[list[Window]]:
    """Of windows that cost about the same, so that little is padding."""

    def cost(window: Window) -> float:
        return (len(window.pieces) + window.wanted.size / 8) * (rng.uniform(0.8, 1.2) if rng else 1)

    ordered = sorted(windows, key=cost)
    return [ordered[start : start + size] for start in range(0, len(ordered), size)]


def _optimizer(network: nn.Module, recipe: Recipe, n_steps: int) -> tuple[Any, Any]:
    trained = [(name, p) for name, p in network.named_parameters() if p.requires_grad]
    groups = [
        {"params": [p for name, p in trained if name.startswith("transformer.") == own], "lr": rate}
        for own, rate in ((True, recipe.learn_rate), (False, recipe.head_learn_rate))
    ]
    optimizer = torch.optim.AdamW(groups, betas=(0.9, 0.98), fused=True)

    def factor(step: int) -> float:
        done = (step + 0.5) / max(n_steps, 1)
        return min(done / _WARM_UP, (1 - done) / (1 - _WARM_UP))

    return optimizer, torch.optim.lr_scheduler.LambdaLR(optimizer, factor)
