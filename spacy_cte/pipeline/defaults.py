"""Settings that both stages start from."""

from typing import Any

PREDICATES_KEY = "cte_predicates"


def default_model(network: str) -> dict[str, Any]:
    """A head on spaCy's small CNN, so that a component trains without a `transformer`."""
    encoder = {
        "@architectures": "spacy.HashEmbedCNN.v2",
        "pretrained_vectors": None,
        "width": 96,
        "depth": 4,
        "embed_size": 2000,
        "window_size": 1,
        "maxout_pieces": 3,
        "subword_features": True,
    }
    return {
        "@architectures": "spacy_cte.Head.v1",
        "tok2vec": encoder,
        "features": {"@architectures": "spacy_cte.WordShape.v1"},
        "network": {"@architectures": network},
    }
