"""Verification of every problem in a PAN collection."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np

from textnature.api.verification_result import (
    PAN_THRESHOLD,
    Verification,
    VerifiedDocument,
)
from textnature.authorship.calibration import Calibration, limit_odds
from textnature.authorship.chunk_evidence import MAX_ODDS_WITHOUT_COHORT
from textnature.authorship.overlap import (
    MAX_EVIDENCE_SHARE,
    SAME_WORK_SHARE,
    Overlap,
    compute_overlaps,
    select_distinct_works,
)
from textnature.authorship.verification import (
    Estimate,
    Problem,
    has_evidence,
    is_in_domain,
    score_problems,
    verify_without_background,
)
from textnature.corpus.corpus import Corpus
from textnature.exceptions import InputError
from textnature.io import pan
from textnature.preprocessing.boilerplate import (
    Boilerplate,
    make_normalized_batch,
    remove_boilerplate,
)
from textnature.text.batch import TextBatch

# A collection of this many texts is its own cohort, which then has the right genre.
_MIN_TEXT_COUNT = 30
# The similarities and overlaps of all pairs are held in memory.
_MAX_TEXT_COUNT = 8000


@dataclass(frozen=True, eq=False)
class Collection:
    """The unique texts and the problems of a collection, without its truth."""

    texts: TextBatch
    problems: dict[str, Problem]
    overlaps: dict[str, list[Overlap]]
    # The hashes of each problem's (questioned, known) pairs, before preprocessing.
    pairs: dict[str, set[frozenset[int]]]
    set_aside: tuple[Boilerplate, ...]

    @classmethod
    def read(cls, directory: Path, keep_shared_text: bool = False) -> Self:
        paths_by_problem = pan.list_verification_problems(directory)
        if not paths_by_problem:
            raise InputError(
                f"{directory} is not a PAN collection, whose directories each have an "
                f"{pan.QUESTIONED_FILE_NAME}; name one, or give known texts with `against`."
            )
        strings = {
            path: pan.read_problem_text(path)
            for paths in paths_by_problem.values()
            for path in paths
        }
        for name, paths in paths_by_problem.items():
            if len(paths) < 2:
                raise InputError(f"{directory / name} has no known text; add a known01.txt.")
        unique = tuple(sorted(set(strings.values())))
        if len(unique) > _MAX_TEXT_COUNT:
            raise InputError(
                f"{directory} has {len(unique):,} texts; split it into collections of at most "
                f"{_MAX_TEXT_COUNT:,}."
            )
        row_by_string = {string: row for row, string in enumerate(unique)}
        corpus = Corpus(unique, tuple(map(str, range(len(unique)))), (None,) * len(unique))
        corpus, boilerplate = remove_boilerplate(corpus, keep_shared_text)
        texts = make_normalized_batch(corpus)
        shares = compute_overlaps(texts, np.arange(len(texts)))
        is_same_work = shares >= SAME_WORK_SHARE
        digests = TextBatch(unique).digests.tolist()
        collection = cls(texts, {}, {}, {}, boilerplate)
        for name, paths in paths_by_problem.items():
            row, *known_rows = (row_by_string[strings[path]] for path in paths)
            usable_rows = np.array(known_rows)[shares[row, known_rows] < MAX_EVIDENCE_SHARE]
            collection.problems[name] = Problem(
                row, select_distinct_works(texts, is_same_work, usable_rows)
            )
            collection.overlaps[name] = [
                Overlap(path.name, share)
                for path, share in zip(paths[1:], shares[row, known_rows].tolist(), strict=True)
                if share
            ]
            collection.pairs[name] = {frozenset((digests[row], digests[k])) for k in known_rows}
        return collection

    def compute_scores(self, background: "Collection | None" = None) -> dict[str, float]:
        """The cohort score of each problem that has evidence; none if there is no cohort."""
        problems = {
            name: problem
            for name, problem in self.problems.items()
            if has_evidence(self.texts, problem)
        }
        texts = self.texts
        if background and len(texts) < _MIN_TEXT_COUNT:
            other_strings = sorted(set(background.texts.strings) - set(texts.strings))
            texts = TextBatch((*texts.strings, *other_strings), extended_tokens=True)
        if len(texts) < _MIN_TEXT_COUNT or not problems:
            return {}
        scores = score_problems(texts, list(problems.values()))
        return dict(zip(problems, scores.tolist(), strict=True))


def verify_collection(
    directory: Path, background: Path | None = None, keep_shared_text: bool = False
) -> Verification:
    """Answer each problem. Only the truth of `background` is read, for its other problems."""
    collection = Collection.read(directory, keep_shared_text)
    trials: list[tuple[float, bool]] = []
    notes = []
    training = Collection.read(background, keep_shared_text) if background else None
    if training and not is_in_domain(collection.texts, training.texts):
        notes.append("The background is not used, since its texts are of another kind or length.")
        training = None
    if background and training:
        trials = _list_trials(training, background / pan.TRUTH_FILE_NAME, collection)
        notes.append(
            f"Calibrated on {len(trials):,} of the background's {len(training.problems):,} "
            "problems: those with a true answer that are not among the questioned ones."
        )
    estimates = estimate_probabilities(collection.compute_scores(training), trials)
    documents = (
        VerifiedDocument.from_estimate(
            name,
            estimates.get(name) or verify_without_background(collection.texts, problem),
            collection.overlaps[name],
            PAN_THRESHOLD,
        )
        for name, problem in collection.problems.items()
    )
    return Verification(tuple(documents), tuple(notes), collection.set_aside)


def estimate_probabilities(
    scores: Mapping[str, float], trials: Sequence[tuple[float, bool]]
) -> dict[str, Estimate]:
    """Calibrate `scores` on `trials`: the score and the true answer of other problems."""
    is_same = np.array([answer for _, answer in trials], bool)
    trial_count = int(np.bincount(is_same, minlength=2).min())
    calibration = Calibration.fit(np.array([score for score, _ in trials]), is_same, trial_count)
    max_odds = max(trial_count + 1, MAX_ODDS_WITHOUT_COHORT)
    return {
        name: Estimate(
            limit_odds(calibration.predict_probability(score), max_odds),
            "background" if trial_count else "collection",
        )
        for name, score in scores.items()
    }


def _list_trials(
    training: Collection, truth_path: Path, questioned: Collection
) -> list[tuple[float, bool]]:
    truth = pan.read_verification_truth(truth_path) if truth_path.exists() else {}
    questioned_pairs = set().union(*questioned.pairs.values())
    # A problem that repeats another's texts is no further trial.
    trials = {
        frozenset(training.pairs[name]): (score, truth[name])
        for name, score in training.compute_scores(questioned).items()
        if name in truth and training.pairs[name].isdisjoint(questioned_pairs)
    }
    return sorted(trials.values())
