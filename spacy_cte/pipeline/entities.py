"""`cte_entities`: named entities from the encoder of a `syntax_re`, which may be disabled."""

from collections.abc import Iterable
from typing import Any

from spacy.attrs import ENT_IOB, ENT_TYPE
from spacy.language import Language
from spacy.scorer import get_ner_prf
from spacy.tokens import Doc, Span
from spacy.training import Example

from ..relations.docs import to_sentences
from .syntax_re import RelationClassifier

_BEGIN = 3  # in `token.ent_iob`; without a type, it blocks the token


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
        """Entities that are already set stand, and so do tokens that are blocked from being one."""
        owner = self._owner()
        if not owner or not (schema := owner.schema).entity_types:
            raise ValueError(
                f"{self.name} needs a component {self.owner} that was trained to find entities. "
                "That one may be disabled, but not excluded."
            )
        marks, types = doc.to_array([ENT_IOB, ENT_TYPE]).T
        is_typed, is_blocked = types != 0, (marks == _BEGIN) & (types == 0)
        is_taken, found = (is_typed | is_blocked).tolist(), []
        for sentence, tokens in to_sentences(doc, ()):
            scored = owner.shim.score(owner.windows([sentence]))
            for first, end, kind in schema.entities((w, tags) for w, (_, tags) in scored):
                start, stop = tokens[first], tokens[end - 1] + 1
                if not any(is_taken[start:stop]):
                    found.append(Span(doc, start, stop, kind))
        blocked = [doc[token : token + 1] for token in is_blocked.nonzero()[0].tolist()]
        doc.set_ents([*doc.ents, *found], blocked=blocked)
        return doc

    def score(self, examples: Iterable[Example], **kwargs: Any) -> dict[str, Any]:
        return get_ner_prf(examples)

    def _owner(self) -> RelationClassifier | None:
        owner = dict(self._nlp.components).get(self.owner)
        return owner if isinstance(owner, RelationClassifier) else None
