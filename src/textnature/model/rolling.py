"""Rolling attribution: a prediction for each window of a text, and where the label changes."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import groupby, pairwise
from typing import NamedTuple

import numpy as np

from textnature.authorship.change_points import find_change_points
from textnature.authorship.segment_similarity import compute_segment_gram
from textnature.classification.classifier import compute_softmax
from textnature.corpus.corpus import Corpus
from textnature.feature_extraction.features import FeatureMatrix
from textnature.model.model import Model
from textnature.model.pooling import average_rows, iterate_batches, stack_matrices
from textnature.model.predictions import ChangePoint, Rolling, Window
from textnature.model.unknown_authors import MIN_PRESENCE
from textnature.model.windows import Windows
from textnature.preprocessing.chunking import divide_evenly
from textnature.utils.arrays import BoolArray, Floats, Ints

_WORDS_PER_BATCH = 1_000_000
# The search for changes is quadratic, so a text with more segments has them averaged in blocks.
_MAX_BLOCK_COUNT = 2000


@dataclass(frozen=True, eq=False)
class WindowModel:
    """A model, and how to apply it to windows. The defaults suit one of whole texts."""

    model: Model
    # Whether it was fitted on means of segments, so that overlapping windows share their features.
    is_pooled: bool = False
    # From `fit_nuisance_basis`.
    nuisance_basis: Floats | None = None
    # If pooled, a window whose nearest label is less probable is rejected.
    min_probability: float = 0


class _Segments(NamedTuple):
    """The segments of one text."""

    # (segments, labels) and (segments,). The scores are None unless the model is pooled.
    scores: Floats | None
    is_novel: BoolArray
    # The mean features of each block, and its first segment followed by the segment count.
    blocks: FeatureMatrix
    block_bounds: Ints


class _Decisions(NamedTuple):
    """Each has a row for each window."""

    label_indices: Ints
    is_accepted: BoolArray
    probabilities: Floats
    scores: Floats


def attribute_windows(source: WindowModel, windows: Windows, cleaned: Corpus) -> Rolling:
    """Predict each window, and find the changes in each text.

    `cleaned` has the texts of `windows` without boilerplate.
    """
    labels = list(map(str, source.model.labels))
    entries = []
    change_points = []
    for row, segments, decisions in _predict_texts(source, windows, cleaned):
        id = windows.corpus.ids[row]
        columns = (*windows.get_spans(row), *decisions[:3])
        entries += [
            Window(
                id, start, end, labels[label] if is_accepted else None, labels[label], round(p, 3)
            )
            for start, end, label, is_accepted, p in zip(
                *(c.tolist() for c in columns), strict=True
            )
        ]
        scores = segments.scores
        if scores is None:
            scores = windows.interpolate_segments(row, decisions.scores)
        bounds = segments.block_bounds
        # A leading or trailing license is left out.
        start, stop = windows.find_segments_within(row, cleaned.texts[row])
        blocks = np.flatnonzero((bounds[:-1] >= start) & (bounds[1:] <= stop))
        changes = find_change_points(
            (np.add.reduceat(scores, bounds[:-1]) / np.diff(bounds)[:, None])[blocks],
            compute_segment_gram(segments.blocks.take(blocks), source.nuisance_basis),
            windows.segment_length * float(np.diff(bounds).mean()),
            windows.length,
            is_smoothed=not source.is_pooled,
        )
        words = windows.segment_bounds[row][bounds[blocks]].tolist()
        change_points += [
            ChangePoint(id, words[index], labels[before], labels[after])
            for index, before, after in changes
        ]
    return Rolling(windows.length, windows.step, tuple(entries), tuple(change_points))


def skip_boilerplate(model: Model) -> Model:
    """A copy for texts that are known to have no boilerplate, since the search for it is slow."""
    return replace(model, preprocessor=replace(model.preprocessor, shingles=None))


def _predict_texts(
    source: WindowModel, windows: Windows, cleaned: Corpus
) -> Iterator[tuple[int, _Segments, _Decisions]]:
    """For each text. Consecutive texts are vectorized in batches."""
    sizes = np.array([len(bounds) - 1 for bounds in windows.segment_bounds])
    batch_indices = (np.cumsum(sizes) - sizes) // _MAX_BLOCK_COUNT
    for (_, is_clean), group in groupby(
        range(len(sizes)),
        lambda row: (batch_indices[row], cleaned.texts[row] == windows.corpus.texts[row]),
    ):
        rows = list(group)
        model = skip_boilerplate(source.model) if is_clean else source.model
        segments = list(_vectorize_segments(model, windows, rows, source.is_pooled))
        if source.is_pooled:
            decisions = map(partial(_decide_from_segments, source, windows), rows, segments)
            yield from zip(rows, segments, decisions, strict=True)
        else:
            yield from zip(rows, segments, _classify_windows(model, windows, rows), strict=True)


def _classify_windows(model: Model, windows: Windows, rows: Sequence[int]) -> Iterator[_Decisions]:
    """Predict each window from its own text."""
    bounds = windows.bounds[rows[0] : rows[-1] + 2]
    batch_size = max(_WORDS_PER_BATCH // windows.length, 1)
    parts = []
    for start in range(bounds[0], bounds[-1], batch_size):
        texts = windows.extract_texts(np.arange(start, min(start + batch_size, bounds[-1])))
        outcome = model.classify(model.preprocess(Corpus.from_texts(texts))[0])
        parts.append([getattr(outcome, name) for name in _Decisions._fields])
    columns = list(map(np.concatenate, zip(*parts, strict=True)))
    for start, stop in pairwise(bounds - bounds[0]):
        yield _Decisions(*(column[start:stop] for column in columns))


def _vectorize_segments(
    model: Model, windows: Windows, rows: Sequence[int], is_pooled: bool
) -> Iterator[_Segments]:
    strings = [windows.extract_segments(row) for row in rows]
    texts, _ = model.preprocess(Corpus.from_texts(text for parts in strings for text in parts))
    block_bounds = [divide_evenly(n, min(n, _MAX_BLOCK_COUNT)) for n in map(len, strings)]
    block_sizes = np.concatenate([np.diff(bounds) for bounds in block_bounds])
    groups = np.split(np.arange(len(texts)), np.cumsum(block_sizes)[:-1])
    score_parts = []
    zero_masks = []
    block_parts = []
    for matrix, sizes in iterate_batches(model.vectorize(texts, None), groups):
        if is_pooled:
            score_parts.append(model.classifier.decide(matrix).scores)
        zero_masks.append(matrix.find_zero_rows())
        block_parts.append(average_rows(matrix, sizes))
    scores = np.vstack(score_parts) if is_pooled else None
    is_novel = model.assess_vocabulary(texts)[1] | np.concatenate(zero_masks)
    blocks = stack_matrices(block_parts)
    segment_spans = pairwise(np.cumsum([0, *map(len, strings)]))
    block_spans = pairwise(np.cumsum([0, *(len(bounds) - 1 for bounds in block_bounds)]))
    for bounds, span, block_span in zip(block_bounds, segment_spans, block_spans, strict=True):
        indices = slice(*span)
        text_scores = None if scores is None else scores[indices]
        yield _Segments(text_scores, is_novel[indices], blocks.take(np.arange(*block_span)), bounds)


def _decide_from_segments(
    source: WindowModel, windows: Windows, row: int, segments: _Segments
) -> _Decisions:
    """The classifier is linear, so a window's scores are the mean of its segments' scores."""
    assert segments.scores is not None
    model = source.model
    means = windows.average_segments(row, np.column_stack([segments.scores, segments.is_novel]))
    scores = means[:, :-1]
    is_novel = means[:, -1] > 0.5
    label_indices = scores.argmax(axis=1)
    scores[is_novel] = 0
    probabilities = compute_softmax(scores / model.classifier.temperature).max(axis=1)
    is_accepted = ~is_novel & (probabilities >= source.min_probability)
    if model.unknown_authors:
        presence = model.unknown_authors.estimate_presence(scores)
        probabilities *= presence
        is_accepted &= presence >= MIN_PRESENCE
    elif model.classifier.thresholds is not None:
        is_accepted &= scores.max(axis=1) > model.classifier.thresholds[label_indices]
    return _Decisions(label_indices, is_accepted, probabilities, scores)
