"""Parquet: a document a row."""

from collections.abc import Iterator
from typing import Any

import pyarrow
import pyarrow.parquet

from .compression import check_ratio
from .rows import read_rows, require_fields
from .source import Contents, Source

_BUFFER_SIZE = 1 << 20  # bytes; without one, a whole row group is loaded at once


def read(source: Source) -> Contents:
    return read_rows(source, ((f"row {n}", row) for n, row in enumerate(_rows(source), 1)))


def _rows(source: Source) -> Iterator[dict[str, Any]]:
    with source.seekable() as stream:
        try:
            file = pyarrow.parquet.ParquetFile(stream, buffer_size=_BUFFER_SIZE, pre_buffer=False)
            columns = require_fields(source.options, file.schema_arrow.names)
            _check_sizes(file.metadata, columns)
            # A row at a time, since one stored value may stand for that of every row.
            for batch in file.iter_batches(1, columns=columns, use_threads=False):
                yield from batch.to_pylist()
        except (pyarrow.ArrowException, OverflowError) as error:
            raise ValueError(f"it is not valid Parquet: {error}") from None


def _check_sizes(metadata: Any, columns: list[str]) -> None:
    for group in map(metadata.row_group, range(metadata.num_row_groups)):
        for chunk in map(group.column, range(group.num_columns)):
            if any(f"{chunk.path_in_schema}.".startswith(f"{name}.") for name in columns):
                check_ratio(chunk.total_compressed_size, chunk.total_uncompressed_size)
