import re
from collections import Counter

import numpy as np
import pytest
import wordfreq
from hypothesis import given
from hypothesis import strategies as st

from textnature.exceptions import InputError
from textnature.text.batch import TextBatch
from textnature.text.distortions import TECHNIQUES, Distortions
from textnature.text.frequencies import Frequencies, load_language_frequencies, read_frequencies

FREQUENCIES = Frequencies.from_counts({"the": 5, "of": 3, "année": 1, "cat": 1}, "a test")
WORD_PATTERN = re.compile(r"[\w*]+")
sentences = st.lists(
    st.tuples(
        st.sampled_from(["the", "The", "of", "année", "cat", "zebra", "x"]),
        st.sampled_from([" ", ", ", ".\n"]),
    ).map("".join),
    min_size=1,
    max_size=20,
).map("".join)


def distort_texts(texts, technique, level, seed=0):
    return Distortions(TextBatch(texts), FREQUENCIES).apply(technique, level, seed).strings


@pytest.mark.parametrize(
    ("level", "expected"),
    [
        (0.0, "The cat of année, zebra."),
        (0.5, "*** cat of année, zebra."),
        (0.51, "*** cat ** année, zebra."),
        (0.9, "*** cat ** *****, zebra."),
        (1.0, "*** *** ** *****, zebra."),
    ],
)
def test_level_masks_shortest_prefix_that_reaches_it(level, expected):
    assert distort_texts(["The cat of année, zebra."], "oo", level) == (expected,)


@given(sentences, st.sampled_from(TECHNIQUES), st.floats(0, 1), st.integers(0, 9))
def test_technique_permutes_only_its_own_words(text, technique, level, seed):
    [masked] = distort_texts([text], "oo", level)
    [shuffled] = distort_texts([text], technique, level, seed)
    assert WORD_PATTERN.split(shuffled) == WORD_PATTERN.split(text)
    before = WORD_PATTERN.findall(masked)
    after = WORD_PATTERN.findall(shuffled)
    assert sorted(before) == sorted(after)
    for old, new in zip(before, after, strict=True):
        is_fixed = {"oo": True, "rpa": "*" not in old, "rprw": "*" in old, "rpe": False}[technique]
        assert old == new or not is_fixed


def test_permutations_are_uniformly_distributed():
    distortions = Distortions(TextBatch(["a b c"]))
    counts = Counter(distortions.apply("rpe", seed=seed).strings for seed in range(1200))
    assert len(counts) == 6
    assert all(150 < count < 250 for count in counts.values())


def test_shuffle_is_independent_of_batch():
    text = "the cat of the zebra of x"
    assert distort_texts([text], "rpe", 0.5)[0] == distort_texts(["of cat", text], "rpe", 0.5)[1]


@pytest.mark.parametrize("level", [-0.1, 1.1, float("nan")])
def test_level_out_of_range_raises(level):
    with pytest.raises(InputError, match="out of range"):
        distort_texts(["x"], "oo", level)


def test_language_frequencies_exclude_number_templates_and_normalize_terms():
    assert "00" not in load_language_frequencies("en", "small").words
    assert np.isfinite(load_language_frequencies("el", "small").get_thresholds(["της"])).all()


@pytest.mark.parametrize(
    "content",
    [
        b"the\t5\nof\t3\n",
        "My list\r\nword;count\r\nof;3\r\n\r\nThe;4\r\nthe;1\r\n".encode("utf-16"),
        b'"of","3"\n"the","5.0"\n,\n',
    ],
)
def test_read_frequencies_accepts_common_formats(tmp_path, content):
    (tmp_path / "list").write_bytes(content)
    frequencies = read_frequencies(tmp_path / "list")
    assert (frequencies.words, frequencies.thresholds.tolist()) == (["the", "of"], [0, 5 / 8])


@pytest.mark.parametrize(
    ("content", "message"), [("the\t5\nof\tmany\n", "Line 2"), ("just words\n", "no counts")]
)
def test_read_frequencies_rejects_malformed_files(tmp_path, content, message):
    (tmp_path / "list").write_text(content)
    with pytest.raises(InputError, match=message):
        read_frequencies(tmp_path / "list")


def test_bnc_masked_word_counts_match_paper(data):
    thresholds = read_frequencies(data / "bnc-word-counts.tsv").thresholds
    masked = [int((thresholds < level / 10).sum()) for level in range(1, 10)]
    assert masked == [3, 8, 22, 50, 134, 407, 1087, 2762, 8653]


@pytest.mark.parametrize("language", ["en", "tr"])
def test_language_frequencies_match_wordfreq(language):
    word_frequencies = wordfreq.get_frequency_dict(language, "small")
    words = {
        word: word_frequencies[word] for word in word_frequencies if not re.match(r"\d[\d.,]", word)
    }
    expected = Frequencies.from_counts(words, "")
    actual = load_language_frequencies(language, "small")
    assert actual.words == expected.words
    assert np.array_equal(actual.thresholds, expected.thresholds)
