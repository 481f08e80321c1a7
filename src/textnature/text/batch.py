"""A batch of texts without ids or labels, with the derived data that measures share."""

import re
from collections.abc import Sequence
from functools import cached_property
from hashlib import blake2b
from typing import TYPE_CHECKING

import numpy as np

from textnature.text.tokenizer import tokenize
from textnature.text.words import TokenizedTexts
from textnature.utils.arrays import Ints

if TYPE_CHECKING:
    from textnature.corpus.corpus import Corpus

# A longer text is not a message, so it has no header, signature or quoted reply.
MAX_MESSAGE_LENGTH = 100_000
_QUOTED_LINE_PATTERN = re.compile(r"^>.*\n?", re.MULTILINE)
_MIN_UNQUOTED_WORD_COUNT = 5


class TextBatch:
    """Texts with cached derived data. If `binary`, each character is one byte of a file.

    `extended_tokens` is the `extended` argument of `tokenize`.
    """

    def __init__(
        self, strings: Sequence[str], binary: bool = False, extended_tokens: bool = False
    ) -> None:
        self.strings = tuple(strings)
        self.binary = binary
        self.extended_tokens = extended_tokens and not binary
        # The same texts before `Normalizer` unified their typography and diacritics.
        self.verbatim: TextBatch | None = None

    @classmethod
    def from_corpus(cls, corpus: "Corpus") -> "TextBatch":
        return cls(corpus.texts, corpus.binary)

    @classmethod
    def from_tokens(
        cls, words: TokenizedTexts, binary: bool = False, extended_tokens: bool = False
    ) -> "TextBatch":
        """Detokenize `words`, and reuse them as the tokenization of the result."""
        strings = [data.decode(errors="surrogatepass") for data in words.encode()]
        texts = cls(strings, binary, extended_tokens)
        texts.words = words
        return texts

    def __len__(self) -> int:
        return len(self.strings)

    @cached_property
    def encoded(self) -> list[bytes]:
        """The bytes of each text, as input for a compressor."""
        codec = "latin-1" if self.binary else "utf-8"
        return [text.encode(codec, "surrogatepass") for text in self.strings]

    @cached_property
    def words(self) -> TokenizedTexts:
        return tokenize(self.strings, extended=self.extended_tokens)

    @cached_property
    def language(self) -> str | None:
        """The language code, or None if no wordfreq list matches the texts."""
        from textnature.text.language import identify_language

        return None if self.binary else identify_language(self.words)

    @cached_property
    def languages(self) -> tuple[str, ...]:
        """The code of each language of a sizeable share of the texts, the main one first."""
        from textnature.text.language import identify_languages

        if self.binary:
            return ()
        return identify_languages(self.words, self.unique_rows, self.language)

    @property
    def unquoted(self) -> "TextBatch":
        """The texts without lines quoted with ">", which are in another writer's style.

        The rows keep their digests, so `unique_rows` is the same.
        """
        return self._unquoted or self

    @cached_property
    def _unquoted(self) -> "TextBatch | None":
        if not self.extended_tokens or not any(">" in text for text in self.strings):
            return None
        texts = TextBatch([_remove_quoted_lines(text) for text in self.strings], False, True)
        if texts.strings == self.strings:
            return None
        texts.digests = self.digests
        return texts

    @cached_property
    def digests(self) -> Ints:
        """(texts,): a 64-bit hash of each text's content."""
        digests = b"".join(blake2b(data, digest_size=8).digest() for data in self.encoded)
        return np.frombuffer(digests, "<u8").astype(np.uint64)

    @cached_property
    def canonical_order(self) -> Ints:
        """Row indices sorted by content hash, so that any prefix is a random sample."""
        return np.argsort(self.digests, kind="stable")

    @cached_property
    def unique_rows(self) -> Ints:
        """`canonical_order` without duplicates: the first row of each set of identical texts."""
        if self.verbatim:  # Duplicates can differ there, so row order must not choose among them.
            order = self.verbatim.canonical_order
            return order[np.unique(self.digests[order], return_index=True)[1]]
        return np.unique(self.digests, return_index=True)[1]

    def take(self, rows: Ints) -> "TextBatch":
        subset = TextBatch([self.strings[row] for row in rows], self.binary, self.extended_tokens)
        if "words" in vars(self):
            subset.words = self.words.slice_spans(
                self.words.starts[rows], self.words.starts[rows + 1]
            )
        if self.verbatim:
            subset.verbatim = self.verbatim.take(rows)
        return subset


def _remove_quoted_lines(text: str) -> str:
    if len(text) > MAX_MESSAGE_LENGTH:
        return text
    remainder = _QUOTED_LINE_PATTERN.sub("", text)
    word_count = len(remainder.split(maxsplit=_MIN_UNQUOTED_WORD_COUNT))
    return remainder if word_count >= _MIN_UNQUOTED_WORD_COUNT else text
