"""The error rates of attribution, of the rejection of unknown labels, and of change points.

python -m benchmarks.attribution DATA [authors|labels|splices ...]

authors: each round draws ten candidates with two known texts each, and questions all other texts.

splices: each round draws candidates likewise, with one or two known texts. A further text of one is
continued, from a random word in its middle 60%, by a text of another. The controls are those texts
unspliced, and splices of one author's two works. In novels, a passage by another is inserted.

labels: each fold holds out all documents of one label (the unknown class) and a fifth of the others
(the known classes). A false alarm rejects a document of a known class; a miss gives any label to
one of the unknown class. A known class with only one document is never held out.
"""

import sys
from collections import Counter, defaultdict
from dataclasses import replace
from itertools import pairwise, product
from pathlib import Path

import numpy as np

from benchmarks.replication.markdown import format_table
from textnature.api.assign import assign
from textnature.corpus.corpus import Corpus
from textnature.experiments.compare.samples import truncate_texts
from textnature.model.predictions import Attribution
from textnature.text.batch import TextBatch
from textnature.text.tokenizer import tokenize

CORPORA = (
    "books",
    "british-fiction",
    "federalist",
    "reuters-authors.jsonl",
    "sagas",
    "newsgroups-2000.jsonl",
    "medline.jsonl",
    "banking.jsonl",
    "stackoverflow.csv",
)
AUTHOR_CORPORA = ("english-excerpts.jsonl", "polish-excerpts.jsonl", "latin.jsonl")
ROUND_COUNT = 20
CANDIDATE_COUNT = 10
WINDOW = 1000
# In words.
FRONT_MATTER_LENGTH = 1000
SAMPLE_LENGTH = 10_000
NOVEL_LENGTH = 50_000
FOLD_COUNT = 5
MAX_DOCUMENTS = 1000
MAX_BYTES = 4_000_000


def read_corpus(path: Path) -> Corpus:
    corpus = Corpus.read(path)
    rows = (
        row for row in TextBatch.from_corpus(corpus).unique_rows if corpus.labels[row] != "disputed"
    )
    return truncate_texts(corpus.take(list(rows)[:MAX_DOCUMENTS]), MAX_BYTES)[0]


def attribute(corpus: Corpus) -> Attribution:
    """Predict the documents without a label from those with one."""
    unlabelled = corpus.take(row for row, label in enumerate(corpus.labels) if label is None)
    return assign(unlabelled, corpus)


def make_holdout_mask(corpus: Corpus, unknown_label: str, fold: int) -> list[bool]:
    """Select all of `unknown_label`, and every fifth document of other labels with several."""
    sizes = Counter(corpus.labels)
    seen_counts = Counter()
    holdout_mask = []
    for label in corpus.labels:
        is_in_fold = sizes[label] > 1 and seen_counts[label] % FOLD_COUNT == fold
        holdout_mask.append(label == unknown_label or is_in_fold)
        seen_counts[label] += 1
    return holdout_mask


