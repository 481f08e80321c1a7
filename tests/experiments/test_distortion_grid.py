import numpy as np
import pytest

from textnature.api.distances import distances
from textnature.api.tree import quartet_tree
from textnature.corpus.corpus import Corpus
from textnature.exceptions import InputError
from textnature.experiments.distortion_grid import running, timing
from textnature.experiments.distortion_grid.plan import Cell, plan_grid
from textnature.experiments.distortion_grid.running import run_grid
from textnature.experiments.distortion_grid.scores import GridScores, Trial

WORDS = np.array(
    [letter * (1 + index % 3) for index, letter in enumerate("abcdefghijklmnopqrstuvwx")]
)


def make_corpus(make_phrases):
    """Three labels of three texts, each a random sequence of its label's phrases."""
    rng = np.random.default_rng(0)
    phrases_by_label = [make_phrases(label, rng).reshape(-1, 4) for label in range(3)]
    texts = [
        " ".join(rng.choice(phrases, 60).flat) for phrases in phrases_by_label for _ in range(3)
    ]
    return Corpus.from_texts(texts, labels=list("AAABBBCCC"))


ORDERED = make_corpus(lambda label, rng: rng.permutation(WORDS))
KEYWORDS = make_corpus(lambda label, rng: WORDS[8 * label : 8 * label + 8])


def make_plan(corpus=ORDERED, measures=("ppm:6",), **options):
    return plan_grid(corpus, measures, **{"frequencies": "corpus", "repeats": 2, **options})


def test_shuffling_degrades_order_clusters_but_not_keyword_clusters():
    ordered, keywords = (
        run_grid(make_plan(corpus, levels=[0.1])).scores for corpus in (ORDERED, KEYWORDS)
    )
    assert ordered.dsc_relative["ppm:6"]["rpe"] > 0.3
    assert keywords.dsc_relative["ppm:6"]["rpe"] == pytest.approx(0)


@pytest.mark.parametrize("corrected", [False, True])
def test_trials_match_separate_distortion_and_tree_building(corrected):
    plan = make_plan(ORDERED, ["deflate", "ppm:3"], levels=[0, 0.5, 1], length_correction=corrected)
    trials = run_grid(plan).scores.trials
    assert len(trials) == len(set(trials)) == 3 * (2 * (1 + 3 * 2) + 4)
    for trial in trials:
        seed = plan.cells[Cell(trial.technique, trial.level, trial.repeat)].seed
        texts = plan.distortions.apply(trial.technique, trial.level, seed).strings
        corpus = Corpus.from_texts(texts, ORDERED.ids, ORDERED.labels)
        tree = quartet_tree(distances(corpus, trial.measure, length_correction=corrected))
        assert (trial.clustering_error, trial.dsc) == (tree.clustering_error, tree.dsc)


def test_equal_distortions_are_computed_once():
    plan = make_plan(levels=[0, 0.5, 0.50001, 1], repeats=3)
    # With no masks or only masks there is one shuffle; the middle levels mask the same words.
    assert len(plan.measures_by_distortion) == (1 + 3) + (1 + 3 * 3) + (1 + 3)
    assert len(
        {plan.distortions.apply(*distortion).strings for distortion in plan.measures_by_distortion}
    ) == len(plan.measures_by_distortion)


def test_trials_depend_only_on_seed(monkeypatch):
    def run_trials(corpus=ORDERED, jobs=1, levels=(0.4,), seed=0):
        result = run_grid(make_plan(corpus, levels=levels, seed=seed), jobs)
        return {trial for trial in result.scores.trials if trial.level == 0.4}

    expected = run_trials()
    assert run_trials(ORDERED.take(range(8, -1, -1)), jobs=2) == expected
    assert run_trials(levels=(0.2, 0.4)) == expected
    assert run_trials(seed=1) != expected
    monkeypatch.setattr(running, "_MAX_CONCURRENT_BYTES", 0)
    assert run_trials(jobs=2) == expected


def test_sweep_uses_first_measure_with_an_order():
    assert str(make_plan(measures=["lzma"]).sweep[0]) == "ppm:2"
    assert str(make_plan(measures=["lzma", "ppmd", "ppm"]).sweep[-1]) == "ppmd:6"


def test_summaries_match_table_2_and_exclude_level_0():
    means = {"oo": 0.576, "rpa": 0.406, "rprw": 0.364, "rpe": 0.321}
    trials = [
        Trial("bzip2", technique, level, 1, 0, dsc + shift)
        for technique, dsc in means.items()
        for level, shift in [(0, 0.3), (0.5, 0.1), (1, -0.1)]
    ]
    relative = GridScores(tuple(trials), ("bzip2",), {}).dsc_relative["bzip2"]
    assert relative == pytest.approx({"rpa": 0.287, "rprw": 0.334, "rpe": 0.376}, abs=0.001)


def test_time_estimate_counts_each_pass_and_tree(monkeypatch):
    monkeypatch.setattr(timing, "_time_call", lambda function: 1.0)
    monkeypatch.setattr(timing, "get_job_count", lambda: 1)
    # Two texts in order, each with one pass and five trees, and six shuffles with one of each.
    assert timing.estimate_seconds(make_plan(levels=[0.5])) == pytest.approx(2 * 6 + 6 * 2)


@pytest.mark.parametrize(
    ("labels", "options", "message"),
    [
        ([None] * 9, {}, "lacks the labels"),
        ("A" * 9, {}, "lacks the labels"),
        ("ABCDEFGHI", {}, "lacks the labels"),
        (ORDERED.labels, {"levels": [0]}, "above 0"),
        (ORDERED.labels, {"levels": [float("nan")]}, "out of range"),
        (ORDERED.labels, {"repeats": 0}, "`repeats`"),
        (ORDERED.labels, {"measures": []}, "no measure"),
    ],
)
def test_invalid_request_raises(labels, options, message):
    with pytest.raises(InputError, match=message):
        make_plan(Corpus.from_texts(ORDERED.texts, labels=list(labels)), **options)


def test_pairs_exceeding_window_raise_or_are_marked():
    long_corpus = Corpus.from_texts([text * 30 for text in ORDERED.texts], labels=ORDERED.labels)
    with pytest.raises(InputError, match=r"past[-_]window"):
        make_plan(long_corpus, ["ppm", "deflate"])
    assert make_plan(long_corpus, ["ppm", "deflate"], past_window=True).past_window == ("deflate",)
