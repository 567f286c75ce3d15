"""Read as any delimited table, since the header shows the delimiter and the suffix may mislead."""

from .csv import read

__all__ = ["read"]
