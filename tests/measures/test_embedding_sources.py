"""`encoder` and `vectors` through the commands, with a fake encoder."""

import json
import pickle
import sys
from collections import Counter
from pathlib import Path

import numpy as np
import pytest

from textnature import Corpus, InputError, Model, TextClassifier, TextClusterer, analyze, cluster
from textnature.cli.app import run
from textnature.feature_extraction import encoder_named, encoder_source
from textnature.feature_extraction.encoder_vectors import read_vectors
from textnature.linalg.vectors import normalize_rows

TEXTS = [f"{topic} {word}" for topic in ("cats purr", "rain fell") for word in "abcdef"]
# The vectors alternate, so they contradict the keywords.
VECTORS = np.eye(2, 5)[np.arange(12) % 2] + np.random.default_rng(0).normal(0, 0.02, (12, 5))


@pytest.fixture
def embedded_counts(monkeypatch):
    """Installs an encoder that counts letters; one named "other" reverses the dimensions."""
    counts = Counter()

    class LetterEncoder:
        def __init__(self, source):
            self.letters = "lrpa" if Path(source).name == "other" else "aprl"

        def embed(self, strings):
            counts.update(strings)
            rows = [[text.count(letter) for letter in self.letters] for text in strings]
            return normalize_rows(np.array(rows, np.float32))

    monkeypatch.setattr(encoder_source, "load_named_encoder", LetterEncoder)
    return counts


