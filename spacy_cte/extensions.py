"""Read-only extensions of Doc and Span, over plain data in `doc.user_data`."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any

from spacy.tokens import Doc, Span

from .versions import refuse_newer

Entry = dict[str, Any]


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


@dataclass(frozen=True)
class TokenStore:
    """Entries under the extension key of a token, with offsets relative to its first character,
    their origin. spaCy moves such keys when it joins or cuts Docs, so the entries follow."""

    items: str  # what an entry lists
    suffix: str
    version: int

    def key(self, extension: str, origin: int) -> Any:
        return ("._.", extension + self.suffix, origin, None)

    def add(self, doc: Doc, extension: str, origin: int, item: Any) -> None:
        empty = {"version": self.version, self.items: []}
        doc.user_data.setdefault(self.key(extension, origin), empty)[self.items].append(item)

    def clear(self, doc: Doc, extension: str) -> None:
        for origin in self._origins(doc, extension):
            del doc.user_data[self.key(extension, origin)]

    def entries(self, owner: Doc | Span, extension: str) -> Iterator[tuple[int, Entry]]:
        """With their origins, in text order."""
        if not len(owner):
            return
        if isinstance(owner, Doc):
            end = owner[-1].idx + len(owner[-1])
            origins: Any = sorted(at for at in self._origins(owner, extension) if 0 <= at < end)
        else:  # every character, since retokenizing can move an origin to the inside of a token
            origins = range(owner.start_char, owner.end_char)
        stored = owner.doc.user_data
        for origin in origins:
            if entry := stored.get(self.key(extension, origin)):
                refuse_newer(f"This Doc's list of {self.items}", entry["version"], self.version)
                yield origin, entry

    def _origins(self, doc: Doc, extension: str) -> list[int]:
        prefix = self.key(extension, 0)[:2]
        keys: Any = doc.user_data
        return [key[2] for key in keys if isinstance(key, tuple) and key[:2] == prefix]
