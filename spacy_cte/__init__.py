"""spaCy components that turn English text into tuples with the limits under which they hold."""

import os

from . import interrupts as interrupts  # before spaCy, whose import takes half a second

# isort: split
from spacy.tokens import Doc

from .relations.annotations import DEFAULT_EXTENSION as RELATIONS_EXTENSION
from .relations.annotations import Relation, register_relations
from .tuples import DEFAULT_EXTENSION, Field, Tuple, register_extension

__all__ = ["Field", "Relation", "Tuple", "register_extension", "register_relations"]

# ONNX Runtime reports usage over the network unless this is set when it is first imported.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")

# Stored Docs are readable without a pipeline. Another package's `tuples` is left alone.
if not Doc.has_extension(DEFAULT_EXTENSION):
    register_extension()
if not Doc.has_extension(RELATIONS_EXTENSION):
    register_relations()
