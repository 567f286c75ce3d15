"""What tells a phrase from a chance sequence, after Liu et al. (2015) and Shang et al. (2018)."""

import numpy
from spacy.lang.en.stop_words import STOP_WORDS

from ..lexicon import AUXILIARIES, DETERMINERS
from .candidates import FUNCTION_WORDS, Candidates, is_content
from .tokens import BREAK, Tokens

Features = dict[str, numpy.ndarray]  # each (n_candidates,)
_PASSAGE = 500  # tokens; the "document" of IDF, so that one long file serves as well as many
_BEFORE_VERB = AUXILIARIES | frozenset("to he she it they we you who which".split())
_OPENING, _CLOSING = frozenset('"“‘(['), frozenset("\"”')]")


def describe(tokens: Tokens, candidates: Candidates) -> Features:
    return {
        "length": candidates.lengths,
        **concordance(candidates, candidates.counts, len(tokens.ids)),
        **_informativeness(tokens, candidates),
        **_completeness(tokens, candidates),
        **_word_classes(tokens, candidates),
    }


def concordance(candidates: Candidates, counts: numpy.ndarray, n_tokens: int) -> Features:
    """How much more often the words meet than chance has it, at the weakest cut."""
    rows = numpy.arange(len(candidates))
    cuts = (candidates.left_counts * candidates.right_counts).argmax(axis=1)
    left, right = candidates.left_counts[rows, cuts], candidates.right_counts[rows, cuts]
    pmi = numpy.log((counts + 0.5) * n_tokens / (left * right))
    return {
        "pmi": pmi,
        "pointwise_kl": counts / n_tokens * pmi,
        "share_of_left": counts / left,
        "share_of_right": counts / right,
    }


def _informativeness(tokens: Tokens, candidates: Candidates) -> Features:
    ids, starts, ends = tokens.ids, candidates.starts, candidates.ends
    n_words = len(tokens.words)
    visits = numpy.unique(numpy.arange(len(ids)) // _PASSAGE * n_words + ids)
    n_passages = numpy.bincount(visits % n_words, minlength=n_words)
    idf = numpy.log((len(ids) / _PASSAGE + 1) / n_passages)
    opens = tokens.word_test(_OPENING.__contains__)[ids[starts - 1]]
    closes = tokens.word_test(_CLOSING.__contains__)[ids[ends]]
    means = {
        "idf": idf,
        "stop_words": tokens.word_test(STOP_WORDS.__contains__),
        "function_words": tokens.word_test(FUNCTION_WORDS.__contains__),
        "numbers": tokens.word_test(lambda word: word[:1].isdigit()),
    }
    return {
        **{name: candidates.sum_words(v) / candidates.lengths for name, v in means.items()},
        "enclosed": candidates.share(opens & closes),
        "capitalised": candidates.share(
            tokens.is_capitalised[starts] & tokens.is_capitalised[ends - 1]
        ),
        "mixed_case": candidates.share(
            (tokens.is_capitalised[starts] != tokens.is_capitalised[ends - 1])
            & (ids[starts - 1] != BREAK)
        ),
    }


def _completeness(tokens: Tokens, candidates: Candidates) -> Features:
    """Whether the n-gram stands alone, or is a piece of something longer."""
    before, after = tokens.ids[candidates.starts - 1], tokens.ids[candidates.ends]
    binds = tokens.word_test(lambda word: is_content(word) or word in ("-", "–"))
    alone = ~binds[before] & ~binds[after]
    has_article = tokens.word_test(DETERMINERS.__contains__)[before]
    features = {
        "alone": candidates.share(alone),
        "alone_after_article": candidates.share(alone & has_article),
        "after_article": candidates.share(has_article),
    }
    sides = (("before", before, candidates.starts - 1), ("after", after, candidates.ends))
    for side, neighbours, positions in sides:
        pairs = (candidates.owners * len(tokens.words) + neighbours)[binds[neighbours]]
        pairs, counts = numpy.unique(pairs, return_counts=True)
        commonest = numpy.zeros(len(candidates), dtype=counts.dtype)
        numpy.maximum.at(commonest, pairs // len(tokens.words), counts)
        features[f"commonest_{side}"] = commonest / candidates.counts
        features[f"bound_{side}"] = candidates.share(binds[neighbours])
        features[f"capital_{side}"] = candidates.share(
            tokens.is_capitalised[positions] & binds[neighbours]
        )
    return features


def _word_classes(tokens: Tokens, candidates: Candidates) -> Features:
    """In place of AutoPhrase's tagger: the company that the first and last word keep elsewhere."""
    ids, counts = tokens.ids, tokens.word_counts()
    is_article = tokens.word_test(DETERMINERS.__contains__)[ids]
    is_stop = tokens.word_test(lambda word: word in ("", ".", ",", ";"))[ids]
    contexts = {
        "follows_article": numpy.roll(is_article, 1),
        "precedes_article": numpy.roll(is_article, -1),
        "follows_subject": numpy.roll(tokens.word_test(_BEFORE_VERB.__contains__)[ids], 1),
        "ends_clause": numpy.roll(is_stop, -1),
    }
    shares = {name: numpy.bincount(ids, seen) / (counts + 1) for name, seen in contexts.items()}
    shares["is_stop_word"] = tokens.word_test(STOP_WORDS.__contains__)
    shares["is_inflected"] = tokens.word_test(lambda word: word.endswith(("ed", "ly")))
    edges = {
        "first": candidates.words[:, 0],
        "last": candidates.words[numpy.arange(len(candidates)), candidates.lengths - 1],
    }
    return {
        f"{edge}_{name}": values[words]
        for edge, words in edges.items()
        for name, values in shares.items()
    }
