"""Read-only extensions of Doc and Span, over plain data in `doc.user_data`."""

from collections.abc import Callable
from functools import partial
from typing import Any

from spacy.tokens import Doc, Span


def register_getter(name: str, getter: Callable[..., Any], component: str) -> None:
    """Make `doc._.<name>` and `span._.<name>` call `getter(owner, extension=name)`."""
    for owner in (Doc, Span):
        if not owner.has_extension(name):
            owner.set_extension(name, getter=partial(getter, extension=name))
        elif getattr(owner.get_extension(name)[2], "func", None) is not getter:
            raise ValueError(
                f"{owner.__name__}._.{name} is already in use. Choose another name "
                f"with the setting components.{component}.extension."
            )
