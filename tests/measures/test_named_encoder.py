"""Named encoders against sentence-transformers' own `encode`. Run with `make test-encoders`."""

import json
import socket

import numpy as np
import pytest

from textnature import InputError
from textnature.feature_extraction.encoder_named import load_named_encoder
from textnature.linalg.vectors import normalize_rows
from textnature.utils.parallel import limit_threads

library = pytest.importorskip("sentence_transformers")
torch = pytest.importorskip("torch")
transformers = pytest.importorskip("transformers")

WORDS = ["cats", "purr", "rain", "fell", "query", ":"]
TEXTS = ["Cats purr", "rain fell", "RAIN fell cats", "purr"]
MULTILINGUAL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"


def save_model(directory, pooling="mean", safe_serialization=True, **options):
    """A random, cased BERT with a Dense module, a limit of 10 tokens and `do_lower_case`."""
    from sentence_transformers.sentence_transformer import modules

    torch.manual_seed(0)
    tokens = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *WORDS]
    config = transformers.BertConfig(
        vocab_size=len(tokens), hidden_size=24, num_hidden_layers=1, intermediate_size=8
    )
    base = directory.with_name("base")
    transformers.BertModel(config).save_pretrained(base)
    vocabulary = {token: index for index, token in enumerate(tokens)}
    transformers.BertTokenizer(vocabulary, do_lower_case=False).save_pretrained(base)
    layers = [modules.Transformer(str(base)), modules.Pooling(24, pooling), modules.Dense(24, 6)]
    model = library.SentenceTransformer(modules=layers, device="cpu", **options)
    model.save(str(directory), create_model_card=False)
    model[2].save(str(directory / "2_Dense"), safe_serialization=safe_serialization)
    settings = {"max_seq_length": 10, "do_lower_case": True}
    (directory / "sentence_bert_config.json").write_text(json.dumps(settings))
    return library.SentenceTransformer(str(directory), device="cpu")


@pytest.mark.parametrize("pooling", ["mean", "cls", "max", "lasttoken"])
@pytest.mark.parametrize(
    ("name", "options", "prompt"),
    [
        ("model", {}, ""),
        ("model", {"prompts": {"x": "rain: "}, "default_prompt_name": "x"}, "rain: "),
        ("model", {"prompts": {"query": "cats: ", "passage": "fell: "}}, "fell: "),
        ("e5-small-v2", {}, "query: "),
    ],
)
def test_embed_matches_library(tmp_path, pooling, name, options, prompt):
    model = save_model(tmp_path / name, pooling, **options)
    expected = model.encode([text.lower() for text in TEXTS], prompt=prompt)
    actual = load_named_encoder(tmp_path / name).embed(TEXTS)
    assert actual == pytest.approx(normalize_rows(expected), abs=1e-6)


def test_long_text_is_weighted_mean_of_chunks_for_any_job_count(tmp_path):
    model = save_model(tmp_path / "model")
    chunks = ["cats " * 5, "rain " * 6, "fell " * 6]
    expected = np.array([[5, 6, 6]]) @ model.encode(chunks, normalize_embeddings=True)
    results = []
    for jobs in (1, 2):
        with limit_threads(jobs):
            results.append(load_named_encoder(tmp_path / "model").embed(["".join(chunks), *TEXTS]))
    assert results[0][:1] == pytest.approx(normalize_rows(expected), abs=1e-6)
    assert np.array_equal(*results)


def test_pickled_weights_are_refused(tmp_path):
    save_model(tmp_path / "model", safe_serialization=False)
    (tmp_path / "model/2_Dense/model.safetensors").unlink()
    with pytest.raises(InputError, match="pickled weights"):
        load_named_encoder(tmp_path / "model")


def test_custom_code_is_refused(tmp_path):
    directory = tmp_path / "model"
    save_model(directory)
    (directory / "custom.py").write_text(f"open({str(tmp_path / 'imported')!r}, 'w').close()")
    layers = json.loads((directory / "modules.json").read_text())
    layers[1]["type"] = "custom.Pooling"
    (directory / "modules.json").write_text(json.dumps(layers))
    with pytest.raises(InputError, match="Cannot load the encoder"):
        load_named_encoder(directory)
    assert not (tmp_path / "imported").exists()


def test_empty_directory_raises_input_error(tmp_path):
    with pytest.raises(InputError, match="Cannot load the encoder"):
        load_named_encoder(tmp_path)


def test_cached_multilingual_encoder_matches_translations_without_network(monkeypatch):
    load_named_encoder(MULTILINGUAL)
    calls = []
    for owner, name in ((socket, "getaddrinfo"), (socket.socket, "connect")):
        monkeypatch.setattr(owner, name, lambda *arguments: calls.append(arguments))
    monkeypatch.setattr("huggingface_hub.HfApi.repo_info", lambda *_, **__: calls.append("hub"))
    encoder = load_named_encoder.__wrapped__(MULTILINGUAL)
    english = encoder.embed(["The cat sleeps.", "Prices rose.", "It is raining."])
    translations = encoder.embed(["Die Katze schläft.", "价格上涨了。", "Идёт дождь."])
    assert (english @ translations.T).argmax(axis=1).tolist() == [0, 1, 2]
    assert calls == []