@pytest.fixture
def run_command(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    for name, texts in (("known.jsonl", TEXTS), ("new.jsonl", ["cats purr on", "rain fell on"])):
        Path(name).write_text("\n".join(json.dumps({"text": text}) for text in texts))

    def run_command(command, expected_status=0):
        status = run([*command.split(), "--json"])
        output = capsys.readouterr()
        assert status == expected_status, output.err
        return output.err if status else json.loads(output.out)["documents"]

    return run_command


def test_analyze_embeds_each_unique_text_once(embedded_counts):
    labels = ["cats"] * 5 + [None] + ["rain"] * 5 + [None] * 2
    analysis = analyze(Corpus.from_texts([*TEXTS, TEXTS[0]], labels=labels), encoder="owner/name")
    assert analysis.attribution.measure == analysis.clustering.model.measure == "embedding"
    del embedded_counts[encoder_source._FINGERPRINT_TEXT]
    assert embedded_counts == Counter(TEXTS)


def test_model_stores_hub_name_and_refuses_another_encoder(embedded_counts, run_command):
    known = run_command("cluster known.jsonl --encoder owner/name --clusters 2 -o out")
    new = run_command("assign new.jsonl --to out")
    assert [int(row["nearest_label"]) for row in new] == [known[0]["cluster"], known[6]["cluster"]]
    assert "(owner/name)" in run_command("assign new.jsonl --to out --encoder owner/other", 2)
    assert "omit --vectors" in run_command("assign new.jsonl --to out --vectors new.npy", 2)


def test_model_identifies_directory_by_fingerprint(embedded_counts, run_command):
    for name in ("private-name", "copy", "other"):
        Path(name).mkdir()
    run_command("cluster known.jsonl --encoder private-name --clusters 2 -o out")
    assert b"private-name" not in Path("out/model.textnature").read_bytes()
    assert "name it with --encoder" in run_command("assign new.jsonl --to out", 2)
    assert "other embeddings" in run_command("assign new.jsonl --to out --encoder other", 2)
    assert len(run_command("assign new.jsonl --to out --encoder copy")) == 2


def test_pickled_estimators_keep_their_encoder_directory(embedded_counts, tmp_path):
    labels = [0] * 6 + [1] * 6
    for estimator in (TextClusterer(2, encoder=tmp_path), TextClassifier(encoder=tmp_path)):
        loaded = pickle.loads(pickle.dumps(estimator.fit(TEXTS, labels)))
        embedded_counts.clear()
        assert sorted(loaded.predict(["cats purr on", "rain fell on"])) == [0, 1]
        assert embedded_counts["cats purr on"] == 1


def test_vectors_decide_clusters_and_assignments(run_command):
    np.save("known.npy", VECTORS.astype(np.float16))
    np.save("new.npy", np.eye(2, 5)[::-1])
    np.save("narrow.npy", np.eye(2))
    known = run_command("analyze known.jsonl --vectors known.npy --clusters 2 -o out")
    numbers = [row["cluster"] for row in known]
    assert numbers == numbers[:2] * 6 and numbers[0] != numbers[1]
    assert "give --vectors" in run_command("assign new.jsonl --to out", 2)
    assert "2 dimensions" in run_command("assign new.jsonl --to out --vectors narrow.npy", 2)
    assert "no vectors" in run_command(
        "assign new.jsonl --to known.jsonl --vectors new.npy", expected_status=2
    )
    # A table that was only saved again keeps its model.
    table_path = Path("out/clusters.csv")
    table_path.write_bytes(table_path.read_bytes() + b"\r\n")
    new = run_command("assign new.jsonl --to out --vectors new.npy")
    assert [int(row["nearest_label"]) for row in new] == numbers[1::-1]
    assert Model.load("out").predict(["", "x"], vectors=np.eye(2, 5)) == [None, numbers[1]]
    command = "cluster known.jsonl --vectors known.npy --samples 2"
    assert "--samples splits" in run_command(command, 2)


def test_analyze_predicts_labels_from_vectors():
    corpus = Corpus.from_texts(["", *TEXTS], labels=[None, *"xy" * 5, None, None])
    analysis = analyze(corpus, vectors=np.vstack([np.full(5, np.nan), VECTORS]))
    assert [entry.nearest for entry in analysis.attribution.predictions] == ["x", "y"]


@pytest.mark.parametrize("scale", [1e-200, 1, 1e200])
def test_read_vectors_accepts_rows_with_or_without_skipped_texts(scale):
    corpus = Corpus.from_texts(["a", "", "b"])
    for rows in ([[3, 4], [np.nan, 0], [0, 2]], [[3, 4], [0, 2]]):
        actual = read_vectors(np.array(rows) * scale, corpus)
        assert actual == pytest.approx(np.array([[0.6, 0.8], [0, 1]]))


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({"vectors": np.ones((3, 2))}, "3 rows for 2 texts"),
        ({"vectors": np.ones(2)}, r"shape \(2,\)"),
        ({"vectors": np.ones((2, 2), complex)}, "complex128"),
        ({"vectors": [[1, 2], [3]]}, "one length"),
        ({"vectors": [[1, 2], [np.nan, 1]]}, "document '1' has NaN"),
        ({"vectors": [[0, 0], [1, 1]]}, "document '0' has NaN, infinity or only zeros"),
        ({"vectors": "missing.npy"}, "Cannot read"),
        ({"vectors": np.eye(2), "encoder": "name"}, "omit `encoder` or `vectors`"),
        ({"encoder": "name", "measure": "tfidf"}, "omit `measure`"),
        ({"encoder": "./missing/directory"}, "must be a model's directory"),
        ({"encoder": ""}, "must be a model's directory"),
    ],
)
def test_invalid_option_raises_input_error(options, expected):
    with pytest.raises(InputError, match=expected):
        cluster(["cats purr", "rain fell"], **options)


def test_invalid_vectors_file_raises_input_error(tmp_path):
    np.save(tmp_path / "pickled.npy", np.eye(2, dtype=object))
    np.savez(tmp_path / "archive.npz", np.eye(2))
    np.save(tmp_path / "truncated.npy", np.eye(2))
    (tmp_path / "truncated.npy").write_bytes((tmp_path / "truncated.npy").read_bytes()[:-1])
    (tmp_path / "empty.npy").touch()
    for path in tmp_path.glob("*.np?"):
        with pytest.raises(InputError, match=r"not a complete \.npy file"):
            read_vectors(path, Corpus.from_texts(["a", "b"]))


def test_missing_extra_error_gives_install_command(monkeypatch):
    monkeypatch.setitem(sys.modules, "sentence_transformers", None)
    with pytest.raises(InputError, match="`encoder` needs an extra; run pip install"):
        encoder_named.load_named_encoder.__wrapped__("owner/name")
