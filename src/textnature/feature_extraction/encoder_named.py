"""Any sentence encoder, by hub name or directory, run with sentence-transformers."""

import os
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import pairwise
from pathlib import Path
from threading import Lock
from typing import Any

import numpy as np

from textnature.exceptions import InputError
from textnature.feature_extraction.encoder import TELEMETRY_OFF, sum_chunk_vectors
from textnature.feature_extraction.encoder_files import download_snapshot, find_cached_snapshot
from textnature.linalg.vectors import normalize_rows
from textnature.utils.arrays import Floats
from textnature.utils.extras import format_install_command

# After the model's default prompt, in order of preference.
_PROMPT_NAMES = ("clustering", "Clustering", "document", "passage")
# E5 declares no prompts. Its model card prescribes this one for clustering.
_E5_PROMPT = "query: "
_E5_NAME = re.compile(r"\be5-(small|base|large)\b(?!-instruct)", re.IGNORECASE)
_E5_CARD_SENTENCE = b'should start with "query: "'


@dataclass(frozen=True, eq=False)
class NamedEncoder:
    """`model` is a SentenceTransformer, which applies its own pooling and later modules."""

    model: Any
    prompt: str
    # The tokenizer changes its truncation settings on each call.
    tokenizer_lock: Lock = field(default_factory=Lock)

    def embed(self, strings: Sequence[str]) -> Floats:
        """(strings, dimensions), of unit length: the mean of the chunks, weighted by length."""
        import torch

        with self.tokenizer_lock:
            overhead = len(self.model.tokenizer(self.prompt.rstrip())["input_ids"])
            max_tokens = max(1, self.model.max_seq_length - overhead)
            chunks = [self._split_text(string, max_tokens) for string in strings]
        thread_count = torch.get_num_threads()
        # Threads take whole batches, so rounding ignores their number.
        torch.set_num_threads(1)
        try:
            return sum_chunk_vectors(chunks, lambda chunk: chunk[1] + overhead, self._embed_batch)
        finally:
            torch.set_num_threads(thread_count)

    def _split_text(self, text: str, max_tokens: int) -> list[tuple[str, int]]:
        """Chunks of about equal length that cover `text`, each with its token count."""
        offsets = self.model.tokenizer(
            text, add_special_tokens=False, return_offsets_mapping=True, verbose=False
        )["offset_mapping"]
        count = -(-len(offsets) // max_tokens)
        starts = {offsets[index * len(offsets) // count][0] for index in range(1, count)}
        bounds = sorted({0, *starts, len(text)})
        if len(bounds) <= 2:
            return [(text, len(offsets))]
        # A cut inside a word can add tokens, so each chunk is counted again.
        return [
            chunk
            for start, stop in pairwise(bounds)
            for chunk in self._split_text(text[start:stop], max_tokens)
        ]

    def _embed_batch(self, chunks: Sequence[tuple[str, int]]) -> Floats:
        import torch

        texts, token_counts = zip(*chunks, strict=True)
        with self.tokenizer_lock:
            inputs = self.model.preprocess(list(texts), prompt=self.prompt or None)
        with torch.inference_mode():
            vectors = self.model(inputs)["sentence_embedding"].numpy()
        return normalize_rows(vectors) * np.maximum(token_counts, 1, dtype=np.float32)[:, None]


@lru_cache(maxsize=1)
def load_named_encoder(source: str | Path) -> NamedEncoder:
    """Load a directory, or a hub name, which is downloaded unless it is cached."""
    os.environ.update(TELEMETRY_OFF)
    try:
        import sentence_transformers  # noqa: F401
    except ImportError as error:
        raise InputError(
            f"`encoder` needs an extra; run {format_install_command('encoders')}."
        ) from error
    if isinstance(source, Path):
        return _load_directory(source, str(source))
    if directory := find_cached_snapshot(source):
        with suppress(InputError):  # An interrupted download is completed below.
            return _load_directory(directory, source)
    return _load_directory(download_snapshot(source), source)


def _load_directory(directory: Path, name: str) -> NamedEncoder:
    from sentence_transformers import SentenceTransformer
    from transformers.utils import logging

    # `use_safetensors` covers the transformer only, not modules such as Dense.
    for path in (*directory.glob("pytorch_model.bin"), *directory.glob("*/pytorch_model.bin")):
        if not any(path.parent.glob("*.safetensors")):
            raise InputError(
                f"The encoder {name} has pickled weights ({path.relative_to(directory)}), which "
                "are not loaded; convert them to safetensors."
            )
    logging.disable_progress_bar()
    try:
        model = SentenceTransformer(
            str(directory),
            device="cpu",
            local_files_only=True,
            trust_remote_code=False,
            model_kwargs={"use_safetensors": True, "dtype": "float32"},
        )
        encoder = NamedEncoder(model.eval(), _select_prompt(model, directory))
        encoder.embed(["text"])
    except Exception as error:  # Each module type and file format has errors of its own.
        cause = str(error).strip().partition("\n")[0].partition(". ")[0].rstrip(".")
        raise InputError(
            f"Cannot load the encoder {name} ({cause}); it must be a transformer text model with "
            "safetensors weights and no custom code, or else pass its embeddings as `vectors`."
        ) from error
    return encoder


def _select_prompt(model: Any, directory: Path) -> str:
    for name in (model.default_prompt_name, *_PROMPT_NAMES):
        if model.prompts.get(name):
            return str(model.prompts[name])
    # A cached snapshot is in models--OWNER--NAME/snapshots/REVISION.
    name = directory.parents[1].name if directory.parent.name == "snapshots" else directory.name
    card_path = directory / "README.md"
    has_e5_card = card_path.is_file() and _E5_CARD_SENTENCE in card_path.read_bytes()
    return _E5_PROMPT if has_e5_card or _E5_NAME.search(name) else ""
