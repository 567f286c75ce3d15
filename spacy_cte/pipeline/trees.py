"""From the scores of all arcs of a sentence to a projective tree with one root."""

import numpy


def best_tree(scores: numpy.ndarray) -> list[int]:
    """Each word's head; the root is its own. scores: logits, (n_words, n_words).

    Each word gets its best head if those form such a tree, as they mostly do. Otherwise the
    arcs that cost least to change give way.
    """
    heads = scores.argmax(axis=1).tolist()
    pending = _reduce(list(range(len(heads))), heads)
    while len(pending) > 1:
        _attach_cheapest(scores, pending, heads)
        pending = _reduce(pending, heads)
    heads[pending[0]] = pending[0]
    return heads


def _reduce(pending: list[int], heads: list[int]) -> list[int]:
    """Take out each word that stands next to its head and waits for no child of its own."""
    n_waiting = [0] * len(heads)
    for word in pending:
        n_waiting[heads[word]] += 1
    stack: list[int] = []
    for word in pending:
        stack.append(word)
        while len(stack) > 1:
            left, right = stack[-2:]
            if heads[left] == right and not n_waiting[left]:
                n_waiting[heads[stack.pop(-2)]] -= 1
            elif heads[right] == left and not n_waiting[right]:
                n_waiting[heads[stack.pop()]] -= 1
            else:
                break
    return stack


def _attach_cheapest(scores: numpy.ndarray, pending: list[int], heads: list[int]) -> None:
    """Give one word a neighbour as its head. Those that waited for it take their second choice."""
    table = scores.take(pending, 0).take(pending, 1)
    places, best, top = numpy.arange(len(pending)), table.argmax(axis=1), table.max(axis=1)
    others = numpy.where(places == best[:, None], -numpy.inf, table)
    second_losses = (top - others.max(axis=1)) * (best != places)
    at_stake = top + numpy.bincount(best, second_losses, len(pending))
    costs = [at_stake[:-1] - table.diagonal(1), at_stake[1:] - table.diagonal(-1)]
    is_leftward, left = divmod(int(numpy.argmin(costs)), len(pending) - 1)
    child, head = left + is_leftward, left + 1 - is_leftward
    choices = numpy.where(best == child, others.argmax(axis=1), best)
    choices[child] = head
    for word, choice in zip(pending, choices.tolist(), strict=True):
        heads[word] = pending[choice]
    del pending[child]
