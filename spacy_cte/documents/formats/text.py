"""Plain text, exactly as written."""

from ..passages import Block
from .source import Contents, Source


def read(source: Source) -> Contents:
    yield source.document(), map(Block, source.chunks())
