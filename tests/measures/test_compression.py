import bz2
import zlib

import numpy as np
import pyppmd
import pytest

from tests.compression.sequential_ppm import compute_code_length
from tests.invented import make_keyword_clusters
from textnature import Corpus, InputError, distances
from textnature.compression import libraries
from textnature.measures import compression_distance as correction
from textnature.measures.registry import parse_measure
from textnature.text.batch import TextBatch

TEXTS = ["the cat sat on the mat. " * 3, "the cat ate the rat", "ça, c’est autre chose", "x"]
SIZE_FUNCTIONS = {
    "bzip2": lambda data: len(bz2.compress(data)),
    "deflate": lambda data: len(zlib.compress(data, 9)) - 6,
    "ppmd:3": lambda data: len(pyppmd.compress(data, max_order=3)),
    "lzma": libraries.LZMA.size,
}


def make_variable_length_texts():
    return make_keyword_clusters(
        draw_word_count=lambda rng: int(10 ** rng.uniform(1.7, 3.5)), weight=1
    )


@pytest.mark.parametrize("measure", SIZE_FUNCTIONS)
def test_library_compressors_match_symmetric_ncd(measure):
    get_size = SIZE_FUNCTIONS[measure]

    def compute_ncd(x, y):
        return max(get_size(x + y) - get_size(x), get_size(y + x) - get_size(y)) / max(
            get_size(x), get_size(y)
        )

    expected = [
        [0 if x is y else compute_ncd(x.encode(), y.encode()) for y in TEXTS] for x in TEXTS
    ]
    assert distances(TEXTS, measure).values == pytest.approx(np.array(expected))


def test_ppm_ncd_matches_sequential_coder():
    x, y = (text.encode() for text in TEXTS[:2])
    code_lengths = sorted(compute_code_length([text], 4) for text in (x, y))
    expected = (compute_code_length([x, y], 4) - code_lengths[0]) / code_lengths[1]
    assert distances(TEXTS, "ppm:4").values[0, 1] == pytest.approx(expected)


def test_ppmd_multiprocess_matches_single_process(monkeypatch):
    expected = distances(TEXTS, "ppmd").values
    monkeypatch.setattr(libraries, "_MIN_MULTIPROCESS_BYTES", 0)
    assert np.array_equal(distances(TEXTS, "ppmd", jobs=2).values, expected)


@pytest.mark.parametrize("order", [2, 6, 16])
def test_ppmd_memory_limit_does_not_change_size_of_noise(order):
    noise = np.random.default_rng(0).integers(0, 16, 100_000, np.uint8).tobytes() * 2
    reference = pyppmd.compress(noise, max_order=order, mem_size=1 << 29)
    assert libraries.create_ppmd_compressor(order).size(noise) == len(reference)


@pytest.mark.parametrize("measure", ["ppm:3", "deflate"])
@pytest.mark.parametrize("corrected", [False, True])
def test_compute_block_matches_submatrix(measure, corrected):
    texts, _ = make_keyword_clusters(cluster_size=4)
    pairwise_distance = parse_measure(measure).fit_distance(
        TextBatch([*texts, texts[0]]), corrected
    )
    rows, columns = np.array([12, 3, 0, 5]), np.array([5, 0, 1])
    full_matrix = pairwise_distance.compute_matrix(np.arange(13))
    assert pairwise_distance.compute_block(rows, columns) == pytest.approx(
        full_matrix[np.ix_(rows, columns)]
    )


def test_pairs_exceeding_window_raise_or_are_flagged():
    corpus = Corpus.from_texts(["a b " * 5000, "c d " * 5000, "e"], ids=["one", "two", "three"])
    with pytest.raises(InputError, match=r'one and two come to .* `measure="ppm"`'):
        distances(corpus, "deflate")
    assert distances(corpus, "deflate", past_window=True).past_window
    assert not distances(corpus, "bzip2", past_window=True).past_window


@pytest.mark.parametrize("name", ["zip", "ppm:0", "ppm:17", "ppm:x", "ppm:", "ppmd:1", "lzma:2"])
def test_parse_measure_rejects_unknown_names(name):
    with pytest.raises(InputError, match=name):
        parse_measure(name)


def test_length_correction_improves_neighbor_accuracy():
    texts, labels = make_variable_length_texts()

    def compute_neighbor_accuracy(length_correction):
        values = distances(texts, length_correction=length_correction).values
        return np.mean(np.take(labels, values.argsort(axis=1)[:, 1:6]) == np.c_[labels])

    assert compute_neighbor_accuracy(True) > 0.95 > 0.8 > compute_neighbor_accuracy(False)


def test_length_correction_zeroes_duplicates_and_ignores_input_order():
    texts, _ = make_variable_length_texts()
    texts.append(texts[3])
    values = distances(texts, length_correction=True).values
    assert values[3, -1] == 0
    assert (values == 0).sum() == len(texts) + 2
    assert np.array_equal(distances(texts[::-1], length_correction=True).values, values[::-1, ::-1])


def test_length_corrected_block_matches_matrix_without_cache(monkeypatch):
    texts, _ = make_variable_length_texts()
    monkeypatch.setattr(correction, "MAX_REFERENCE_COUNT", 20)
    full_matrix = distances(texts, length_correction=True).values
    monkeypatch.setattr(correction, "_MAX_CACHED_TEXT_COUNT", 0)
    block = (
        parse_measure("ppm")
        .fit_distance(TextBatch(texts))
        .compute_block(np.arange(10), np.arange(5, 36))
    )
    assert block == pytest.approx(full_matrix[:10, 5:])


@pytest.mark.parametrize("document_count", [2, 3, 4])
def test_length_correction_keeps_distances_positive_in_small_corpora(document_count):
    values = distances(TEXTS[:document_count], length_correction=True).values
    assert (values + np.eye(document_count) > 0).all()
