"""`cte_encoder`: the exported encoder, whose vectors the parser and both stages listen to."""

from spacy.language import Language
from spacy.pipeline import Tok2Vec
from thinc.api import Model

from .network_pipe import NetworkPipe


class Encoder(NetworkPipe, Tok2Vec):
    pass


@Language.factory("cte_encoder", assigns=["doc.tensor"])
def make_encoder(nlp: Language, name: str, model: Model) -> Encoder:
    return Encoder(nlp.vocab, model, name)