def evaluate_labels(corpus: Corpus) -> tuple:
    true_labels = dict(zip(corpus.ids, corpus.labels, strict=True))
    label_names = sorted(set(corpus.labels))
    known_predictions = []
    unknown_predictions = []
    measure_counts = Counter()
    for fold in range(FOLD_COUNT):
        unknown_label = label_names[fold * len(label_names) // FOLD_COUNT]
        holdout_mask = zip(
            corpus.labels, make_holdout_mask(corpus, unknown_label, fold), strict=True
        )
        labels = tuple(None if is_held_out else label for label, is_held_out in holdout_mask)
        result = attribute(replace(corpus, labels=labels))
        measure_counts[result.measure] += 1
        for prediction in result.predictions:
            (
                unknown_predictions
                if true_labels[prediction.id] == unknown_label
                else known_predictions
            ).append(prediction)
    return (
        len(label_names),
        measure_counts.most_common(1)[0][0],
        format_rate(
            [prediction.nearest == true_labels[prediction.id] for prediction in known_predictions]
        ),
        format_rate([prediction.label is None for prediction in known_predictions]),
        format_rate([prediction.label is not None for prediction in unknown_predictions]),
    )


def format_rate(outcomes: list[bool]) -> str:
    return f"{sum(outcomes) / max(len(outcomes), 1):.0%} of {len(outcomes)}"


def draw_candidates(
    corpus: Corpus, candidate_count: int, rng: np.random.Generator, known_count: int = 2
) -> tuple[Corpus, list[np.ndarray]]:
    """`known_count` texts of each candidate, and the other rows of those that have more."""
    labels = np.array(corpus.labels)
    names, counts = np.unique(labels, return_counts=True)
    candidates = [
        *rng.permutation(names[counts > known_count]),
        *rng.permutation(names[counts == known_count]),
    ]
    draws = [
        rng.permutation(np.flatnonzero(labels == name)) for name in candidates[:candidate_count]
    ]
    known = corpus.take(row for rows in draws for row in rows[:known_count])
    return known, [rows[known_count:] for rows in draws if len(rows) > known_count]


def evaluate_authors(corpus: Corpus, calibration: list[tuple[float, bool]]) -> tuple:
    """Also adds to `calibration` equally many predictions for present and for absent authors."""
    rng = np.random.default_rng(0)
    outcomes = defaultdict(list)
    for _ in range(ROUND_COUNT):
        known, spare_rows = draw_candidates(corpus, CANDIDATE_COUNT, rng)
        third_rows = [rows[0] for rows in spare_rows]
        absent_rows = [row for row, label in enumerate(corpus.labels) if label not in known.labels]
        questioned = corpus.take([*third_rows, *rng.permutation(absent_rows)])
        pairs = list(zip(assign(questioned, known).predictions, questioned.labels, strict=True))
        for prediction, label in pairs[: len(third_rows)]:
            outcomes["nearest"].append(prediction.nearest == label)
            outcomes["right"].append(prediction.label == label)
            outcomes["wrong"].append(prediction.label not in (label, None))
        outcomes["absent"] += [entry.label is not None for entry, _ in pairs[len(third_rows) :]]
        calibration += [
            (entry.probability, entry.nearest == label)
            for entry, label in pairs[: 2 * len(third_rows)]
        ]
    return tuple(map(format_rate, outcomes.values()))


def splice_texts(first: str, second: str, fraction: float) -> tuple[str, int]:
    """`fraction` of `first` and the remaining fraction of `second`; the word where they meet."""
    head = first[: first.rfind(" ", 0, int(fraction * len(first)))]
    tail = second[second.find(" ", int(fraction * len(second))) :]
    return head + tail, int(tokenize([head]).word_counts[0])


def find_changes(texts: list[str], known: Corpus) -> list[list[int]]:
    """For each text, the word of each change point."""
    words = [[] for _ in texts]
    for point in assign(texts, known, window=WINDOW).rolling.change_points:
        words[int(point.id)].append(point.word)
    return words


def record_changes(outcomes: dict[str, list[bool]], words: list[int], expected: list[int]) -> None:
    is_near = np.abs(np.subtract.outer(words, expected)) <= WINDOW
    outcomes["found"] += is_near.any(axis=0).tolist()
    outcomes["elsewhere"].append(not is_near.any(axis=1).all())


def evaluate_splices(corpus: Corpus, candidate_count: int, known_count: int) -> tuple:
    rng = np.random.default_rng(0)
    control_rng = np.random.default_rng(1)
    outcomes = {name: [] for name in ("found", "elsewhere", "unspliced", "one author")}
    for _ in range(ROUND_COUNT * 5 // candidate_count):
        known, spare_rows = draw_candidates(corpus, candidate_count, rng, known_count)
        texts = [corpus.texts[rows[0]] for rows in spare_rows]
        splices = [
            splice_texts(texts[index - 1], text, rng.uniform(0.2, 0.8))
            for index, text in enumerate(texts)
        ]
        controls = [
            splice_texts(*corpus.take(rows[:2]).texts, control_rng.uniform(0.2, 0.8))[0]
            for rows in spare_rows
            if len(rows) > 1
        ]
        changes = find_changes([text for text, _ in splices] + texts + controls, known)
        for words, (_, true_word) in zip(changes, splices, strict=False):
            record_changes(outcomes, words, [true_word])
        outcomes["unspliced"] += map(bool, changes[len(texts) : 2 * len(texts)])
        outcomes["one author"] += map(bool, changes[2 * len(texts) :])
    return tuple(format_rate(values) if values else "" for values in outcomes.values())


def evaluate_insertions(corpus: Corpus, candidate_count: int) -> tuple:
    def extract_words(text: str, count: int) -> list[str]:
        return text.split()[FRONT_MATTER_LENGTH:][:count]

    rng = np.random.default_rng(0)
    outcomes = defaultdict(list)
    for _ in range(ROUND_COUNT * 2 // candidate_count):
        known, spare_rows = draw_candidates(corpus, candidate_count, rng, 1)
        samples = tuple(" ".join(extract_words(text, SAMPLE_LENGTH)) for text in known.texts)
        novels = [extract_words(corpus.texts[rows[0]], NOVEL_LENGTH) for rows in spare_rows]
        parts = []
        for index, words in enumerate(novels):
            position = int(rng.uniform(0.2, 0.8) * len(words))
            passage = novels[index - 1][-rng.integers(2 * WINDOW, 8 * WINDOW) :]
            parts.append([" ".join(x) for x in (words[:position], passage, words[position:])])
        changes = find_changes(list(map(" ".join, parts + novels)), replace(known, texts=samples))
        for words, texts in zip(changes, parts, strict=False):
            record_changes(outcomes, words, tokenize(texts[:2]).word_counts.cumsum().tolist())
        outcomes["unspliced"] += map(bool, changes[len(parts) :])
    return tuple(map(format_rate, outcomes.values()))


def report_authors(data_directory: Path) -> None:
    calibration = []
    rows = [
        (name, *evaluate_authors(Corpus.read(data_directory / name), calibration))
        for name in AUTHOR_CORPORA
    ]
    header = "Corpus", "Nearest is right", "Right label", "Wrong label", "Absent author labelled"
    print(format_table(header, rows), end="\n\n")
    probabilities, is_right = np.array(calibration).T
    for low, high in pairwise((0, 0.3, 0.5, 0.7, 0.9, 1.001)):
        outcomes = is_right[(low <= probabilities) & (probabilities < high)].astype(bool).tolist()
        print(f"Probability {low} to {high:.1f}: right for {format_rate(outcomes)}")
    disputed = attribute(Corpus.read(data_directory / "federalist", unlabelled="disputed"))
    label_counts = Counter(prediction.label for prediction in disputed.predictions)
    print(f"\nThe disputed Federalist papers, by {disputed.measure}: {dict(label_counts)}")


def report_labels(data_directory: Path) -> None:
    header = ("Corpus", "Labels", "Usual measure", "Nearest is right", "False alarms", "Misses")
    rows = [(name, *evaluate_labels(read_corpus(data_directory / name))) for name in CORPORA]
    print(format_table(header, rows))


def report_splices(data_directory: Path) -> None:
    rates = "Found", "A change elsewhere", "A change if unspliced"
    rows = [
        (name, *counts, *evaluate_splices(Corpus.read(data_directory / name), *counts))
        for name in AUTHOR_CORPORA
        for counts in product((2, CANDIDATE_COUNT), (2, 1))
    ]
    header = "Corpus", "Candidates", "Known texts", *rates, "A change between one author's works"
    print(format_table(header, rows), end="\n\n")
    novels = Corpus.read(data_directory / "british-fiction")
    rows = [(count, *evaluate_insertions(novels, count)) for count in (2, 5)]
    print(format_table(("Candidates", *rates), rows))


REPORTS = {"authors": report_authors, "labels": report_labels, "splices": report_splices}

if __name__ == "__main__":
    for report_name in sys.argv[2:] or REPORTS:
        REPORTS[report_name](Path(sys.argv[1]))
        print()
