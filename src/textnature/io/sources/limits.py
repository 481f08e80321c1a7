"""Limits on the size of the input. Each check raises InputError."""

from collections.abc import Iterable

from textnature.exceptions import InputError
from textnature.utils.memory import get_memory_limit

MEGABYTE = 1_000_000
MAX_DOCUMENT_BYTES = 100 * MEGABYTE
MAX_CORPUS_BYTES = 2_000 * MEGABYTE
MAX_DOCUMENT_COUNT = 2_000_000
MAX_CELL_COUNT = 100_000_000
# Typical ratios: 3 for prose, 50 for repetitive tables, 1,000 for a decompression bomb.
MAX_COMPRESSION_RATIO = 200
# Up to this decompressed size, any compression ratio is accepted.
UNCHECKED_EXPANSION_BYTES = 10 * MEGABYTE
# Peak memory of `cluster` and `analyze`, excluding the libraries: a lower bound per byte of text,
# and an upper bound per word, which dominates if words are short.
_MEMORY_PER_BYTE = 15
_MEMORY_PER_WORD = 100
_LIBRARY_MEMORY = 250 * MEGABYTE
_UNCHECKED_MEMORY = 100 * MEGABYTE


def check_document_size(name: str, byte_count: int) -> None:
    if byte_count > MAX_DOCUMENT_BYTES:
        limit = f"{MAX_DOCUMENT_BYTES // MEGABYTE} MB for one document"
        raise InputError(f"{name} is over the limit of {limit}; split it or exclude it.")


def check_corpus_size(name: str, byte_count: int) -> None:
    if byte_count > MAX_CORPUS_BYTES:
        limit = f"{MAX_CORPUS_BYTES // MEGABYTE:,} MB for a corpus"
        raise InputError(f"{name} is over the limit of {limit}; use a sample of it.")


def check_document_count(name: str, document_count: int) -> None:
    if document_count > MAX_DOCUMENT_COUNT:
        limit = f"{MAX_DOCUMENT_COUNT:,} documents"
        raise InputError(f"{name} is over the limit of {limit}; use a sample of it.")


def check_cell_count(cell_count: int) -> None:
    if cell_count > MAX_CELL_COUNT:
        limit = f"{MAX_CELL_COUNT:,} cells"
        raise InputError(f"The table is over the limit of {limit}; remove unused columns.")


def check_expansion(name: str, compressed_size: int, decompressed_size: int) -> None:
    if decompressed_size > max(UNCHECKED_EXPANSION_BYTES, MAX_COMPRESSION_RATIO * compressed_size):
        raise InputError(
            f"{name} decompresses to over {MAX_COMPRESSION_RATIO} times its size, the limit for a "
            "compressed file; if you trust it, decompress it first."
        )
    check_corpus_size(name, decompressed_size)


def check_memory(name: str, byte_count: int, word_count: int = 0) -> None:
    """Reject a corpus whose estimated peak memory exceeds the memory limit."""
    estimate = max(_MEMORY_PER_BYTE * byte_count, _MEMORY_PER_WORD * word_count)
    if estimate > _UNCHECKED_MEMORY and estimate + _LIBRARY_MEMORY > get_memory_limit():
        raise InputError(
            f"{name} needs about {(estimate + _LIBRARY_MEMORY) / 1e9:,.1f} GB of memory or more, "
            f"and the limit here is {get_memory_limit() / 1e9:,.1f} GB; use a sample of it."
        )


def estimate_word_count(texts: Iterable[str]) -> int:
    """Count whitespace; in a script without spaces, count characters."""
    word_count = 0
    for text in texts:
        space_count = text.count(" ") + text.count("\n")
        is_unspaced = 20 * space_count < len(text) and not text.isascii()
        word_count += len(text) if is_unspaced else space_count
    return word_count
