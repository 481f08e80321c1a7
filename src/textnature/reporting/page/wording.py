"""Sentences that the page and the terminal summary share."""

import re
import shlex
from collections import Counter
from collections.abc import Iterable

from textnature.measures.specs import MEASURE_SPECS
from textnature.output import NO_LABEL
from textnature.preprocessing.boilerplate import describe_boilerplate
from textnature.reporting.result_format import Attribution, Result

_HEADLINES = {
    "structural": "Word order matters here",
    "keyword": "It is the words, not their order",
    "inconclusive": "No clear answer on word order",
}
_MAX_LISTED_PREDICTIONS = 4
# A whole label that stands for a missing one: "Unknown author" matches, "unknown error" does not.
_PLACEHOLDER_LABEL = re.compile(
    r"""(authors?\ )?
    (un(known|labell?ed|attributed|assigned|certain|classified|categori[sz]ed|identified)
    |disputed|contested|questioned|doubtful|dubious|dubia|anon(ymous|yme?|imo)?|anónimo
    |inconnue?|unbekannt|desconocido|sconosciuto|onbekend|tbd|n/a|\?+)
    (\ (authors?|authorship|texts?|papers|works|documents|label|category))?""",
    re.VERBOSE,
)


def format_count(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def format_percent(fraction: float) -> str:
    return f"{round(100 * fraction)}%".replace("-", "−")


def split_explanation(result: Result) -> tuple[str, str]:
    """Return the verdict's headline and the remaining sentences."""
    # In results from before `accuracy`, the first sentence is not written as a headline.
    if "accuracy" not in result:
        return _HEADLINES[result["verdict"]], result["explanation"]
    headline, _, remainder = result["explanation"].partition(". ")
    return f"{headline}.", remainder


def describe_corpus(result: Result) -> list[str]:
    corpus = result["corpus"]
    documents = result["documents"]
    labels = [document["label"] for document in documents if "label" in document]
    label_summary = format_count(len(set(labels)), "label") if labels else "no labels"
    if labels and corpus["label_source"]:
        label_summary += f" from {corpus['label_source']}"
    if 0 < len(labels) < len(documents):
        label_summary += f" ({len(documents) - len(labels):,} unlabelled)"
    return [
        format_count(len(documents), "document"),
        format_count(corpus["words"], "word"),
        label_summary,
    ]


def describe_measure(measure: str) -> str:
    """Return a description such as "shared keywords (tfidf)"."""
    spec = MEASURE_SPECS.get(measure.partition(":")[0])
    return f"{spec.description} ({measure})" if spec else measure


def describe_set_aside(result: Result) -> str:
    return "".join(describe_boilerplate(passage["characters"] for passage in result["set_aside"]))


def describe_predictions(result: Result) -> str:
    label_counts = Counter(
        document["predicted_label"] or NO_LABEL
        for document in result["documents"]
        if "predicted_label" in document
    )
    top_labels = [
        f"{label} ({count:,})" for label, count in label_counts.most_common(_MAX_LISTED_PREDICTIONS)
    ]
    others = ", and others" if len(label_counts) > len(top_labels) else ""
    subject = format_count(label_counts.total(), "unlabelled document")
    return f"Predicted for the {subject}: {', '.join(top_labels)}{others}."


def describe_attribution(attribution: Attribution) -> str:
    method = f"The predictions rest on {describe_measure(attribution['measure'])}"
    if attribution["accuracy"] is None:
        return f"{method}; too few documents are labelled to test that."
    tested = format_count(attribution["tested"], "labelled document")
    accuracy = format_percent(attribution["accuracy"])
    return f"{method}. That is right for {accuracy} of {tested}, each held out in turn."


def find_placeholder_label(labels: Iterable[str | None]) -> str | None:
    """Return the most frequent label that means "unknown", if two others remain to predict."""
    label_counts = Counter(filter(None, labels))
    if len(label_counts) < 3:
        return None
    for label, _ in label_counts.most_common():
        if _PLACEHOLDER_LABEL.fullmatch(re.sub(r"[\s_.()\[\]-]+", " ", label.lower()).strip()):
            return label
    return None


def describe_unlabelled_hint(labels: Iterable[str | None]) -> str:
    """Suggest --unlabelled for a label that means "unknown"; return "" if there is none."""
    label = find_placeholder_label(labels)
    if label is None:
        return ""
    # A separate argument that starts with a hyphen would be parsed as an option.
    separator = "=" if label.startswith("-") else " "
    return (
        f"“{label}” counts as a label like any other. To predict labels for its documents instead, "
        f"add --unlabelled{separator}{shlex.quote(label)}"
    )
