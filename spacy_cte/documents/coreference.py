"""What a pronoun stands for, by the clusters that a coreference component has set on a Doc."""

from typing import Any

from spacy.tokens import Doc, Span

from .names import Names, is_pronoun

CLUSTER_PREFIX = "coref_clusters"  # of the keys of `doc.spans`, as spaCy's own component sets them


def add_coreferents(doc: Doc, record: dict[str, Any], offset: int = 0) -> None:
    """Give `coreferent` to each field that is a pronoun in a cluster.

    `offset` is where the Doc begins in its document, as in `Tuple.to_dict`.
    """
    fields = filter(None, (record["subject"], record["object"], record["attribution"]))
    pronouns = [f for f in fields if len(f["offsets"]) == 1 and is_pronoun(f["text"])]
    clusters = _clusters(doc) if pronouns else []
    for field in pronouns:
        place = tuple(position - offset for position in field["offsets"][0])
        cluster = next((spans for spans in clusters if place in map(_place, spans)), [])
        mentions = [span for span in sorted(cluster, key=_place) if not is_pronoun(span.text)]
        if mentions:
            named = [span for span in mentions if Names().full_name(_words(span))]
            best = max(named, key=len, default=mentions[0])
            offsets = [[position + offset for position in _place(best)]]
            field["coreferent"] = {"text": _words(best), "offsets": offsets}


def _clusters(doc: Doc) -> list[list[Span]]:
    clusters = [list(spans) for key, spans in doc.spans.items() if key.startswith(CLUSTER_PREFIX)]
    # fastcoref keeps its clusters as character offsets.
    if Doc.has_extension(CLUSTER_PREFIX):
        for cluster in doc._.get(CLUSTER_PREFIX) or ():
            spans = (doc.char_span(a, b, alignment_mode="expand") for a, b in filter(None, cluster))
            clusters.append([span for span in spans if span])
    return clusters


def _place(span: Span) -> tuple[int, int]:
    return span.start_char, span.end_char


def _words(span: Span) -> str:
    return " ".join(span.text.split())
