"""Each part of the interaction-aware network against a plain version of its equations."""

from itertools import product

import numpy
import pytest
import torch
from spacy.tokens import Doc
from thinc.api import Model
from torch.distributions import Normal, kl_divergence
from torch.nn import functional
from torch.testing import assert_close
from transformers import AutoModel

from spacy_cte.models.pytorch.encoder import PieceEncoder
from spacy_cte.models.pytorch.features import (
    ExternalFeature,
    PooledPhrase,
    PredicateFeature,
    ResidualFusion,
)
from spacy_cte.models.pytorch.graph import GraphEncoder, hinge_loss
from spacy_cte.models.tagged_phrases import build_tagged_phrases, insert_tags

PARENTS = [0, 0, 0, 1, 2, -1, -1]
GRAPH_SIZES = {"node_width": 5, "width": 4, "n_views": 3, "n_layers": 2, "margin": 1.0}


@pytest.fixture(autouse=True)
def seed():
    torch.manual_seed(0)


def reference_graph(encoder, nodes, edges, sentence):
    real = range(5)
    nodes, edges = encoder.node(nodes), encoder.edge(edges)
    joint = encoder.generator.node(nodes) + encoder.generator.sentence(sentence)
    mean, raw = joint.view(-1, 2, 3, 4).unbind(1)
    gaussians = {
        (i, view): Normal(mean[i, view], functional.softplus(raw[i, view]) + 0.01)
        for i, view in product(real, range(3))
    }

    def edge(i, j):
        if j and PARENTS[j] == i:
            return edges[j]
        return -edges[i] if i and PARENTS[i] == j else torch.zeros(4)

    for layer in encoder.layers:
        updated = []
        for i in real:
            own = layer.nodes(nodes[i])[:4]
            messages = torch.stack(
                [own + layer.nodes(nodes[j])[4:] + layer.edge(edge(i, j)) for j in real]
            )
            scores = functional.leaky_relu(layer.score(messages)[:, 0], 0.2).exp()
            total = 0
            for view in range(3):
                kl = torch.stack(
                    [kl_divergence(gaussians[i, view], gaussians[j, view]).sum() for j in real]
                )
                weights = scores * (1 + kl)
                total = total + weights / weights.sum() @ messages
            updated.append(nodes[i] + functional.elu(total / 3))
        nodes = torch.stack(updated)
    return nodes[0]


def test_graph_encoder():
    encoder = GraphEncoder(sentence_width=6, **GRAPH_SIZES).eval()
    nodes, edges, sentences = torch.randn(2, 7, 5), torch.randn(2, 7, 5), torch.randn(2, 6)
    vectors, _ = encoder(nodes, edges, torch.tensor([PARENTS] * 2), sentences)
    for link in range(2):
        expected = reference_graph(encoder, nodes[link], edges[link], sentences[link])
        assert_close(vectors[link], expected, atol=1e-4, rtol=0)
    other_context, _ = encoder(nodes, edges, torch.tensor([PARENTS] * 2), sentences.flip(0))
    assert not torch.allclose(vectors, other_context)


def test_hinge_loss():
    nodes, edges = torch.randn(7, 4), torch.randn(7, 4)
    expected = 0
    for child in range(1, 5):
        distance = (nodes[PARENTS[child]] + edges[child] - nodes[:5]).abs().mean(1)
        expected += (
            sum(max(0, distance[child] - distance[j] + 0.3) for j in range(5) if j != child) / 4
        )
    assert_close(hinge_loss(nodes[None], edges[None], torch.tensor([PARENTS]), 0.3), expected)


def test_a_dropped_link_looks_like_no_link():
    layer = ExternalFeature(2, dropout=1.0, **GRAPH_SIZES)
    inputs = torch.randn(3, 6), torch.tensor([-1, 0, 0]), torch.randn(1, 7, 5), torch.randn(1, 7, 5)
    dropped, loss = layer.train()(*inputs, torch.tensor([PARENTS]))
    kept, _ = layer.eval()(*inputs, torch.tensor([PARENTS]))
    assert loss > 0 and not dropped.any()
    assert kept.any(dim=1).tolist() == [False, True, True]


def test_fusion():
    fusion = ResidualFusion([3, 5], width=4, n_factors=2, n_blocks=3, dropout=0.5).eval()
    features = [torch.randn(6, 3), torch.randn(6, 5)]
    for word, actual in enumerate(fusion(features)):
        expanded, squeezed = torch.ones(8), [torch.zeros(4)]
        for block in range(3):
            for projection, feature in zip(fusion.projections, features, strict=True):
                expanded = expanded * projection(feature[word])[8 * block : 8 * block + 8]
            expanded = expanded.tanh()
            pooled = expanded[::2] + expanded[1::2]
            rooted = pooled / (pooled.abs() + 1e-3).sqrt()
            squeezed.append(squeezed[-1] + rooted / rooted.norm())
        assert_close(actual, sum(squeezed) / 3)


def test_phrase_and_predicate_means():
    words = torch.randn(4, 6)
    pooled = PooledPhrase(2)(words, torch.tensor([-1, 7, 7, -1]))
    mean = words[1:3, :2].mean(0)
    assert_close(pooled, torch.stack([torch.zeros(2), mean, mean, torch.zeros(2)]))
    layer, marks = PredicateFeature(6), torch.tensor([0, 1, 1, 0])
    expected = words + layer.mean(words[1:3].mean(0)) + layer.position.weight[marks]
    assert_close(layer(words[None], marks[None].bool())[0], expected)


def test_word_and_sentence_features(tiny_encoder):
    bert = AutoModel.from_pretrained(tiny_encoder, num_hidden_layers=5).eval()
    pieces = torch.tensor([[2, 9, 8, 3]])
    layers = bert(pieces, output_hidden_states=True).hidden_states
    hidden, word, sentence = PieceEncoder(bert, multi_grained=True)(pieces)[0][0].chunk(3, -1)
    assert_close(hidden, layers[5][0])
    assert_close(word, (layers[2] + layers[3] + layers[4] + layers[5])[0])
    assert_close(sentence, layers[5][0, 0].expand(4, -1))


def test_tagged_phrases_average_the_tags_with_the_words(blank):
    doc = Doc(blank.vocab, words=["a", "sea", "wall", "fell"])
    doc.spans["phrases"] = [doc[1:3]]
    assert insert_tags(doc, "phrases").text == "a <PHRASE> sea wall </PHRASE> fell "
    gradients = []

    def count(model, docs, is_train):
        return [numpy.arange(len(d), dtype="float32")[:, None] for d in docs], gradients.extend

    (output,), backprop = build_tagged_phrases(Model("count", count))([doc], True)
    assert output.ravel().tolist() == [0, 2.5, 2.5, 0]
    backprop([numpy.ones((4, 1), dtype="float32")])
    assert gradients[0].ravel().tolist() == [0, 0.5, 0.5, 0.5, 0.5, 0]
