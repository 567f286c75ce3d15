"""The libraries that some exports need, and how to get them."""

from importlib.util import find_spec

_EXTRAS = {"pyarrow": "parquet", "pandas": "analysis", "networkx": "analysis"}


def require(module: str) -> None:
    if not find_spec(module):
        raise ImportError(
            f'This needs {module}: run pip install ".[{_EXTRAS[module]}]" in a clone of en-cte.'
        )
