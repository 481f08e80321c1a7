"""User-supplied stop words."""

from collections.abc import Iterable
from pathlib import Path

from textnature.exceptions import InputError
from textnature.io.sources.decoding import UnreadableError, decode_bytes, normalize_text
from textnature.text.tokenizer import tokenize
from textnature.text.typography import normalize_characters
from textnature.text.words import normalize_word


def normalize_stop_words(stop_words: Iterable[str]) -> frozenset[str]:
    if isinstance(stop_words, str):
        raise InputError(
            f"`stop_words` must be a list of words, not {stop_words!r}; "
            "a language's most frequent words need not be listed."
        )
    return frozenset(normalize_word(normalize_characters(word)) for word in stop_words)


def read_stop_words(path: Path) -> list[str]:
    """Read the words of a text file, tokenized and normalized like those of the documents."""
    try:
        text, _ = decode_bytes(path.read_bytes())
    except OSError as error:
        raise InputError(
            f"Cannot read {path} ({error.strerror}); set `stop_words` to a text file of words."
        ) from error
    except UnreadableError as error:
        raise InputError(
            f"{path} is not text; set `stop_words` to a text file of words."
        ) from error
    return tokenize([normalize_characters(normalize_text(text))], extended=True).terms
