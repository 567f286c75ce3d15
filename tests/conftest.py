import os
import string
from collections import Counter

import pytest
import spacy
from hypothesis import settings
from spacy.training import Example

from spacy_cte.annotation import Annotation
from spacy_cte.corpus.docs import to_doc
from spacy_cte.corpus.line_format import read_line_format

os.environ.setdefault("OMP_NUM_THREADS", "1")  # the test files already run side by side

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")

LABELS = """\
If the tide turns, the ferry will not leave Oban, the harbour master said.
  the ferry | will not leave | Oban | C: If the tide turns | A: the harbour master | D: prediction
  the harbour master | said | If the tide turns, the ferry will not leave Oban
Mara, a potter, sold jugs and bowls in Ghent in 1998.
  Mara | [is] | a potter
  Mara | sold | jugs | L: in Ghent | T: in 1998
  Mara | sold | bowls | L: in Ghent | T: in 1998
Ivo ordered tea and Lena coffee.
  Ivo | ordered | tea
  Lena | ordered | coffee
Close the valve because it leaks.
  | Close | the valve | causal: because it leaks | M: command
Chapter nine
"""


def labelled_docs(nlp, text=LABELS, annotation=None):
    sentences = read_line_format(text.splitlines(), "fixture")
    return [to_doc(nlp, sentence, annotation or Annotation(), Counter()) for sentence in sentences]


def make_examples(nlp, text=LABELS, annotation=None):
    references = labelled_docs(nlp, text, annotation)
    return [Example(nlp.make_doc(doc.text), doc) for doc in references]


def records(doc):
    return [item.to_dict() for item in doc._.tuples]


@pytest.fixture(scope="session")
def blank():
    return spacy.blank("en")


@pytest.fixture(scope="session")
def shipped():
    return spacy.load("en_cte")


@pytest.fixture(scope="session")
def tiny_encoder(tmp_path_factory):
    """A folder with an untrained BERT of width 32, over single characters."""
    import torch
    from transformers import BertConfig, BertModel, BertTokenizer

    folder = tmp_path_factory.mktemp("encoder")
    characters = string.ascii_lowercase + string.digits + string.punctuation
    pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *characters]
    pieces += [f"##{character}" for character in characters]
    (folder / "vocab.txt").write_text("\n".join(pieces))
    vocab = {piece: index for index, piece in enumerate(pieces)}
    BertTokenizer(vocab=vocab, model_max_length=512).save_pretrained(folder)
    torch.manual_seed(0)
    sizes = {"hidden_size": 32, "num_attention_heads": 2, "intermediate_size": 1024}
    BertModel(BertConfig(vocab_size=len(pieces), num_hidden_layers=2, **sizes)).save_pretrained(
        folder
    )
    return folder
