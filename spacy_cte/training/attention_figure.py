"""The paper's Figure 2: the attention from every word to the predicate, dense and sparse."""

from copy import copy
from pathlib import Path
from typing import Any

import numpy
from spacy.language import Language

from ..models.backends import is_exported, to_torch
from ..pipeline.frames import MAX_CONTEXT
from .reporting import save_figure

_DEFAULT_FACTOR = 5.0


def attention_maps(nlp: Language, sentence: str) -> tuple[list[str], list[str], dict[str, Any]]:
    """The words, the key words, and (n_heads, n_words, n_keys) weights of each kind.

    Both kinds come from the same trained first predicate block, for the predicate with the
    most keys: with one key, all weights are 1.
    """
    nlp = to_torch(nlp) if is_exported(nlp) else nlp
    doc = nlp.make_doc(" ".join(sentence.split()))
    if len(doc) > MAX_CONTEXT:
        raise ValueError(f"The sentence has {len(doc)} tokens; the picture takes {MAX_CONTEXT}.")
    for token in doc:
        token.is_sent_start = token.i == 0
    tagger: Any = nlp.get_pipe("cte_argument")
    attention = tagger.model.get_ref("network").shims[0].module.predicate_blocks[0].attention
    calls: list[Any] = []
    with attention.register_forward_pre_hook(lambda _, inputs: calls.append(inputs)):
        nlp(doc)
    if not calls:
        raise ValueError("The sentence has no predicate, so there is no attention to draw.")
    inputs = max(calls, key=lambda call: int(call[2].sum(1).max()))
    frame = int(inputs[2].sum(1).argmax())
    keys = numpy.flatnonzero(inputs[2][frame].cpu().numpy())
    maps = {}
    for kind, factor in (("dense", None), ("sparse", attention.sampling_factor or _DEFAULT_FACTOR)):
        variant = copy(attention)
        variant.sampling_factor = factor
        maps[kind] = variant.weigh(*inputs)[0][frame].detach().cpu().numpy()[:, :, keys]
    return [token.text for token in doc], [doc[int(i)].text for i in keys], maps


def draw_attention(nlp: Language, sentence: str, output: Path) -> None:
    words, keys, maps = attention_maps(nlp, sentence)
    from matplotlib.figure import Figure

    n_heads = len(maps["dense"])
    size = (2 + 2 * n_heads * (0.25 * len(keys) + 0.2), 2 + 0.2 * len(words))
    figure = Figure(figsize=size, layout="constrained")
    axes = figure.subplots(1, 2 * n_heads, sharey=True)
    panels = [(kind, head) for kind in maps for head in range(n_heads)]
    for axis, (kind, head) in zip(axes, panels, strict=True):
        image = axis.imshow(maps[kind][head], vmin=0, vmax=1, cmap="Blues", aspect="auto")
        axis.set_title(f"{kind}\nhead {head + 1}", fontsize=9)
        axis.set_xticks(range(len(keys)), keys, rotation=90, parse_math=False)
    axes[0].set_yticks(range(len(words)), words, parse_math=False)
    figure.colorbar(image, ax=axes, label="attention weight")
    save_figure(figure, output, dpi=110)
