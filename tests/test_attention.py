import math

import numpy
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from spacy_cte.models.pytorch.attention import Attention, dominant_queries


def reference(attention, states, keys, factor):
    """Equations 13 and 14 for one unpadded sentence, a head and a query at a time."""
    queries, all_keys, values = (
        attention.project(states).detach().numpy().reshape(-1, 3, 2, 4).swapaxes(0, 1)
    )
    length = len(states)
    mixed = numpy.zeros((length, 2, 4), dtype="float32")
    for head in range(2):
        scores = [[queries[i, head] @ all_keys[j, head] / 2 for j in keys] for i in range(length)]
        sparsity = [max(row) - numpy.mean(row) for row in scores]
        top = length if factor is None else max(1, math.ceil(factor * math.log(length)))
        chosen = sorted(range(length), key=lambda i: (-sparsity[i], i))[:top]
        for i in range(length):
            weights = numpy.exp(scores[i]) if i in chosen else numpy.ones(len(keys))
            mixed[i, head] = weights / weights.sum() @ values[keys, head]
    return attention.output(torch.tensor(mixed).flatten(1))


@given(
    length=st.integers(1, 30),
    padding=st.integers(0, 9),
    n_keys=st.integers(1, 5),
    factor=st.sampled_from([None, 1.0, 5.0]),
    seed=st.integers(0, 999),
)
def test_attention_equals_the_reference_whatever_the_padding(length, padding, n_keys, factor, seed):
    torch.manual_seed(seed)
    attention = Attention(8, 2, factor)
    states = 3 * torch.randn(1, length + padding, 8)
    keys = sorted(torch.randperm(length)[:n_keys].tolist())
    mask = torch.arange(length + padding)[None] < length
    key_mask = torch.zeros_like(mask)
    key_mask[0, keys] = True
    expected = reference(attention, states[0, :length], keys, factor)
    torch.testing.assert_close(
        attention(states, mask, key_mask)[0, :length], expected, atol=1e-4, rtol=0
    )


def test_ties_go_to_the_earlier_query():
    mask = torch.ones(1, 10, dtype=torch.bool)
    chosen = dominant_queries(torch.zeros(1, 1, 10, 10), mask, mask, factor=1.0)
    assert chosen.flatten().tolist() == [True] * 3 + [False] * 7


def test_the_width_must_divide_into_heads():
    with pytest.raises(ValueError, match="multiple of n_heads"):
        Attention(10, 4)
