"""Parquet: a document a row."""

from collections.abc import Iterator
from typing import Any

import pyarrow
import pyarrow.parquet

from .rows import read_rows, require_fields
from .source import Contents, Source

_BATCH_SIZE = 64  # rows
_BUFFER_SIZE = 1 << 20  # bytes; without one, a whole row group is loaded at once


def read(source: Source) -> Contents:
    return read_rows(source, ((f"row {n}", row) for n, row in enumerate(_rows(source), 1)))


def _rows(source: Source) -> Iterator[dict[str, Any]]:
    with source.seekable() as stream:
        try:
            file = pyarrow.parquet.ParquetFile(stream, buffer_size=_BUFFER_SIZE, pre_buffer=False)
            columns = require_fields(source.options, file.schema_arrow.names)
            for batch in file.iter_batches(_BATCH_SIZE, columns=columns, use_threads=False):
                yield from batch.to_pylist()
        except pyarrow.ArrowException as error:
            raise ValueError(f"it is not valid Parquet: {error}") from None
