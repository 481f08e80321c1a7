import errno
import os
import subprocess
import sys
import warnings
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from textnature.api.cluster import cluster
from textnature.exceptions import InputError
from textnature.feature_extraction import encoder, encoder_files, encoder_source
from textnature.feature_extraction.encoder import CHUNK_TOKENS, Encoder, split_tokens
from textnature.measures.registry import parse_measure
from textnature.model.model import Model
from textnature.text.batch import TextBatch
from textnature.utils.parallel import limit_threads


class FakeLetterModel:
    """Fake tokenizer and model: each letter is a token with a one-hot embedding."""

    def encode(self, text, add_special_tokens):
        return type("Encoding", (), {"ids": [ord(letter) - 97 for letter in text if letter > "`"]})

    def token_to_id(self, token):
        return 26

    def run(self, outputs, inputs):
        assert inputs["input_ids"].shape[1] <= 256
        return [np.eye(27, 26, dtype=np.float32)[inputs["input_ids"]]]


FAKE_ENCODER = Encoder(FakeLetterModel(), FakeLetterModel())


@pytest.fixture(scope="module")
def model():
    try:
        return encoder.load_encoder()
    except InputError as error:
        pytest.skip(f"The embedding model is not available: {error}")


@given(st.integers(0, 20_000))
def test_split_tokens_respects_limits_and_spans_text(length):
    tokens = list(range(length))
    assert [token for chunk in split_tokens(tokens) for token in chunk] == tokens
    assert max(map(len, split_tokens(tokens))) <= CHUNK_TOKENS
    chunks = split_tokens(tokens, 4)
    assert 1 <= len(chunks) <= 4 and max(map(len, chunks)) <= CHUNK_TOKENS
    if length <= CHUNK_TOKENS * 4:
        assert [token for chunk in chunks for token in chunk] == list(range(length))
    else:
        assert chunks[0][0] < length / 4 and chunks[-1][-1] > 3 * length / 4


def test_embed_returns_normalized_token_mean():
    texts = ["ab", "a" * 300 + "c" * 4000, "", "cd", "bbb"] * 3
    counts = np.array([[text.count(letter) for letter in "abcd"] for text in texts])
    expected = counts / np.maximum(np.linalg.norm(counts, axis=1, keepdims=True), 1)
    assert FAKE_ENCODER.embed(texts)[:, :4] == pytest.approx(expected)


def test_embedding_clusters_texts_without_shared_words(monkeypatch):
    monkeypatch.setattr(encoder_source, "load_encoder", lambda: FAKE_ENCODER)
    cluster_labels = cluster(
        ["abba", "baab", "xyzzy", "zyx"], measure="embedding", clusters=2
    ).assignments
    assert cluster_labels[0] == cluster_labels[1] != cluster_labels[2] == cluster_labels[3]


def test_model_stored_without_chunk_limit_reads_four_chunks(monkeypatch, tmp_path):
    monkeypatch.setattr(encoder_source, "load_encoder", lambda: FAKE_ENCODER)
    model = cluster(["abba", "baab", "xyzzy", "zyx"], measure="embedding", clusters=2).model
    fields = {name: getattr(model.vectorizer, name) for name in ("mean_embedding", "keywords")}
    # Four of eight chunks are those with odd indices.
    text = ("a" * CHUNK_TOKENS + "x" * CHUNK_TOKENS) * 4
    for vectorizer, expected in ((fields, "x"), (model.vectorizer, "ax")):
        replace(model, vectorizer=vectorizer).save(tmp_path / "model")
        transform = Model.load(tmp_path / "model").vectorizer.transform
        actual, reference = transform(TextBatch([text, expected])).stack_views(np.arange(2))
        assert actual == pytest.approx(reference, abs=1e-6)


def test_missing_dependency_error_gives_install_command(monkeypatch):
    monkeypatch.setitem(sys.modules, "onnxruntime", None)
    with pytest.raises(InputError, match=r'pip install .*"onnxruntime>='):
        encoder.load_encoder.__wrapped__()


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    ("error", "expected"),
    [
        (FileNotFoundError(), "Cannot download"),
        (OSError(errno.ENOSPC, os.strerror(errno.ENOSPC)), "No space left.*HF_HUB_CACHE"),
        (RuntimeError("I/O error: No space left on device (os error 28)"), "No space left"),
    ],
)
def test_download_failure_raises_input_error_without_warning(monkeypatch, error, expected):
    def fail_download(*_, **__):
        warnings.warn("Not enough free disk space to download the file.", stacklevel=1)
        raise error

    hub = pytest.importorskip("huggingface_hub")
    monkeypatch.setattr(hub, "try_to_load_from_cache", lambda *_, **__: None)
    monkeypatch.setattr(hub, "hf_hub_download", fail_download)
    monkeypatch.setattr(hub.constants, "HF_HUB_DISABLE_TELEMETRY", False)
    with pytest.raises(InputError, match=expected):
        encoder.load_encoder.__wrapped__()
    assert hub.constants.HF_HUB_DISABLE_TELEMETRY


@pytest.mark.parametrize("name", ["tokenizer.json", "onnx/model.onnx"])
def test_corrupt_model_file_error_names_blob_path(monkeypatch, tmp_path, name):
    hub = pytest.importorskip("huggingface_hub")
    blob_path, link_path = tmp_path.resolve() / "blob", tmp_path / "link"
    blob_path.write_text('{"version": ')
    link_path.symlink_to(blob_path)
    monkeypatch.setattr(hub, "try_to_load_from_cache", lambda *_, **__: str(link_path))
    with pytest.raises(InputError) as exc_info:
        encoder_files.fetch_model_file(name)
    assert f"{name} is truncated or damaged; delete {blob_path} " in str(exc_info.value)


def test_load_encoder_writes_no_device_id(model, tmp_path):
    from huggingface_hub.constants import HF_HUB_CACHE

    # ONNX Runtime also turns its telemetry off for variables such as CI.
    environment = {"HOME": str(tmp_path), "HF_HUB_CACHE": HF_HUB_CACHE}
    environment["PYTHONPATH"] = str(Path(encoder.__file__).parents[2])
    script = f"from {encoder.__name__} import load_encoder; load_encoder().embed(['a'])"
    subprocess.run([sys.executable, "-c", script], env=environment, check=True)
    assert list(tmp_path.rglob("*")) == []


def test_real_model_matches_synonyms_and_ignores_input_order(model):
    texts = [
        "A doctor cured her.",
        "Physicians heal patients.",
        "Stocks fell.",
        "Shares dropped.",
    ]
    with limit_threads(1):
        matrix = (
            parse_measure("embedding").fit_distance(TextBatch(texts)).compute_matrix(np.arange(4))
        )
    with limit_threads(2):
        reversed_matrix = (
            parse_measure("embedding")
            .fit_distance(TextBatch(texts[::-1]))
            .compute_matrix(np.arange(4)[::-1])
        )
    assert matrix.argsort(axis=1)[:, 1].tolist() == [1, 0, 3, 2]
    assert (matrix == reversed_matrix).all()


def test_real_model_embeds_text_beyond_token_limit(model):
    weather, music = "It rained all day. " * 50, "She plays the guitar. " * 50
    concatenated, first, second = model.embed([weather + music, weather, music])
    assert min(concatenated @ first, concatenated @ second) > first @ second + 0.1
