"""The settings that both stages of extraction have."""

from typing import get_args

from spacy.vocab import Vocab

from ..annotation import N_CONVENTIONS
from ..models.heads import Head
from .frames import Scheme
from .head_pipe import HeadPipe

PREDICATES_KEY = "cte_predicates"


class Stage(HeadPipe):
    def __init__(
        self, vocab: Vocab, model: Head, name: str, *, scheme: Scheme, convention: int
    ) -> None:
        if scheme not in get_args(Scheme):
            raise ValueError(f'{name}: scheme must be "anchor" or "bio", not {scheme!r}.')
        if not 0 <= convention < N_CONVENTIONS:
            raise ValueError(
                f"{name}: convention must be 0 to {N_CONVENTIONS - 1}, not {convention}."
            )
        super().__init__(vocab, model, name)
        self.scheme, self.convention = scheme, convention

    def _initialize_model(self, **sizes: int) -> None:
        super()._initialize_model(n_conventions=N_CONVENTIONS, **sizes)
