"""The result of `nature`, and its explanation."""

from collections.abc import Mapping
from dataclasses import asdict, astuple, dataclass, field
from typing import Any, Literal, TypeAlias

from textnature.preprocessing.boilerplate import Boilerplate
from textnature.stats.accuracy import Accuracy, Interval
from textnature.stats.order_structure import OrderStructure
from textnature.utils.frames import format_html_paragraph

Basis: TypeAlias = Literal["labels", "halves"]
# The last five are the reasons for which a verdict can be inconclusive.
Finding: TypeAlias = Literal[
    "structural", "keyword", "wide interval", "no signal", "no words", "few words", "few documents"
]

# Six documents have only ten balanced bipartitions, so one in ten would match by chance.
MIN_DOCUMENTS = 8
# The verdict is "keyword" if the whole interval of the gain in accuracy lies below this.
MAX_KEYWORD_GAIN = 0.05
_NO_SIGNAL_ADVICE = "Check the labels; --no-labels asks about the texts alone."


@dataclass(frozen=True)
class SampleSize:
    """`documents` were sampled out `of` the corpus's total, with a median length of `words`."""

    documents: int
    of: int
    words: int


@dataclass(frozen=True)
class Verdict:
    """Whether word order helps to distinguish the texts.

    Attributes
    ----------
    finding : str
        "structural", "keyword", or the reason why the verdict is inconclusive.
    basis : {"labels", "halves"}
        The target of the signal: the labels, or the similarity of the texts' first halves.
    threshold : float
        The order share from which the verdict is "structural", unless `accuracy` decides.
    measure : str
        The compressor.
    sample : SampleSize
        The size of the sample that decided: that of `accuracy`, if there is one.
    order_share_sample : SampleSize
        The size of the sample that the compressor measured.
    order_share : Interval or None
        The fraction of the signal that shuffling destroys; None without a signal.
    signal, shuffled_signal : float or None
        The correlation with the target before and after shuffling; None if not measured.
    signal_by_order : mapping of int to float
        The signal under ppm at each context order.
    accuracy : Accuracy or None
        Held-out accuracies, and the gain due to word order; None without enough labelled texts.
    order_structure : OrderStructure or None
        Without labels, the evidence of groups that differ only in word order, if there are any.
    required_documents : int or None
        The sample size that would decide a wide interval; None unless all documents were used.
    set_aside : tuple
        The boilerplate that was removed first.
    """

    finding: Finding
    basis: Basis
    threshold: float
    measure: str
    sample: SampleSize
    order_share_sample: SampleSize
    order_share: Interval | None = None
    signal: float | None = None
    shuffled_signal: float | None = None
    signal_by_order: Mapping[int, float] = field(default_factory=dict)
    accuracy: Accuracy | None = None
    order_structure: OrderStructure | None = None
    required_documents: int | None = None
    set_aside: tuple[Boilerplate, ...] = field(default=(), repr=False)

    @property
    def verdict(self) -> str:
        """One of "structural", "keyword" and "inconclusive"."""
        return self.finding if self.finding in ("structural", "keyword") else "inconclusive"

    @property
    def best_order(self) -> int | None:
        """The context order, in bytes, at which ppm gives the strongest signal."""
        return max(self.signal_by_order, key=self.signal_by_order.__getitem__, default=None)

    @property
    def explanation(self) -> str:
        """The finding in one sentence, then its evidence."""
        return self._format_messages()[0]

    @property
    def advice(self) -> str:
        """The recommended next step."""
        return self._format_messages()[1]

    def to_dict(self) -> dict[str, Any]:
        """Convert to the object that `textnature nature --json` prints."""
        null_share = dict.fromkeys(("estimate", "low", "high"))
        return {
            "verdict": self.verdict,
            "finding": self.finding,
            "accuracy": asdict(self.accuracy) if self.accuracy else None,
            "order_structure": asdict(self.order_structure) if self.order_structure else None,
            "order_share": asdict(self.order_share) if self.order_share else null_share,
            "threshold": self.threshold,
            "basis": self.basis,
            "compressor": self.measure,
            "signal": {"original": self.signal, "shuffled": self.shuffled_signal},
            "explanation": self.explanation,
            "advice": self.advice,
            "sample": asdict(self.sample),
            "order_share_sample": asdict(self.order_share_sample),
            "required_documents": self.required_documents,
            "signal_by_order": {str(order): value for order, value in self.signal_by_order.items()},
            "best_order": self.best_order,
            "set_aside": [asdict(shared) for shared in self.set_aside],
        }

    def _repr_html_(self) -> str:
        return format_html_paragraph(
            f"Verdict: {self.verdict}.", f"{self.explanation} {self.advice}"
        )

    def _format_messages(self) -> tuple[str, str]:
        """Return the explanation, and advice that names only a method that won on this corpus."""
        if self.accuracy:
            return self._format_accuracy_messages(self.accuracy)
        if structure := self.order_structure:
            return (
                "Compare these texts by word order: they form groups that a bag of words misses. "
                "Word order in one half of a text predicts that in the other (correlation "
                f"{structure.with_order:.2f}), far better than its words do "
                f"({structure.bag_of_words:.2f}).",
                "Group them with --measure pairs, which sees word order alone.",
            )
        is_labelled = self.basis == "labels"
        subject = "the labels apart" if is_labelled else "the texts' strongest groups apart"
        match self.finding:
            case "structural":
                return (
                    f"Keep the word order: it helps to tell {subject}. {self._format_share()}",
                    "To measure its worth in accuracy, label 20 texts from 8 or more sources.",
                )
            case "keyword":
                return (
                    f"Use a bag of words: the choice of words, not their order, tells {subject}. "
                    f"{self._format_share()}",
                    "A bag of words loses next to nothing here."
                    if is_labelled
                    else "A weaker grouping could still rest on order, which labels would show.",
                )
            case "wide interval":
                return (
                    "The evidence is too thin to say whether word order helps. "
                    f"{self._format_share()}",
                    self._format_size_advice(),
                )
            case "no signal" if is_labelled:
                return (
                    "Documents with the same label are no more alike than chance allows. "
                    "That leaves no signal for shuffling the words to destroy.",
                    _NO_SIGNAL_ADVICE,
                )
            case "no signal":
                return (
                    "The texts show no groups, by their words or by their order. "
                    "Those that are alike in their first halves are not alike in their second.",
                    "If you expect groups, label some texts to test them.",
                )
            case "no words":
                return (
                    "The documents are not made of words, so there are none to shuffle. "
                    f"As sequences of bytes, they differ most clearly at order {self.best_order}.",
                    f"Compare them with a compressor, as --measure ppm:{self.best_order} does.",
                )
            case "few words":
                words = f"{self.sample.words} word{'s' * (self.sample.words != 1)}"
                return (
                    "The documents are too short to test word order"
                    + (". " if is_labelled else " without labels. ")
                    + f"A typical one has {words}.",
                    "A single word has no order to test."
                    if is_labelled
                    else "Label 20 or more of them to measure what order is worth.",
                )
            case "few documents":
                return (
                    f"There are too few different documents to judge: {self.sample.documents}. "
                    "The verdict compares pairs, and needs at least eight.",
                    f"Add {MIN_DOCUMENTS - self.sample.documents} or more, or cut long ones into "
                    "pieces with --samples WORDS.",
                )

    def _format_accuracy_messages(self, accuracy: Accuracy) -> tuple[str, str]:
        estimate, low, high = (_format_points(value) for value in astuple(accuracy.gain))
        baseline = f"A bag of words gets {accuracy.bag_of_words:.0%}"
        if accuracy.shuffled >= max(accuracy.bag_of_words, accuracy.chance) + 0.01:
            baseline += f", or {accuracy.shuffled:.0%} with words that occur together"
        explanation = (
            f"{baseline}; word order adds {estimate} point{'s' * (estimate != '1')} "
            f"({low} to {high}). Word pairs get {accuracy.with_order:.0%} as written and "
            f"{accuracy.shuffled:.0%} on shuffled texts; chance is {accuracy.chance:.0%}."
        )
        if is_undecided(accuracy.gain) and self.verdict != "inconclusive":
            explanation += f" That leaves it open, so a compressor decides. {self._format_share()}"
        match self.finding:
            case "structural" if accuracy.gain.low == 0:
                return explanation, "Try word pairs: they lead here, though perhaps by chance."
            case "structural":
                return explanation, "Use a model that sees order: words with word pairs won here."
            case "keyword":
                return explanation, "Use a bag of words."
            case "no signal":
                advice = _NO_SIGNAL_ADVICE
                if self.required_documents:
                    advice = f"Check the labels. {self._format_size_advice()}"
                return f"{explanation} No model clearly beats chance.", advice
            case _ if accuracy.is_masked_by_imbalance and not is_undecided(accuracy.gain):
                return explanation, "Add texts of the rarer labels, which a bag of words misses."
            case _:
                return explanation, self._format_size_advice()

    def _format_size_advice(self) -> str:
        if self.required_documents:
            return (
                f"Add documents: all {self.sample.documents:,} usable ones were used, and it takes "
                f"about {self.required_documents:,} to decide."
            )
        if self.basis == "labels":
            return "The interval stays wide at the limit of the sample; test on your own task."
        return "Label some texts to measure what order is worth in accuracy."

    def _format_share(self) -> str:
        assert self.order_share
        estimate, low, high = (round(100 * value) for value in astuple(self.order_share))
        removed = f"{estimate}%" if estimate > 0 else "none"
        return (
            f"Shuffling the words removes {removed} of the signal (95% interval {low}% to "
            f"{high}%; order counts from {self.threshold:.0%})."
        )


def is_undecided(gain: Interval) -> bool:
    """Return whether `gain` allows both no gain and one that rules out "keyword"."""
    return gain.low == 0 and gain.high >= MAX_KEYWORD_GAIN


def _format_points(fraction: float) -> str:
    """Format as whole percentage points, with a decimal where a positive value would show as 0."""
    points = 100 * fraction
    return f"{max(points, 0.1):.1f}" if 0 < points < 0.95 else f"{points:.0f}"
