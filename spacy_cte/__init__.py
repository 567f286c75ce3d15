"""spaCy components that turn English text into tuples with the limits under which they hold."""

from spacy.tokens import Doc

from .tuples import DEFAULT_EXTENSION, Field, Tuple, register_extension

__all__ = ["Field", "Tuple", "register_extension"]

# Stored Docs are readable without a pipeline. Another package's `tuples` is left alone.
if not Doc.has_extension(DEFAULT_EXTENSION):
    register_extension()
