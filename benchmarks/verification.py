"""Verification on PAN 2014's training collections, and on problems built from labelled corpora.

python -m benchmarks.verification DATA [pan] [corpora] [caesar]

PAN: each problem is calibrated on the problems of its collection that share no text with it, on
no problems, or on each other collection that is accepted as a background.

Corpora: an author's two texts are known. Up to three other texts of that author are questioned,
with as many by other authors. The background is the rest of the corpus without any of these
authors, the same without labels, another corpus, or none.
"""

import sys
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from statistics import fmean

import numpy as np

from benchmarks.replication.markdown import format_table
from textnature.api.verification_result import PAN_THRESHOLD, VerifiedDocument
from textnature.api.verify import verify_authorship
from textnature.api.verify_collection import Collection, estimate_probabilities
from textnature.authorship.verification import NO_EVIDENCE, is_in_domain
from textnature.corpus.corpus import Corpus
from textnature.io import pan
from textnature.metrics.verification import score_verification

# Each corpus, and one of another kind to serve as a mismatched background.
CORPORA = {
    "reuters-authors.jsonl": "english-excerpts.jsonl",
    "federalist": "english-excerpts.jsonl",
    "english-excerpts.jsonl": "reuters-authors.jsonl",
    "polish-excerpts.jsonl": "latin.jsonl",
    "latin.jsonl": "polish-excerpts.jsonl",
}
CASE_COUNT = 16
MAX_BACKGROUND_SIZE = 100
SHORT_WORD_COUNT = 400
HEADER = ("Problems", "AUC", "c@1", "Product", "Undecided", "Right beyond 0.9 or 0.1")

Answers = list[tuple[VerifiedDocument, bool]]


def summarize_answers(answers: Answers) -> list[str]:
    truth = [is_same for _, is_same in answers]
    scores = score_verification(truth, [document.pan_probability for document, _ in answers])
    confident = [
        (document.probability > 0.5) == is_same
        for document, is_same in answers
        if not 0.1 <= document.probability <= 0.9
    ]
    return [
        str(len(answers)),
        *(f"{value:.3f}" for value in (scores.auc, scores.c_at_1, scores.final_score)),
        f"{scores.undecided / len(answers):.0%}",
        f"{sum(confident)} of {len(confident)}",
    ]


def measure_pan(data: Path) -> Iterator[Sequence[str]]:
    collections = {}
    for directory in sorted((data / "pan14-train").iterdir()):
        collection = Collection.read(directory)
        truth = pan.read_verification_truth(directory / pan.TRUTH_FILE_NAME)
        collections[directory.name] = collection, collection.compute_scores(), truth
    products = defaultdict(list)
    for title, (collection, scores, truth) in collections.items():
        rows = {
            name: {problem.questioned_row, *problem.known_rows}
            for name, problem in collection.problems.items()
        }
        held_out = {}
        for name, score in scores.items():
            trials = [(scores[key], truth[key]) for key in scores if not rows[key] & rows[name]]
            held_out |= estimate_probabilities({name: score}, trials)
        transferred = [
            estimate_probabilities(
                scores,
                [(value, other_truth[key]) for key, value in other_scores.items()]
                if is_in_domain(collection.texts, other.texts)
                else [],
            )
            for other_title, (other, other_scores, other_truth) in collections.items()
            if other_title != title
        ]
        runs = {
            "held out": [held_out],
            "none": [estimate_probabilities(scores, [])],
            "mismatched": transferred,
        }
        for background, results in runs.items():
            answers = [
                (VerifiedDocument.from_estimate(name, estimate, (), PAN_THRESHOLD), is_same)
                for result in results
                for name, is_same in truth.items()
                for estimate in [result.get(name, NO_EVIDENCE)]
            ]
            summary = summarize_answers(answers)
            products[background].append(float(summary[3]))
            yield title, background, *summary
    for background, values in products.items():
        yield "mean", background, "", "", "", f"{fmean(values):.3f}", "", ""


def draw_cases(corpus: Corpus) -> Iterator[tuple[Corpus, Corpus, Corpus]]:
    """The questioned, known and background texts of each case."""
    rng = np.random.default_rng(0)
    labels = np.array(corpus.labels)
    authors = [label for label in sorted(set(labels)) if np.sum(labels == label) > 2]
    for author in np.resize(rng.permutation(authors), CASE_COUNT):
        own_rows = rng.permutation(np.flatnonzero(labels == author))[:5]
        others = np.setdiff1d(labels, [author])
        other_rows = [
            rng.choice(np.flatnonzero(labels == label))
            for label in np.resize(rng.permutation(others)[: len(others) // 2], len(own_rows) - 2)
        ]
        questioned_rows = list(dict.fromkeys([*own_rows[2:], *other_rows]))
        background_rows = np.flatnonzero(~np.isin(labels, labels[questioned_rows]))
        background = corpus.take(rng.permutation(background_rows)[:MAX_BACKGROUND_SIZE])
        yield corpus.take(questioned_rows), corpus.take(own_rows[:2]), background


def read_authors(path: Path) -> Corpus:
    corpus = Corpus.read(path)
    return corpus.take(
        row for row, label in enumerate(corpus.labels) if label not in ("disputed", "joint")
    )


def measure_corpora(data: Path) -> Iterator[Sequence[str]]:
    for name, other_name in CORPORA.items():
        mismatched = read_authors(data / other_name)
        mismatched = mismatched.take(range(min(len(mismatched), MAX_BACKGROUND_SIZE)))
        answers: defaultdict[str, Answers] = defaultdict(list)
        for questioned, known, background in draw_cases(read_authors(data / name)):
            truth = [label == known.labels[0] for label in questioned.labels]
            short = [" ".join(text.split()[-SHORT_WORD_COUNT:]) for text in questioned.texts]
            runs = {
                "labelled": (questioned, background),
                "labelled; short texts": (short, background),
                "unlabelled": (questioned, replace(background, labels=(None,) * len(background))),
                "mismatched": (questioned, mismatched),
                "none": (questioned, None),
            }
            for title, (texts, cohort) in runs.items():
                result = verify_authorship(texts, known, cohort)
                answers[title] += zip(result.documents, truth, strict=True)
        for title, entries in answers.items():
            yield name, title, *summarize_answers(entries)


def measure_caesar(data: Path) -> Iterator[Sequence[str]]:
    corpus = Corpus.read(data / "caesar.jsonl")
    is_known = np.array(corpus.labels) == "caesar"
    known = corpus.take(np.flatnonzero(is_known))
    questioned = corpus.take(np.flatnonzero(~is_known))
    result = verify_authorship(questioned, known, Corpus.read(data / "latin.jsonl"))
    for document in result.documents:
        yield document.id, f"{document.probability:.2f}", document.answer, document.basis


def main() -> None:
    tables = {
        "pan": (("Collection", "Background", *HEADER), measure_pan),
        "corpora": (("Corpus", "Background", *HEADER), measure_corpora),
        "caesar": (("Text", "Probability", "Answer", "Basis"), measure_caesar),
    }
    for name in sys.argv[2:] or tables:
        header, measure = tables[name]
        print(format_table(header, list(measure(Path(sys.argv[1])))), end="\n\n")


if __name__ == "__main__":
    main()
