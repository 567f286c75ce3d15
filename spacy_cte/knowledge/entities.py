"""The record that every source of a knowledge base is read into."""

from typing import NamedTuple

LANGUAGES = ("en", "mul")  # in order of preference; many names are stored only under `mul`


class Entity(NamedTuple):
    """An item or a property. Records that share an id are merged when a base is built."""

    id: str
    label: str = ""
    description: str = ""
    aliases: tuple[str, ...] = ()
    edges: tuple[tuple[str, str], ...] = ()  # (property id, target id)
    sitelinks: int = 0
    is_property: bool = False
