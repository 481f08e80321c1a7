"""An attribution as lines for the terminal."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from typing import TYPE_CHECKING

from textnature.cli.terminal import format_table
from textnature.output import NO_LABEL

if TYPE_CHECKING:
    from textnature.model.predictions import Attribution, Rolling

_MAX_ROWS = 40
_MAX_LISTED_COUNT = 10


def format_predictions(result: "Attribution", names: Mapping[str, str]) -> Iterator[str]:
    def format_label(label: str | None) -> str:
        return NO_LABEL if label is None else f"{label}: {names[label]}" if names else label

    if len(names) == 1:
        yield "The earlier run found a single group, so there are no groups to choose between."
    elif result.accuracy is None:
        yield f"Measured by {result.measure}, untested: no label has two separate texts."
    else:
        best = f", chosen among {len(result.trials)} measures" if result.trials else ""
        yield (
            f"Measured by {result.measure}{best}. It gives {result.accuracy:.0%} of "
            f"{result.tested:,} known documents their own label when each is held out."
        )
    if not names:
        yield from _format_accuracies(result)
    if len(result.predictions) <= _MAX_ROWS:
        rows = (
            (
                entry.id,
                "" if entry.probability is None else entry.probability,
                entry.margin,
                format_label(entry.label),
                "" if entry.label else format_label(entry.nearest),
            )
            for entry in result.predictions
        )
        has_rejections = any(entry.label is None for entry in result.predictions)
        probability_header = "" if result.accuracy is None else "Probability"
        nearest_header = "Nearest" if has_rejections else ""
        header = "Document", probability_header, "Margin", "Predicted", nearest_header
        yield from format_table(header, rows)
    else:
        label_counts = Counter(
            format_label(entry.label) for entry in result.predictions
        ).most_common(_MAX_ROWS)
        yield from format_table(
            ("Documents", "Predicted"), ((count, label) for label, count in label_counts)
        )
        yield f"-o and --json give the prediction for each of the {len(result.predictions):,}."
    if not result.detects_strangers and len(names) != 1:
        yield (
            f'There are too few known texts to learn when to answer "{NO_LABEL}"; '
            "give each label two or more."
        )
    overlapping = [entry for entry in result.predictions if entry.overlaps]
    for entry in overlapping[:_MAX_LISTED_COUNT]:
        sources = ", ".join(f"{overlap.id} ({overlap.share:.0%})" for overlap in entry.overlaps)
        yield f"{entry.id} shares passages with known texts, which sways its label: {sources}."
    if len(overlapping) > _MAX_LISTED_COUNT:
        yield f"--json lists the overlaps of all {len(overlapping):,} such documents."
    if result.rolling:
        yield from _format_change_points(result.rolling, format_label)


def _format_accuracies(result: "Attribution") -> Iterator[str]:
    if result.baseline is None:
        return
    accuracies = sorted(
        (entry.accuracy, label, entry.tested)
        for label, entry in result.accuracy_by_label.items()
        if entry.accuracy is not None
    )
    scope = f"The {_MAX_LISTED_COUNT} weakest" if accuracies[_MAX_LISTED_COUNT:] else "By label"
    cells = ", ".join(
        f"{label} {accuracy:.0%} of {count:,}"
        for accuracy, label, count in accuracies[:_MAX_LISTED_COUNT]
    )
    yield f"Always answering the commonest label gives {result.baseline:.0%}. {scope}: {cells}."
    if untested := result.untested_labels:
        remainder = f", and {len(untested) - _MAX_ROWS:,} more" if untested[_MAX_ROWS:] else ""
        yield f"Untested, for lack of a second text: {', '.join(untested[:_MAX_ROWS])}{remainder}."


def _format_change_points(
    rolling: "Rolling", format_label: Callable[[str | None], str]
) -> Iterator[str]:
    rejected_count = sum(window.label is None for window in rolling.windows)
    yield (
        f"Windows of {rolling.window:,} words, {rolling.step:,} apart: {len(rolling.windows):,}, "
        f'of which {rejected_count:,} got "{NO_LABEL}". '
        f"Change points: {len(rolling.change_points):,}."
    )
    rows = [
        (point.id, point.word, format_label(point.before), format_label(point.after))
        for point in rolling.change_points[:_MAX_ROWS]
    ]
    if rows:
        yield from format_table(("Document", "Word", "Before", "After"), rows)
        yield "Before and After are the nearest labels, even where the windows are rejected."
    lengths = {window.id: window.end for window in rolling.windows}
    if short_ids := [id for id, length in lengths.items() if length < 2 * rolling.window]:
        yield (
            f"Texts shorter than two windows, in which a change would hardly show: "
            f"{len(short_ids):,}, such as {short_ids[0]}."
        )
