"""What a change of backend needs from a component such as `syntax_re`."""

from typing import Any, Protocol, runtime_checkable

from spacy.tokens import Doc


@runtime_checkable
class HasOwnEncoder(Protocol):
    """Its one shim runs on either backend."""

    @property
    def shim(self) -> Any: ...

    def __call__(self, doc: Doc) -> Doc: ...

    def export(self, text: str) -> None: ...
