"""From the scores of all arcs of a sentence to a projective tree with one root."""

from itertools import pairwise

import numpy


def best_tree(scores: numpy.ndarray) -> list[int]:
    """Each word's head; the root is its own. scores: logits, (n_words, n_words).

    Each word gets its best head if those form such a tree, as they mostly do. Otherwise the
    arcs that cost least to change give way. Eisner's exact search takes ten times as long.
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
    rows = scores.take(pending, 0).take(pending, 1).tolist()
    choices = [sorted(range(len(row)), key=row.__getitem__)[-2:] for row in rows]
    displaced = [0.0] * len(pending)  # what a word's waiting children would lose
    for place, (row, (second, best)) in enumerate(zip(rows, choices, strict=True)):
        displaced[best] += (row[best] - row[second]) * (best != place)
    _, child, head = min(
        (rows[child][choices[child][1]] - rows[child][head] + displaced[child], child, head)
        for left, right in pairwise(range(len(pending)))
        for child, head in ((left, right), (right, left))
    )
    for word, (second, best) in zip(pending, choices, strict=True):
        heads[word] = pending[second if best == child else best]
    heads[pending[child]] = pending[head]
    del pending[child]
