"""The default sentence encoder: a small model of English, run with ONNX Runtime."""

import json
import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

from textnature.exceptions import InputError
from textnature.feature_extraction.encoder_files import fetch_model_file
from textnature.linalg.vectors import normalize_rows
from textnature.utils.arrays import Floats
from textnature.utils.extras import format_install_command
from textnature.utils.parallel import map_parallel, split_into_batches

# Read at import, when ONNX Runtime would store a device id and start its uploader.
TELEMETRY_OFF = {
    "ORT_DISABLE_TELEMETRY": "1",
    "HF_HUB_DISABLE_TELEMETRY": "1",
    "HF_XET_TELEMETRY_ENABLED": "0",
}
# The model is made for 256 tokens, two of which mark the start and the end.
CHUNK_TOKENS = 254
_BATCH_TOKENS = 1024

Chunk = TypeVar("Chunk")


@dataclass(frozen=True, eq=False)
class Encoder:
    tokenizer: Any
    session: Any

    def embed(self, strings: Sequence[str], max_chunk_count: int | None = None) -> Floats:
        """(strings, dimensions), of unit length: the mean over the tokens of each text's chunks."""
        chunks = [
            split_tokens(self.tokenizer.encode(text, add_special_tokens=False).ids, max_chunk_count)
            for text in strings
        ]
        return sum_chunk_vectors(chunks, lambda chunk: len(chunk) + 2, self._sum_token_vectors)

    def _sum_token_vectors(self, chunks: Sequence[list[int]]) -> Floats:
        """(chunks, dimensions), for chunks of one length."""
        start, end = map(self.tokenizer.token_to_id, ("[CLS]", "[SEP]"))
        ids = np.array([[start, *chunk, end] for chunk in chunks], np.int64)
        inputs = {
            "input_ids": ids,
            "attention_mask": np.ones_like(ids),
            "token_type_ids": np.zeros_like(ids),
        }
        sums: Floats = self.session.run(["last_hidden_state"], inputs)[0].sum(axis=1)
        return sums


def split_tokens(tokens: list[int], max_chunk_count: int | None = None) -> list[list[int]]:
    """Chunks that fit the model: all of them, or `max_chunk_count` evenly spaced ones."""
    count = max(1, -(-len(tokens) // CHUNK_TOKENS))
    selected_count = min(count, max_chunk_count or count)
    chunk_indices = (
        (2 * step + 1) * count // (2 * selected_count) for step in range(selected_count)
    )
    return [
        tokens[i * len(tokens) // count : (i + 1) * len(tokens) // count] for i in chunk_indices
    ]


def sum_chunk_vectors(
    chunks_by_text: Sequence[Sequence[Chunk]],
    count_tokens: Callable[[Chunk], int],
    embed_batch: Callable[[list[Chunk]], Floats],
) -> Floats:
    """(texts, dimensions): the sum of the vectors of each text's chunks, scaled to unit length.

    A batch has chunks of one length, so that no work is spent on padding.
    """
    chunks = [chunk for text_chunks in chunks_by_text for chunk in text_chunks]
    text_indices = np.repeat(np.arange(len(chunks_by_text)), list(map(len, chunks_by_text)))
    by_length: dict[int, list[int]] = {}
    for index, chunk in enumerate(chunks):
        by_length.setdefault(max(1, count_tokens(chunk)), []).append(index)
    batches = [
        batch
        for length, indices in by_length.items()
        for batch in split_into_batches(indices, max(1, _BATCH_TOKENS // length))
    ]
    sums = map_parallel(
        lambda batch: embed_batch([chunks[index] for index in batch]), batches, "Embedding texts"
    )
    vectors = np.zeros((len(chunks_by_text), sums[0].shape[1]), np.float32)
    np.add.at(vectors, text_indices[np.concatenate(batches)], np.vstack(sums))
    return normalize_rows(vectors)


@cache
def load_encoder() -> Encoder:
    """Download the model if it is not in Hugging Face's cache; otherwise use no network."""
    os.environ.update(TELEMETRY_OFF)
    try:
        import onnxruntime
        from tokenizers import Tokenizer

        tokenizer_path = fetch_model_file("tokenizer.json")
        model_path = fetch_model_file("onnx/model.onnx")
    except ImportError as error:
        raise InputError(
            f"The embedding measure is an extra; run {format_install_command('embedding')}."
        ) from error
    settings = json.loads(Path(tokenizer_path).read_bytes())
    # The file asks for exactly 128 tokens.
    tokenizer = Tokenizer.from_str(json.dumps(settings | {"truncation": None, "padding": None}))
    # For Windows' ETW backend, and for a caller that imported ONNX Runtime first.
    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    # Threads take whole batches, so rounding ignores their number.
    options.intra_op_num_threads = 1
    return Encoder(
        # Version 1 of tokenizers added this step; the `encoders` extra requires an earlier one.
        tokenizer.compile() if hasattr(tokenizer, "compile") else tokenizer,
        onnxruntime.InferenceSession(model_path, options, ["CPUExecutionProvider"]),
    )
