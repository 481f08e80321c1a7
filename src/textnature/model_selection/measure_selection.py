"""Unsupervised selection of a measure."""

from dataclasses import dataclass

from textnature.clustering.algorithms import cluster_points
from textnature.clustering.reduced_features import ReducedFeatures
from textnature.clustering.text_clusters import MIN_WORDS_FOR_STYLE, count_typical_words
from textnature.exceptions import InputError
from textnature.measures.registry import Measure, parse_measure
from textnature.metrics.partitions import score_partition
from textnature.model_selection.split_half import SplitHalfSample
from textnature.stats.order_structure import find_order_structure
from textnature.stats.sampling import MAX_MEAN_WORD_LENGTH
from textnature.text.batch import TextBatch

INTENTS = ("auto", "topic", "style")
_TOPIC_MEASURE = "tfidf"
_STYLE_MEASURE = "delta+chars"
_COMPRESSION_MEASURE = "ppm:6"
_BIGRAM_MEASURE = "pairs"

_MIN_EQUIVALENT_AMI = 0.95
# Long texts are clustered by topic only with this many texts, and this ratio of keyword
# correlation to function word correlation.
_MIN_TEXTS_FOR_TOPIC = 12
_MIN_KEYWORD_RATIO = 5


@dataclass(frozen=True)
class MeasureChoice:
    """The selected measure. `by` is "topic", "style" or "order"; `reason` is one sentence."""

    measure: str
    by: str
    reason: str


def check_intent(by: str) -> None:
    if by not in INTENTS:
        raise InputError(f"Cannot group by {by!r}; for `by`, use {', '.join(INTENTS)}.")


def choose_measure(texts: TextBatch, by: str = "auto", seed: int = 0) -> MeasureChoice:
    """Select the measure for the intent `by`, or from split-half statistics if it is "auto"."""
    check_intent(by)
    if texts.binary:
        reason = "The files are read as bytes, which only a compressor compares."
        return _make_choice(_COMPRESSION_MEASURE, reason)
    sample = SplitHalfSample.from_texts(texts)
    if not _has_words(sample.excerpts):
        reason = "The texts have no ordinary words, so a compressor compares them."
        return _make_choice(_COMPRESSION_MEASURE, reason)
    if by != "auto":
        measure = _TOPIC_MEASURE if by == "topic" else _STYLE_MEASURE
        return _make_choice(measure, f"Grouping by {by} was asked for.")
    return _choose_order_measure(sample, seed) or _choose_topic_or_style(texts, sample)


def make_explicit_choice(measure: Measure) -> MeasureChoice:
    """Record a measure that the user specified."""
    return _make_choice(str(measure), f"The measure {measure} was asked for.")


def _make_choice(measure: str, reason: str) -> MeasureChoice:
    by = parse_measure(measure).spec.intent
    return MeasureChoice(measure, by, reason)


def _has_words(texts: TextBatch) -> bool:
    """Return False for single tokens, sequences and unspaced codes, but not unspaced scripts."""
    fields = " ".join(texts.strings).split()
    character_count = sum(map(len, fields))
    word_counts = texts.words.word_counts
    if word_counts.mean() < 1.5 or character_count >= MAX_MEAN_WORD_LENGTH * word_counts.sum():
        return False
    is_unspaced = character_count >= MAX_MEAN_WORD_LENGTH * len(fields)
    return not (is_unspaced and texts.language is None and all(map(str.isascii, fields)))


def _choose_order_measure(sample: SplitHalfSample, seed: int) -> MeasureChoice | None:
    texts = sample.excerpts
    structure = find_order_structure(texts, sample.halves)
    if structure is None:
        return None
    # A compressor captures longer patterns than bigrams, but is more sensitive to topic.
    compression_labels, bigram_labels = (
        cluster_points(
            ReducedFeatures.from_pairwise(
                parse_measure(name).fit_distance(texts), texts.unique_rows
            ),
            seed=seed,
        )
        for name in (_COMPRESSION_MEASURE, _BIGRAM_MEASURE)
    )
    ami = score_partition(compression_labels.tolist(), bigram_labels.tolist()).ami
    return _make_choice(
        _COMPRESSION_MEASURE if ami >= _MIN_EQUIVALENT_AMI else _BIGRAM_MEASURE,
        "The texts fall into groups that their word order reveals (correlation "
        f"{structure.with_order:.2f}) and their choice of words does not "
        f"({structure.bag_of_words:.2f}).",
    )


def _choose_topic_or_style(texts: TextBatch, sample: SplitHalfSample) -> MeasureChoice:
    word_count = count_typical_words(texts)
    prefix = f"A typical text has {word_count:,} {'word' if word_count == 1 else 'words'}"
    if word_count < MIN_WORDS_FOR_STYLE:
        reason = f"{prefix}, enough to show its keywords but not a steady style."
        return _make_choice(_TOPIC_MEASURE, reason)
    if len(sample.excerpts) < _MIN_TEXTS_FOR_TOPIC:
        return _make_choice(_STYLE_MEASURE, f"{prefix}, enough to show a steady style.")
    style_correlation = sample.correlate_function_words()
    topic_correlation = sample.correlate_keywords()
    if topic_correlation > _MIN_KEYWORD_RATIO * max(style_correlation, 1 / len(sample.excerpts)):
        return _make_choice(
            _TOPIC_MEASURE,
            "The texts are long, but their two halves agree on which are alike by keywords "
            f"(correlation {topic_correlation:.2f}) far more than by function words "
            f"({style_correlation:.2f}).",
        )
    return _make_choice(
        _STYLE_MEASURE,
        f"{prefix}, enough to show a steady style, and the texts' two halves agree on which are "
        f"alike by function words alone (correlation {style_correlation:.2f}), so topic is not "
        "all they share.",
    )
