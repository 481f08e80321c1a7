"""The source of a run's embeddings: the default encoder, a named one, or the user's vectors."""

import os
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Self, TypeAlias

import numpy as np

from textnature.exceptions import InputError
from textnature.feature_extraction.encoder import load_encoder
from textnature.feature_extraction.encoder_named import load_named_encoder
from textnature.linalg.vectors import normalize_rows
from textnature.utils.arrays import Floats

EncoderName: TypeAlias = str | os.PathLike[str]

_HUB_NAME = re.compile(r"(\w[\w.-]*/)?\w[\w.-]*", re.ASCII)
# Model files store the embedding of this text, so it must never change.
_FINGERPRINT_TEXT = "The Quick brown fox paid 42 euros for a café's Wi-Fi."
# Above float32 rounding, which differs between processors.
_FINGERPRINT_TOLERANCE = 1e-4


@dataclass(frozen=True, eq=False)
class EmbeddingSource:
    # A hub name or an absolute directory; None for the default encoder and for vectors.
    encoder: str | Path | None = None
    is_precomputed: bool = False
    # Of the default encoder: the most chunks that are read of one text.
    max_chunk_count: int | None = None
    # Shared by the fits of one run, so that each training text is embedded once.
    vector_by_text: dict[str, Floats] = field(default_factory=dict, repr=False)

    @classmethod
    def from_encoder(cls, encoder: EncoderName) -> Self:
        """An existing directory takes precedence over a hub name."""
        if isinstance(encoder, str | os.PathLike) and encoder:
            directory = Path(os.path.expanduser(encoder))  # noqa: PTH111 (Path's can raise)
            if directory.is_dir():
                return cls(directory.resolve())
            if isinstance(encoder, str) and _HUB_NAME.fullmatch(encoder) and not directory.exists():
                return cls(encoder)
        raise InputError(
            f"`encoder` must be a model's directory or a hub name such as intfloat/e5-small-v2, "
            f"got '{encoder}'."
        )

    @classmethod
    def from_vectors(cls, strings: Sequence[str], vectors: Floats) -> Self:
        """Identical texts are clustered as one, so they get the mean of their `vectors`."""
        rows_by_text: dict[str, list[int]] = {}
        for row, string in enumerate(strings):
            rows_by_text.setdefault(string, []).append(row)
        # Sorted, so that rounding does not depend on the row order.
        sums = np.array([np.sort(vectors[rows], 0).sum(axis=0) for rows in rows_by_text.values()])
        vector_by_text = dict(zip(rows_by_text, normalize_rows(sums), strict=True))
        return cls(is_precomputed=True, vector_by_text=vector_by_text)

    def embed(self, strings: Sequence[str], store: bool = False) -> Floats:
        """(strings, dimensions), of unit length. `store` keeps new embeddings for later calls."""
        vector_by_text = self.vector_by_text if store else dict(self.vector_by_text)
        if missing := [text for text in dict.fromkeys(strings) if text not in vector_by_text]:
            vector_by_text.update(zip(missing, self._run_encoder(missing), strict=True))
        return np.array([vector_by_text[text] for text in strings])

    def compute_fingerprint(self) -> Floats | None:
        """Identifies a named encoder's weights, pooling and prompt, wherever its files are."""
        return None if self.encoder is None else self._run_encoder([_FINGERPRINT_TEXT])[0]

    def has_fingerprint(self, expected: Floats) -> bool:
        actual = self.compute_fingerprint()
        if actual is None or actual.shape != expected.shape:
            return False
        return np.allclose(actual, expected, rtol=0, atol=_FINGERPRINT_TOLERANCE)

    def _run_encoder(self, strings: Sequence[str]) -> Floats:
        assert not self.is_precomputed
        if self.encoder is None:
            return load_encoder().embed(strings, self.max_chunk_count)
        return load_named_encoder(self.encoder).embed(strings)
