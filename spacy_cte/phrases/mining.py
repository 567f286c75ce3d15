"""Quality phrases from raw text, as AutoPhrase (Shang et al. 2018) finds them."""

from collections.abc import Callable, Container, Iterable

import numpy

from .candidates import Candidates, find_candidates
from .features import Features, concordance, describe
from .forest import vote
from .lexicon import Phrase
from .segmentation import best_matches
from .tokens import Tokens, name_keys, split_sentences, tokenize

MIN_COUNT = 3
MIN_QUALITY = 0.5
_ENOUGH_NAMES = 100  # with fewer capitalised ones among the candidates, the text supplies more
_MIN_POOL = 10  # below this nothing can be learnt
_N_ROUNDS = 2  # of Viterbi training


def mine_phrases(
    texts: Iterable[str],
    names: Iterable[str] = (),
    *,
    min_count: int = MIN_COUNT,
    min_quality: float = MIN_QUALITY,
    is_name: Callable[[str], bool] | None = None,
    held_out: Container[str] = (),
    seed: int = 0,
) -> list[Phrase]:
    """The phrases of `texts`, best first.

    `names` are known phrases. `is_name` tests for more of them, in the lexicon's spelling, where
    they are too many to list. Sentences in `held_out` are not read.
    """
    if isinstance(texts, str) or isinstance(names, str):
        raise ValueError("texts and names must be lists of strings, not one string.")
    if min_count < 1 or not 0 <= min_quality <= 1:
        raise ValueError(
            f"min_count must be at least 1 and min_quality from 0 to 1, "
            f"not {min_count} and {min_quality}."
        )
    keys = name_keys(names)

    def is_known(text: str) -> bool:
        return text in keys or bool(is_name and is_name(text))

    tokens = tokenize(s for s in split_sentences(texts) if s not in held_out)
    return mine_tokens(tokens, is_known, min_count=min_count, min_quality=min_quality, seed=seed)


def mine_tokens(
    tokens: Tokens,
    is_name: Callable[[str], bool],
    *,
    min_count: int = MIN_COUNT,
    min_quality: float = MIN_QUALITY,
    seed: int = 0,
) -> list[Phrase]:
    """As `mine_phrases`, for text that is tokenized already."""
    candidates = find_candidates(tokens, min_count)
    if not len(candidates):
        return []
    texts = candidates.texts(tokens)
    features = describe(tokens, candidates)
    named = numpy.array([is_name(text) for text in texts])
    positive = _positive_pool(features, candidates.counts, named)
    # "Only One" is a title, but those words in lower case are seldom meant as it.
    certain = named & (positive | _is_capitalised(features))
    random = numpy.random.default_rng(seed)

    quality = numpy.maximum(certain, _estimate_quality(features, positive, random))
    counts, _ = _rectify(tokens, candidates, quality)
    rectified = concordance(candidates, counts, len(tokens.ids))
    features |= {f"rectified_{name}": values for name, values in rectified.items()}
    features["rectified_share"] = counts / candidates.counts
    quality = numpy.maximum(certain, _estimate_quality(features, positive, random))
    counts, gains = _rectify(tokens, candidates, quality * (quality >= min_quality))

    # Some occurrences of a frequent phrase may lie inside longer ones, but not nearly all.
    kept = numpy.flatnonzero(counts >= min(2, min_count)).tolist()
    phrases = [Phrase(texts[i], float(quality[i]), int(counts[i]), float(gains[i])) for i in kept]
    return sorted(phrases, key=lambda phrase: (-phrase.quality, -phrase.frequency, phrase.text))


def _is_capitalised(features: Features) -> numpy.ndarray:
    return features["capitalised"] > 0.5


def _positive_pool(
    features: Features, counts: numpy.ndarray, named: numpy.ndarray
) -> numpy.ndarray:
    """Names, and what evidently is a phrase, since titles hold few common noun phrases."""
    is_capitalised = _is_capitalised(features)
    after_article = (features["alone_after_article"] * counts).round()
    evident = (after_article >= numpy.maximum(2, counts / 10)) & ~is_capitalised
    if (named & is_capitalised).sum() < _ENOUGH_NAMES:
        # A frequent name, such as a product's, may stand before another noun most of the time.
        stands_alone = features["alone"] > numpy.clip(10 / counts, 0.1, 0.5)
        evident |= (features["capitalised"] > 0.9) & stands_alone
    doubts = ("first_is_stop_word", "last_is_stop_word", "last_is_inflected", "numbers")
    return (named | evident) & ~numpy.any([features[name] for name in doubts], axis=0)


def _estimate_quality(
    features: Features, positive: numpy.ndarray, random: numpy.random.Generator
) -> numpy.ndarray:
    if min(positive.sum(), (~positive).sum()) < _MIN_POOL:
        free_edges = 1 - numpy.maximum(features["commonest_before"], features["commonest_after"])
        return numpy.where(positive, 1, free_edges * (1 - features["function_words"]) ** 2)
    # Most titles are proper names. Drawn as they come, they would teach that only those count.
    is_capitalised = _is_capitalised(features)
    pools = [numpy.flatnonzero(positive & kind) for kind in (is_capitalised, ~is_capitalised)]
    if min(map(len, pools)) < _MIN_POOL:
        pools = [numpy.flatnonzero(positive)]
    return vote(numpy.column_stack(list(features.values())), pools, random)


def _rectify(
    tokens: Tokens, candidates: Candidates, quality: numpy.ndarray
) -> tuple[numpy.ndarray, numpy.ndarray]:
    """Each candidate's frequency as a whole segment, and the gain that it was chosen with."""
    n_tokens = len(tokens.ids)
    apart = candidates.sum_words(numpy.log(tokens.word_counts() / n_tokens))
    counts = candidates.counts
    for _ in range(_N_ROUNDS):
        with numpy.errstate(divide="ignore"):
            gains = numpy.log(quality * counts / n_tokens) - apart
        usable = (gains > 0)[candidates.owners]
        owners = candidates.owners[usable]
        starts, ends = candidates.starts[usable].tolist(), candidates.ends[usable].tolist()
        chosen = best_matches(starts, ends, gains[owners].tolist())
        counts = numpy.bincount(owners[chosen], minlength=len(candidates))
    return counts, gains
