"""What a change of backend needs from a component such as `syntax_re`."""

from typing import Any, Protocol, runtime_checkable


@runtime_checkable
class HasOwnEncoder(Protocol):
    """Its one shim runs on either backend."""

    @property
    def shim(self) -> Any: ...

    def export(self, text: str) -> None: ...
