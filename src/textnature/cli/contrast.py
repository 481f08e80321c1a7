"""`textnature contrast`"""

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from cyclopts import Parameter

from textnature.cli.options import (
    DEFAULT_READ_OPTIONS,
    DEFAULT_RUN_OPTIONS,
    ReadOptions,
    RunOptions,
)
from textnature.cli.terminal import format_table

if TYPE_CHECKING:
    from textnature.api.contrast import Contrast


def contrast(
    path: Annotated[Path, Parameter(name="CORPUS", help="A labelled folder, table or archive.")],
    first: Annotated[str, Parameter(name="LABEL", help="The label to describe.")],
    other: Annotated[
        str | None, Parameter(name="OTHER", help="The label to compare with; by default the rest.")
    ] = None,
    /,
    *,
    output: Annotated[
        Path | None, Parameter(alias="-o", help="The file to write: .csv, .svg, .pdf or .png.")
    ] = None,
    top: Annotated[int, Parameter(help="Features of each kind to list for each label.")] = 20,
    reading: ReadOptions = DEFAULT_READ_OPTIONS,
    running: RunOptions = DEFAULT_RUN_OPTIONS,
) -> None:
    from textnature.api.contrast import contrast_labels
    from textnature.output.contrast import check_contrast_path, write_contrast

    if output:
        check_contrast_path(output)
    corpus = reading.read([path], output)
    with running.execution_context():
        result = contrast_labels(
            corpus, first, other, top=top, keep_shared_text=reading.keep_shared_text
        )
    lines = list(_format_contrast(result))
    if output:
        write_contrast(result, output)
        lines.append(f"Wrote {output}.")
    running.print_result(result.to_dict(), lines, corpus)


def _format_contrast(result: "Contrast") -> Iterator[str]:
    from textnature.figures.contrast import KIND_TITLES

    for label, size in result.sizes.items():
        for kind, title in KIND_TITLES.items():
            rows = [
                (entry.feature, entry.score, entry.zeta, entry.log_odds, *entry.rates.values())
                for entry in result.select_features(label, kind)
            ]
            if rows:
                yield f"{title} that favour {label} (n = {size:,}):"
                yield from format_table(("", "Score", "Zeta", "Log-odds", *result.sizes), rows)
                yield ""
    yield (
        "Rates are per 1,000 words, with equal weight for each text. "
        f"Zeta uses segments of about {result.segment_length:,} words."
    )
    yield from result.notes
