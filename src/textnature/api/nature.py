"""The verdict: whether word order helps to distinguish the texts."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from textnature.corpus.corpus import Corpus, as_corpus
from textnature.measures.registry import Measure, parse_compressor
from textnature.model_selection.split_half import SplitHalfSample
from textnature.preprocessing.boilerplate import remove_boilerplate
from textnature.stats.accuracy import estimate_accuracy
from textnature.stats.decision import add_required_documents, classify_gain, classify_share
from textnature.stats.labelled_sample import draw_labelled_samples
from textnature.stats.order_share import measure_order_share
from textnature.stats.order_structure import find_order_structure
from textnature.stats.sampling import MAX_DOCUMENTS, Sample, draw_sample
from textnature.stats.signal import Signal
from textnature.stats.verdict import MIN_DOCUMENTS, Basis, SampleSize, Verdict, is_undecided
from textnature.text.batch import TextBatch
from textnature.text.words import TokenizedTexts
from textnature.utils.parallel import limit_threads
from textnature.utils.progress import track_stage
from textnature.utils.seeds import check_seed

_THRESHOLDS = {"labels": 0.10, "halves": 0.05}
_CONTEXT_ORDERS = range(1, 7)
_DEFAULT_MEASURE = "ppm:6"
# Median words per document. Shorter halves agree on word positions and on little else.
_MIN_WORDS = {"labels": 2, "halves": 20}
# The second sample of an undecided order share may cost this many times as much as the first.
_RETRY_COST_FACTOR = 4


def nature(
    corpus: Corpus | Iterable[str],
    *,
    measure: str = _DEFAULT_MEASURE,
    length_correction: bool = True,
    keep_shared_text: bool = False,
    seed: int = 0,
    jobs: int | None = None,
) -> Verdict:
    """Measure whether word order helps to distinguish the texts.

    With labels, the verdict rests on the held-out accuracy that order adds to a bag of words.
    Without, it rests on a test for groups that differ only in order, and on the fraction of a
    compressor's signal that shuffling destroys. Large corpora and long texts are sampled.

    Parameters
    ----------
    corpus : Corpus or iterable of str
        At least two documents; fewer than eight give an inconclusive verdict.
    measure : str, default="ppm:6"
        The compressor of the order share.
    length_correction : bool, default=True
        Remove the dependence of the distances on document length.
    keep_shared_text : bool, default=False
        Keep licenses, mail headers and templates, which are otherwise removed first.
    seed : int, default=0
        Seed of the shuffles. The sample does not depend on it.
    jobs : int, optional
        Maximum number of cores.

    Returns
    -------
    Verdict
        The verdict, the accuracies and the order share with intervals, an explanation and advice.

    Raises
    ------
    InputError
        If there are fewer than two documents, `measure` is not a compressor, or `seed` or `jobs` is
        out of range.

    Examples
    --------
    >>> nature(["too few", "texts to judge"]).verdict
    'inconclusive'
    """
    check_seed(seed)
    compressor = parse_compressor(measure)
    corpus = as_corpus(corpus)
    corpus.require_documents(2, "a verdict")
    corpus, boilerplate = remove_boilerplate(corpus, keep_shared_text)
    with limit_threads(jobs):
        verdict, _ = compute_verdict(
            corpus, TextBatch.from_corpus(corpus), length_correction, seed, compressor
        )
    return replace(verdict, set_aside=boilerplate)


def compute_verdict(
    corpus: Corpus,
    texts: TextBatch,
    length_correction: bool,
    seed: int,
    measure: Measure | None = None,
) -> tuple[Verdict, Sample]:
    """The verdict on a preprocessed `corpus` and its `texts`, and the order share's sample."""
    measure = measure or parse_compressor(_DEFAULT_MEASURE)
    with track_stage("Verdict"):
        sample = draw_sample(texts, corpus.labels, measure.window)
        verdict = _evaluate_share(sample, len(corpus), measure, length_correction, seed)
        if verdict.finding in ("few documents", "no words"):
            return verdict, sample
        if verdict.basis == "halves":
            split = SplitHalfSample.from_texts(texts)
            if structure := find_order_structure(split.excerpts, split.halves):
                size = _get_sample_size(split.excerpts.words, len(corpus))
                verdict = replace(verdict, sample=size, order_structure=structure)
                return replace(verdict, finding="structural"), sample
        elif verdict.finding != "few words":
            verdict = _add_accuracy(verdict, corpus, texts, seed)
            if verdict.accuracy:
                return verdict, sample
        if verdict.finding == "wide interval":
            larger = draw_sample(texts, corpus.labels, measure.window, _RETRY_COST_FACTOR)
            if len(larger.texts) > len(sample.texts):
                sample = larger
                verdict = _evaluate_share(sample, len(corpus), measure, length_correction, seed)
        if sample.is_exhaustive:
            verdict = add_required_documents(verdict, MAX_DOCUMENTS)
        return verdict, sample


def _evaluate_share(
    sample: Sample, document_count: int, measure: Measure, length_correction: bool, seed: int
) -> Verdict:
    """Return the verdict of the order share alone."""
    basis: Basis = "halves" if sample.label_codes is None else "labels"
    size = _get_sample_size(sample.texts.words, document_count)
    verdict = Verdict("few documents", basis, _THRESHOLDS[basis], str(measure), size, size)
    if size.documents < MIN_DOCUMENTS:
        return verdict
    signal = Signal(sample, measure, length_correction)
    verdict = replace(verdict, signal_by_order=signal.score_orders(_CONTEXT_ORDERS))
    if not sample.has_words():
        return replace(verdict, finding="no words")
    if size.words < _MIN_WORDS[basis]:
        return replace(verdict, finding="few words")
    original, shuffled, share = measure_order_share(signal, basis == "labels", seed)
    return replace(
        verdict,
        finding=classify_share(share, verdict.threshold),
        order_share=share,
        signal=original,
        shuffled_signal=shuffled,
    )


def _add_accuracy(share_verdict: Verdict, corpus: Corpus, texts: TextBatch, seed: int) -> Verdict:
    """Cross-validate on growing samples until the gain decides; unchanged with too few texts."""
    verdict = share_verdict
    share_finding = share_verdict.finding
    # The share's interval treats chunks as independent, so it is too narrow to decide on them.
    if corpus.source_id_by_chunk and share_finding != "no signal":
        share_finding = "wide interval"
    for sample in draw_labelled_samples(corpus, texts):
        accuracy, has_signal = estimate_accuracy(sample, seed)
        finding = classify_gain(accuracy.gain, has_signal, share_finding)
        if finding == "keyword" and accuracy.is_masked_by_imbalance:
            finding = "wide interval"
        verdict = replace(
            share_verdict,
            finding=finding,
            sample=_get_sample_size(sample.words, len(corpus)),
            accuracy=accuracy,
        )
        if sample.is_exhaustive:
            verdict = add_required_documents(verdict)
        if verdict.verdict != "inconclusive" and not is_undecided(accuracy.gain):
            break
    return verdict


def _get_sample_size(words: TokenizedTexts, document_count: int) -> SampleSize:
    return SampleSize(len(words), document_count, int(np.median(words.word_counts)))
