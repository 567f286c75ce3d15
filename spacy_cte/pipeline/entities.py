"""`cte_entities`: named entities from the encoder of a `syntax_re`, which may be disabled."""

from collections.abc import Iterable
from typing import Any

from spacy.language import Language
from spacy.scorer import get_ner_prf
from spacy.tokens import Doc, Span
from spacy.training import Example

from ..relations.docs import to_sentences
from .syntax_re import RelationClassifier


@Language.factory(
    "cte_entities",
    assigns=["doc.ents", "token.ent_iob", "token.ent_type"],
    default_config={"owner": "syntax_re"},
    default_score_weights={"ents_f": 0.0, "ents_p": 0.0, "ents_r": 0.0, "ents_per_type": None},
)
def make_entity_finder(nlp: Language, name: str, owner: str) -> "EntityFinder":
    return EntityFinder(nlp, name, owner)


class EntityFinder:
    """It has no weights: the component `owner` holds and trains them."""

    def __init__(self, nlp: Language, name: str, owner: str) -> None:
        self._nlp, self.name, self.owner = nlp, name, owner

    @property
    def labels(self) -> tuple[str, ...]:
        owner = self._owner()
        return tuple(owner.schema.entity_types) if owner else ()

    def __call__(self, doc: Doc) -> Doc:
        """Entities that are already set stand."""
        owner = self._owner()
        if not owner or not self.labels:
            raise ValueError(
                f"{self.name} needs a component {self.owner} that was trained to find entities. "
                "That one may be disabled, but not excluded."
            )
        found = []
        for sentence, tokens in to_sentences(doc, ()):
            scored = owner.shim.score(owner.windows([sentence]))
            for start, end, kind in owner.schema.entities((w, tags) for w, (_, tags) in scored):
                span = Span(doc, tokens[start], tokens[end - 1] + 1, kind)
                if not any(token.ent_type for token in span):
                    found.append(span)
        doc.set_ents([*doc.ents, *found])
        return doc

    def score(self, examples: Iterable[Example], **kwargs: Any) -> dict[str, Any]:
        return get_ner_prf(examples)

    def _owner(self) -> RelationClassifier | None:
        owner = dict(self._nlp.components).get(self.owner)
        return owner if isinstance(owner, RelationClassifier) else None
