"""What a pronoun stands for, by the clusters that a coreference component has set on a Doc."""

from typing import Any

from spacy.tokens import Doc, Span

from .names import is_full_name, is_pronoun

CLUSTER_PREFIX = "coref_clusters"  # of the keys of `doc.spans`, as spaCy's own component sets them


def add_coreferents(doc: Doc, record: dict[str, Any], offset: int = 0) -> None:
    """Give `coreferent` to each field that is a pronoun in a cluster.

    `offset` is where the Doc begins in its document, as in `Tuple.to_dict`.
    """
    clusters = _clusters(doc)
    if not clusters:
        return
    for field in filter(None, (record["subject"], record["object"], record["attribution"])):
        if len(field["offsets"]) != 1 or not is_pronoun(field["text"]):
            continue
        place = tuple(position - offset for position in field["offsets"][0])
        cluster = next((spans for spans in clusters if place in map(_place, spans)), [])
        mentions = [span for span in sorted(cluster, key=_place) if not is_pronoun(span.text)]
        if mentions:
            best = next((span for span in mentions if is_full_name(_words(span))), mentions[0])
            offsets = [[position + offset for position in _place(best)]]
            field["coreferent"] = {"text": _words(best), "offsets": offsets}


def _clusters(doc: Doc) -> list[list[Span]]:
    clusters = [list(spans) for key, spans in doc.spans.items() if key.startswith(CLUSTER_PREFIX)]
    # fastcoref keeps its clusters as character offsets.
    if Doc.has_extension(CLUSTER_PREFIX):
        for cluster in doc._.get(CLUSTER_PREFIX) or ():
            spans = (doc.char_span(*place, alignment_mode="expand") for place in cluster if place)
            clusters.append([span for span in spans if span])
    return clusters


def _place(span: Span) -> tuple[int, int]:
    return span.start_char, span.end_char


def _words(span: Span) -> str:
    return " ".join(span.text.split())
