"""Exact and approximate nearest neighbors, against the sorted matrix."""

import json

import numpy as np
import pytest

from tests.invented import make_keyword_clusters
from textnature import CompressionDistance, Corpus, InputError, distances
from textnature.cli.app import run
from textnature.compression.ngrams import inverted_index, signatures
from textnature.compression.ppm.occurrences import TextBuffer
from textnature.measures import compression_distance, neighbor_search, tiles
from textnature.utils import tasks

TEXTS = make_keyword_clusters(30, 10, lambda rng: rng.integers(10, 60))[0]
# The ids sort in another order than the rows, so the first copy is not the first row.
COPIES = Corpus.from_texts(
    [*TEXTS[:20], *[TEXTS[3]] * 9, *[TEXTS[4]] * 2], [f"{7 * row % 31:02}" for row in range(31)]
)


def sort_matrix(corpus, measure, neighbor_count, **options):
    values = distances(corpus, measure, **options).values.copy()
    np.fill_diagonal(values, np.inf)
    id_order = np.argsort(corpus.ids)
    indices = id_order[np.argsort(values[:, id_order], kind="stable")[:, :neighbor_count]]
    return indices, np.take_along_axis(values, indices, axis=1)


def list_ngrams(text, length):
    padded = bytes(length - 1) + text + b"\0"
    return {padded[start : start + length] for start in range(len(text) + 1)}


@pytest.mark.parametrize("side", [1, 8, 100])
@pytest.mark.parametrize(
    ("measure", "corrected"), [("ppm:3", False), ("ppm:3", True), ("delta", False)]
)
def test_exact_search_matches_sorting_with_copies(monkeypatch, measure, corrected, side):
    monkeypatch.setenv("TEXTNATURE_CACHE", "off")
    monkeypatch.setattr(compression_distance, "MAX_REFERENCE_COUNT", 10)
    monkeypatch.setattr(neighbor_search, "_MIN_SIDE_PER_NEIGHBOR", 0)
    corpus = COPIES if side > 1 else Corpus.from_texts(TEXTS[:4])
    indices, values = sort_matrix(corpus, measure, 2, length_correction=corrected)
    monkeypatch.setattr(tiles, "_SIDE", side)
    nearest = distances(corpus, measure, neighbours=2, length_correction=corrected)
    assert np.array_equal(nearest.indices, indices)
    assert np.array_equal(nearest.distances, values)


def test_identical_texts_are_compared_once_for_each_neighbor(monkeypatch):
    row_counts = []
    compress = compression_distance.compress_block
    monkeypatch.setattr(
        compression_distance,
        "compress_block",
        lambda *arguments: row_counts.append(len(arguments[2])) or compress(*arguments),
    )
    ids = [f"{row:04}" for row in range(3000)]
    nearest = distances(Corpus.from_texts(["same text"] * 3000, ids), neighbours=3)
    assert row_counts == [4]
    assert nearest.indices[[0, 2, 2999]].tolist() == [[1, 2, 3], [0, 1, 3], [0, 1, 2]]


def test_tasks_return_lists_and_resume_only_for_the_same_request(monkeypatch):
    results = []
    compute = tiles._compress_and_reduce
    monkeypatch.setattr(
        tiles,
        "_compress_and_reduce",
        lambda *arguments: results.append(compute(*arguments)) or results[-1],
    )
    monkeypatch.setattr(tiles, "_SIDE", 10)
    monkeypatch.setattr(tiles, "_REMOTE_SIDE", 10)
    monkeypatch.setattr(tiles, "run_tasks", lambda *arguments: tasks.run_tasks(*arguments[:3]))
    corpus = Corpus.from_texts(TEXTS[:20])
    for _ in range(2):
        distances(corpus, neighbours=2, scheduler="unused")
    assert [nearest.distances.shape for _, nearest in results] == [(10, 2), (20, 2), (10, 2)]
    distances(corpus, neighbours=1)
    distances(Corpus.from_texts(corpus.texts, corpus.ids[::-1]), neighbours=1)
    assert len(results) == 9


