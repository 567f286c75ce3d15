"""Plain text, exactly as written."""

from ..cutting import Block
from .source import Contents, Source


def read(source: Source) -> Contents:
    yield source.document(), map(Block, source.chunks())
