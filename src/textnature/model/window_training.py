"""Fitting a model to chunks of a window's length."""

import math
from dataclasses import replace
from itertools import pairwise, starmap

import numpy as np

from textnature.authorship.segment_similarity import fit_nuisance_basis
from textnature.classification.classifier import LinearClassifier
from textnature.clustering.text_clusters import MIN_WORDS_FOR_STYLE
from textnature.corpus.corpus import Corpus
from textnature.measures.registry import parse_measure
from textnature.measures.vectorizer import FitOptions
from textnature.model.examples import Examples, get_max_example_count
from textnature.model.model import Model
from textnature.model.pooling import average_rows, iterate_batches, stack_matrices
from textnature.model.rolling import WindowModel
from textnature.model.training import LABEL_PENALTY, fit_detector
from textnature.model.unknown_authors import MIN_PRESENCE
from textnature.model.windows import Windows
from textnature.preprocessing.chunking import cut_text, find_word_offsets
from textnature.text.batch import TextBatch
from textnature.utils.arrays import Ints

# In a short segment, the keywords and word pairs of `blend` mostly show the subject.
_AUTHOR_MEASURE = "delta+chars"
_MAX_NUISANCE_SEGMENT_COUNT = 500


def fit_window_model(
    model: Model, known: Corpus, windows: Windows, measure: str | None, options: FitOptions
) -> WindowModel:
    """Refit `model` on chunks of the window's length, so that probabilities calibrate to it.

    `known` has the model's training texts, without boilerplate. If no label has two separate texts,
    the halves of each are held out in turn, which shows nothing of how an author's works vary.
    """
    is_testable = model.classifier.validation is not None
    chunks, strings, bounds = _cut_known_texts(known, windows, is_testable)
    segments = model.preprocessor.make_batch(strings)
    texts = _join_segments(segments, bounds)
    name = _AUTHOR_MEASURE if model.unknown_authors and not measure else model.measure
    fitted = parse_measure(name).fit(texts, replace(options, min_document_count=1))
    index_by_label = {label: index for index, label in enumerate(model.labels)}
    labels = np.array([index_by_label[str(label)] for label in chunks.labels])
    examples = Examples.from_labels(chunks, texts, labels)
    examples = examples.take(slice(get_max_example_count(fitted.features)))
    groups = [np.arange(*bounds[row : row + 2]) for row in examples.rows]
    batches = iterate_batches(fitted.vectorizer.transform(segments), groups)
    # Any prefix of the examples is a fair sample.
    sample, sizes = next(batches)
    sources = np.repeat(examples.holdout_groups[: len(sizes)], sizes)
    stride = math.ceil(len(sample) / _MAX_NUISANCE_SEGMENT_COUNT)
    nuisance_basis = fit_nuisance_basis(sample.dense[::stride], sources[::stride])
    # Rates of frequent features can be averaged. Keywords and compression lose accuracy that way.
    is_style = parse_measure(name).spec.intent == "style"
    penalty = LABEL_PENALTY
    if is_style:
        matrix = stack_matrices([average_rows(sample, sizes), *starmap(average_rows, batches)])
        # Means are shorter than the unit vectors that the penalty is meant for.
        squared_norm = np.square(matrix.dense).sum() + np.square(matrix.sparse.data).sum()
        penalty *= float(squared_norm) / len(matrix) or 1
    else:
        matrix = fitted.features.to_matrix(examples.rows)
    classifier = LinearClassifier.fit(matrix, examples.labels, examples.holdout_groups, penalty)
    detector = None
    if not is_testable:
        classifier = replace(classifier, thresholds=None)
    elif model.unknown_authors and windows.length >= MIN_WORDS_FOR_STYLE:
        detector = fit_detector(matrix, examples, penalty)
    refitted = replace(
        model,
        measure=name,
        vectorizer=fitted.vectorizer,
        classifier=classifier,
        unknown_authors=detector,
    )
    # Unknown authors cannot be detected without a test, but a near tie is still no answer.
    min_probability = MIN_PRESENCE if is_style and not is_testable else 0
    return WindowModel(refitted, is_style, nuisance_basis, min_probability)


def _cut_known_texts(
    known: Corpus, windows: Windows, is_testable: bool
) -> tuple[Corpus, Corpus, Ints]:
    """The chunks, their segments, and the first segment of each chunk followed by their count."""
    strings: list[str] = []
    rows = []
    sources = []
    bounds = [0]
    for row, offsets in enumerate(find_word_offsets(known.texts)):
        word_count = len(offsets) - 1
        min_count = 1 if is_testable or word_count < 2 else 2
        chunk_count = max(round(word_count / windows.length), min_count)
        chunk_size = max(int(word_count / chunk_count / windows.segment_length + 0.5), 1)
        strings += cut_text(known.texts[row], offsets, chunk_count * chunk_size)
        source = known.source_id_by_chunk.get(known.ids[row], known.ids[row])
        for index in range(chunk_count):
            rows.append(row)
            sources.append(f"{source}#{0 if is_testable else 2 * index // chunk_count}")
            bounds.append(bounds[-1] + chunk_size)
    ids = tuple(map(str, range(len(rows))))
    chunks = replace(
        known.take(rows),
        texts=tuple("".join(strings[start:stop]) for start, stop in pairwise(bounds)),
        ids=ids,
        source_id_by_chunk=dict(zip(ids, sources, strict=True)),
    )
    return chunks, Corpus.from_texts(strings), np.array(bounds)


def _join_segments(segments: TextBatch, bounds: Ints) -> TextBatch:
    """The texts that consist of the `segments` between `bounds`, without tokenizing again."""
    words = replace(segments.words, starts=segments.words.starts[bounds])
    texts = TextBatch.from_tokens(words, extended_tokens=segments.extended_tokens)
    if segments.verbatim:
        texts.verbatim = _join_segments(segments.verbatim, bounds)
    return texts
