"""Regenerates the files under `data/`. Needs the `train` extra and two models of the hub."""

from pathlib import Path

import numpy

from .table import ORDINARY_FILE, PIECES_FILE, UNKNOWN_PIECE, VECTORS_FILE, WIDTH, unit_rows

ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
CASED_VOCABULARY = "google-bert/bert-base-cased"

_HALF_WEIGHT_RANK = 300  # a piece this far down the frequency order counts half
_CLIPPED_SHARE = 1e-4  # of the table's values, so that a few outliers do not set the int8 step


def distill_table(folder: Path) -> None:
    """Encode each word piece alone, keep the main components, and weigh frequent pieces down.

    Other vectors have another fingerprint, and so invalidate every base.
    """
    import torch
    from transformers import AutoModel, AutoTokenizer

    tokenizer = AutoTokenizer.from_pretrained(ENCODER)
    encoder = AutoModel.from_pretrained(ENCODER).eval()
    ids = tokenizer.get_vocab()
    # BERT's vocabularies list single characters, then longer pieces by falling frequency.
    pieces = sorted((p for p in ids if p.removeprefix("##").isalnum()), key=ids.__getitem__)
    inputs = torch.tensor([[ids["[CLS]"], ids[piece], ids["[SEP]"]] for piece in pieces])
    with torch.inference_mode():
        states = [encoder(batch).last_hidden_state.mean(dim=1) for batch in inputs.split(512)]
    vectors = unit_rows(torch.cat(states).numpy())
    vectors -= vectors.mean(axis=0)
    axes = numpy.linalg.eigh(vectors.T @ vectors).eigenvectors[:, ::-1][:, :WIDTH]
    is_long = numpy.array([len(piece.removeprefix("##")) > 1 for piece in pieces])
    ranks = numpy.where(is_long, is_long.cumsum(), _HALF_WEIGHT_RANK / 10)
    vectors = unit_rows(vectors @ axes) * (ranks / (ranks + _HALF_WEIGHT_RANK))[:, None]
    step = numpy.quantile(abs(vectors), 1 - _CLIPPED_SHARE) / 127
    table = numpy.rint(vectors / step).clip(-127, 127).astype("int8")

    folder.mkdir(parents=True, exist_ok=True)
    numpy.save(folder / VECTORS_FILE, numpy.pad(table, ((1, 0), (0, 0))))
    _write_lines(folder / PIECES_FILE, [UNKNOWN_PIECE, *pieces])
    cased = AutoTokenizer.from_pretrained(CASED_VOCABULARY).get_vocab()
    words = (word for word in cased if word.isalpha() and word.islower() and len(word) > 1)
    ordinary = (word for word in words if cased[word] < cased.get(word.title(), len(cased)))
    _write_lines(folder / ORDINARY_FILE, sorted(ordinary))


def _write_lines(path: Path, lines: list[str]) -> None:
    path.write_text("\n".join(lines) + "\n", encoding="utf-8", newline="\n")
