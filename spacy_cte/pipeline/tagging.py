"""The classes that stage two predicts, and how a gold tuple is written in them."""

from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate, pairwise
from typing import Any

import numpy

from ..annotation import Annotation
from ..claims import MODALITIES, MOODS
from ..drafts import ARGUMENT, ATTRIBUTION, FIELD_LABELS, OBJECT, RELATION, Draft
from .frames import Frame
from .lists import LIST_TAGS, SHARED, ListTags

OUTSIDE = 0
# Tags from here on belong to the object, a further argument or a constraint.
FIRST_COMPLEMENT_TAG = 1 + 2 * FIELD_LABELS.index(OBJECT)
FLAG_VALUES: dict[str, tuple[Any, ...]] = {
    "implied": (None, "is", "was", "has"),
    "negated": (False, True),
    "modality": (None, *MODALITIES),
    "mood": MOODS,
}
_FLAG_ENDS = list(accumulate(map(len, FLAG_VALUES.values()), initial=0))
FLAG_SLICES = {
    name: slice(*ends) for name, ends in zip(FLAG_VALUES, pairwise(_FLAG_ENDS), strict=True)
}
N_FLAGS = _FLAG_ENDS[-1]


@dataclass(frozen=True)
class TagSet:
    """`OUTSIDE`, then a begin and an inside tag for each label. Kinds come last, so that a
    new kind leaves the other tags in place."""

    kinds: tuple[str, ...]

    @cached_property
    def labels(self) -> tuple[str, ...]:
        return FIELD_LABELS + self.kinds

    def __len__(self) -> int:
        return 1 + 2 * len(self.labels)

    def begin(self, label: str) -> int:
        if label not in self.labels:
            raise ValueError(
                f"The constraint kind {label!r} is not among {', '.join(self.kinds)}. "
                f'Add it before training: nlp.get_pipe("cte_argument").add_label({label!r}).'
            )
        return 1 + 2 * self.labels.index(label)

    def allowed_classes(
        self, frame: Frame, draft: Draft, list_tags: ListTags, annotation: Annotation
    ) -> tuple[numpy.ndarray, ...]:
        """What the network may predict for a gold tuple, in the order of its outputs."""
        silent = annotation.silent
        columns = {token: column for column, token in enumerate(frame.words)}
        tags = numpy.zeros((len(columns), len(self)), dtype=bool)
        for part in draft.parts:
            begin = self.begin(part.label)
            is_untyped = "kinds" in silent and part.label in (OBJECT, ARGUMENT)
            for token in part.tokens:
                if token in columns:
                    tag = begin + (token != part.tokens[0])
                    tags[
                        columns[token], slice(FIRST_COMPLEMENT_TAG, None) if is_untyped else tag
                    ] = True
        is_outside = ~tags.any(axis=1)
        tags[is_outside, OUTSIDE] = True
        if "attribution" in silent:
            tags[is_outside, self.begin(ATTRIBUTION) : self.begin(ATTRIBUTION) + 2] = True

        gold_list_tags = numpy.array([list_tags.get(token, SHARED) for token in columns])
        lists = (gold_list_tags[:, None] == LIST_TAGS) | ("lists" in silent)
        in_relation = numpy.isin(frame.words, draft.tokens(RELATION))
        flags = numpy.ones(N_FLAGS, dtype=bool)
        for name, values in FLAG_VALUES.items():
            if name in silent:
                continue
            if (value := getattr(draft, name)) not in values:
                raise ValueError(f"A tuple's {name} is {value!r}; it must be one of {values}.")
            flags[FLAG_SLICES[name]] = [option == value for option in values]
        return tags, lists, numpy.stack([~in_relation, in_relation], axis=1), flags
