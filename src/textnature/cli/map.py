"""`textnature map`"""

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from cyclopts import Parameter

from textnature.cli.options import (
    DEFAULT_READ_OPTIONS,
    DEFAULT_RUN_OPTIONS,
    CorpusOrMatrix,
    LengthCorrection,
    OptionalMeasure,
    PastWindow,
    ReadOptions,
    RunOptions,
)
from textnature.cli.terminal import format_table
from textnature.corpus.corpus import Corpus

if TYPE_CHECKING:
    from textnature.api.map import MapResult

_MAX_POINT_ROWS = 50


def map(
    paths: CorpusOrMatrix,
    /,
    *,
    output: Annotated[
        Path | None, Parameter(alias="-o", help="The file to write: .csv, .svg, .pdf or .png.")
    ] = None,
    measure: OptionalMeasure = None,
    method: Annotated[
        Literal["tsne", "classical", "stress"],
        Parameter(help="t-SNE keeps neighbours; classical scaling and stress MDS keep distances."),
    ] = "tsne",
    length_correction: LengthCorrection = None,
    past_window: PastWindow = False,
    reading: ReadOptions = DEFAULT_READ_OPTIONS,
    running: RunOptions = DEFAULT_RUN_OPTIONS,
) -> None:
    from textnature.api.map import project_corpus, project_matrix
    from textnature.cli.sources import read_source, reject_text_options, resolve_measure
    from textnature.output.maps import MAP_COLUMNS, check_map_path, get_map_rows, write_map

    if output:
        check_map_path(output)
    source = read_source(paths, reading, output)
    with running.execution_context():
        if isinstance(source, Corpus):
            source.require_documents(2, "a map")
            source, measure, is_corrected = resolve_measure(
                source, reading, measure, length_correction, running.seed
            )
            result = project_corpus(
                source,
                measure,
                method,
                running.seed,
                length_correction=is_corrected,
                past_window=past_window,
            )
        else:
            reject_text_options(paths[0], measure=measure, length_correction=length_correction)
            result = project_matrix(source, method, running.seed)
        if output:
            write_map(result, output)
    summary = {
        "method": result.method,
        "silhouette": result.silhouette,
        "documents": [dict(zip(MAP_COLUMNS, row, strict=True)) for row in get_map_rows(result)],
        "measure": result.measure,
        "length_corrected": result.length_corrected,
        "past_window": result.past_window,
        "output": output and str(output),
    }
    running.print_result(
        summary, _format_map(result, output), source if isinstance(source, Corpus) else None
    )


def _format_map(result: "MapResult", output: Path | None) -> Iterator[str]:
    if output is None and len(result.ids) <= _MAX_POINT_ROWS:
        yield from format_table(["id", "x", "y"], zip(result.ids, *result.points.T, strict=True))
        yield ""
    yield f"{result.title}: {'; '.join(result.caption_parts)}."
    yield f"Wrote {output}." if output else "Add -o map.svg to draw it, or -o map.csv to save it."