@pytest.mark.parametrize(
    ("measure", "corrected", "text_count"),
    [("ppm:6", False, 300), ("ppm:6", True, 300), ("deflate", False, 100)],
)
def test_approximate_search_has_exact_distances_and_high_recall(
    monkeypatch, measure, corrected, text_count
):
    monkeypatch.setattr(neighbor_search, "_MIN_TEXTS_PER_CANDIDATE", 2)
    texts = [*TEXTS[:text_count], TEXTS[0], "\N{SNOWMAN}"]
    matrix = distances(texts, measure, length_correction=corrected).values
    monkeypatch.setattr(neighbor_search, "Tiling", None)
    nearest = distances(texts, measure, length_correction=corrected, neighbours=3, approximate=True)
    assert np.array_equal(nearest.distances, np.take_along_axis(matrix, nearest.indices, axis=1))
    assert all(len({row, *indices}) == 4 for row, indices in enumerate(nearest.indices))
    assert (nearest.distances <= np.sort(matrix)[:, 3:4]).mean() > 0.9


def test_approximate_search_ignores_input_order_and_threads():
    ids = [f"{row:03}" for row in range(len(TEXTS))]
    options = {"neighbours": 2, "approximate": True}
    forward = distances(Corpus.from_texts(TEXTS, ids), jobs=1, **options)
    backward = distances(Corpus.from_texts(TEXTS[::-1], ids[::-1]), jobs=3, **options)
    assert np.array_equal(forward.indices, len(TEXTS) - 1 - backward.indices[::-1])


def test_signatures_estimate_ngram_counts():
    texts = [" ".join(TEXTS[:count]).encode() for count in (1, 2, 30)]
    sets = [
        set().union(*(list_ngrams(text, length) for length in signatures._NGRAM_LENGTHS))
        for text in texts
    ]
    first, second = np.array([0, 2, 1]), np.array([1, 0, 2])
    lengths = signatures.Signatures.from_buffer(TextBuffer.from_texts(texts)).estimate_lengths(
        first, second
    )
    shared = lengths.gains + signatures._DILUTION * (lengths.row_sizes + lengths.column_sizes)
    assert lengths.row_sizes == pytest.approx([len(sets[text]) for text in first], rel=0.03)
    expected = [len(sets[a] & sets[b]) for a, b in zip(first, second, strict=True)]
    assert shared == pytest.approx(expected, rel=0.05)


def test_matches_are_the_texts_that_share_most_ngrams():
    texts = [text.encode() for text in TEXTS[:40]]
    sets = [list_ngrams(text, inverted_index._NGRAM_LENGTH) for text in texts]
    shared = np.array([[len(first & second) for second in sets] for first in sets])
    index = inverted_index.build_ngram_index(TextBuffer.from_texts(texts))
    # Equal sizes leave the counts alone to rank.
    matches = inverted_index.find_matches(index, np.full(40, 1000.0), np.arange(40), 8)
    for row, row_matches in enumerate(matches):
        others = sorted(set(row_matches) - {row}, key=shared[row].__getitem__)
        expected = np.sort(np.delete(shared[row], row))[-7:]
        assert shared[row, others].tolist() == expected[expected > 0].tolist()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({}, "needs `neighbours`"),
        ({"neighbours": 2, "measure": "tfidf"}, "needs a compressor, which tfidf is not"),
        ({"neighbours": 2, "scheduler": "unused"}, "runs on this machine"),
    ],
)
def test_unsupported_approximate_search_raises(options, message):
    with pytest.raises(InputError, match=message):
        distances(TEXTS, approximate=True, **options)


def test_command_marks_an_approximate_result(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "t.csv").write_text("\n".join(["text", *TEXTS]))
    arguments = ["distance", "t.csv", "-o", "n.csv", "--approximate", "--json"]
    assert run(arguments) == 2
    assert "--approximate needs --neighbours" in capsys.readouterr().err
    assert run([*arguments, "--neighbours", "2"]) == 0
    assert json.loads(capsys.readouterr().out)["approximate"] is True
    assert len((tmp_path / "n.csv").read_text("utf-8-sig").splitlines()) == 1 + 2 * len(TEXTS)


def test_estimator_refuses_too_many_distances_before_compressing(monkeypatch):
    monkeypatch.setattr("textnature.estimators.distance.MAX_CELL_COUNT", 9)
    model = CompressionDistance()
    assert model.fit_transform(TEXTS[:3]).shape == (3, 3)
    monkeypatch.setattr("textnature.compression.ppm.lengths.compute_code_lengths", None)
    with pytest.raises(InputError, match=r"4 texts to compare with 3, .* at most 9 distances"):
        model.transform(TEXTS[:4])
    with pytest.raises(InputError, match="4 texts to compare with 4"):
        model.fit_transform(TEXTS[:4])
