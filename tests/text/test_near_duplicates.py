import numpy as np
import pytest

from tests.clustering.reference import is_same_partition
from textnature.text.batch import TextBatch
from textnature.text.near_duplicates import _is_within_edit_distance, find_near_duplicates


def draw_words(rng, word_count, vocabulary_size=5000):
    return [f"w{index}" for index in rng.integers(vocabulary_size, size=word_count)]


def edit_words(rng, words):
    """Replace, insert or delete 1 word in 20, and at least one."""
    words = list(words)
    for index in rng.choice(len(words), max(1, len(words) // 20), replace=False):
        [word] = draw_words(rng, 1)
        words[index] = (word, f"{words[index]} {word}", "")[rng.integers(3)]
    return words


def label_word_lists(word_lists):
    return find_near_duplicates(TextBatch([" ".join(words) for words in word_lists]))


def compute_levenshtein(first, second):
    row = list(range(len(second) + 1))
    for index, word in enumerate(first, 1):
        previous = row
        row = [index]
        for column, other in enumerate(second):
            row.append(
                min(row[-1] + 1, previous[column + 1] + 1, previous[column] + (word != other))
            )
    return row[-1]


def test_edit_distance_matches_dynamic_programming():
    rng = np.random.default_rng(0)
    for _ in range(500):
        first, second = (rng.integers(3, size=rng.integers(1, 16), dtype=np.int32) for _ in "ab")
        distance = compute_levenshtein(first, second)
        assert _is_within_edit_distance(first, second, distance)
        assert distance == 0 or not _is_within_edit_distance(first, second, distance - 1)


@pytest.mark.parametrize(("word_count", "source_count"), [(10, 100), (20, 100), (5000, 4)])
def test_planted_copies_are_found_in_any_row_order(word_count, source_count):
    rng = np.random.default_rng(0)
    sources = [draw_words(rng, word_count) for _ in range(source_count)]
    word_lists = sources + [edit_words(rng, words) for words in 2 * sources]
    labels = label_word_lists(word_lists)
    assert is_same_partition(labels, np.tile(np.arange(source_count), 3))
    rows = rng.permutation(len(word_lists))
    assert label_word_lists([word_lists[row] for row in rows]).tolist() == labels[rows].tolist()


def test_many_copies_form_one_set_without_their_original():
    rng = np.random.default_rng(0)
    original = draw_words(rng, 20)
    assert not label_word_lists([edit_words(rng, original) for _ in range(3000)]).any()


def test_long_text_matches_its_copy_with_a_preface():
    rng = np.random.default_rng(0)
    words = draw_words(rng, 10_000)
    assert label_word_lists([words, draw_words(rng, 1000) + words]).tolist() == [0, 0]


def test_shared_template_does_not_link_texts():
    rng = np.random.default_rng(0)
    template = draw_words(rng, 20)
    assert len(set(label_word_lists([template + draw_words(rng, 10) for _ in range(200)]))) == 200


def test_equal_bigram_distributions_do_not_link_texts():
    rng = np.random.default_rng(0)
    assert len(set(label_word_lists([draw_words(rng, 2000, 3) for _ in range(10)]))) == 10


def test_sliding_windows_do_not_chain():
    words = draw_words(np.random.default_rng(0), 240)
    labels = label_word_lists([words[start : start + 40] for start in range(200)])
    assert max(np.ptp(np.flatnonzero(labels == label)) for label in set(labels)) < 20


def test_short_texts_need_equal_words_and_wordless_texts_equal_characters():
    texts = ["My card is lost", "my card is lost!", "my card is here", "?!", "...", "?!"]
    assert is_same_partition(find_near_duplicates(TextBatch(texts)), [0, 0, 1, 2, 3, 2])


def test_binary_texts_must_be_identical():
    text = " ".join(draw_words(np.random.default_rng(0), 100))
    labels = find_near_duplicates(TextBatch([text, f"{text} x", text], binary=True))
    assert is_same_partition(labels, [0, 1, 0])


def test_labels_are_computed_once_per_batch():
    texts = TextBatch(["one text"])
    assert find_near_duplicates(texts) is find_near_duplicates(texts)
