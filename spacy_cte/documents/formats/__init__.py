"""A module for each `InputFormat`, named after it, whose `read(source)` yields its documents."""

from pathlib import PurePath

from ..passages import InputFormat
from .compression import without_compression
from .source import Source

SUFFIXES = {
    f".{suffix}": input_format
    for input_format, suffixes in {
        InputFormat.TEXT: "txt text",
        InputFormat.MARKDOWN: "md markdown",
        InputFormat.HTML: "html htm xhtml",
        InputFormat.XML: "xml",
        InputFormat.PDF: "pdf",
        InputFormat.DOCX: "docx",
        InputFormat.JSONL: "jsonl ndjson json",
        InputFormat.CSV: "csv",
        InputFormat.TSV: "tsv tab",
        InputFormat.PARQUET: "parquet",
    }.items()
    for suffix in suffixes.split()
}
_SIGNATURES = {b'<doc id="': InputFormat.WIKIPEDIA, b"%PDF-": InputFormat.PDF}


def suffix_of(name: str) -> str:
    return PurePath(without_compression(name.lower())).suffix


def format_of(source: Source) -> InputFormat:
    """As the user says, else by the suffix, else by the first bytes, else plain text."""
    if input_format := source.options.input_format or SUFFIXES.get(suffix_of(source.name)):
        return InputFormat(input_format)
    head = source.head().lstrip(b"\xef\xbb\xbf \t\r\n")
    return next((f for start, f in _SIGNATURES.items() if head.startswith(start)), InputFormat.TEXT)
