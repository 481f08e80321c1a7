"""`textnature distance`"""

from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from textnature.cli.options import (
    DEFAULT_READ_OPTIONS,
    DEFAULT_RUN_OPTIONS,
    MEASURES_HELP,
    CorpusPaths,
    LengthCorrection,
    PastWindow,
    ReadOptions,
    RunOptions,
    SchedulerAddress,
)


def distance(
    paths: CorpusPaths,
    /,
    *,
    output: Annotated[
        Path,
        Parameter(alias="-o", help="The file to write: .npy, .csv, .txt, .nex, .phy or .dmat."),
    ],
    measure: Annotated[str, Parameter(help=f"{MEASURES_HELP}.")] = "ppm:6",
    neighbours: Annotated[
        int | None,
        Parameter(help="List this many nearest documents for each, as CSV, instead of a matrix."),
    ] = None,
    approximate: Annotated[
        bool,
        Parameter(
            help="With --neighbours, compress only likely pairs. It misses a few neighbours."
        ),
    ] = False,
    length_correction: LengthCorrection = None,
    past_window: PastWindow = False,
    scheduler: SchedulerAddress = None,
    reading: ReadOptions = DEFAULT_READ_OPTIONS,
    running: RunOptions = DEFAULT_RUN_OPTIONS,
) -> None:
    from textnature.api.distances import AllPairs, check_approximate
    from textnature.linalg.distance_matrix import describe_measure
    from textnature.output.large import write_neighbors, write_tiles
    from textnature.output.matrices import check_matrix_path, write_matrix
    from textnature.output.matrices.npy import get_names_path
    from textnature.output.suffixes import check_suffix
    from textnature.storage.destinations import check_output_file
    from textnature.storage.writing import create_manifest

    check_approximate(approximate, neighbours, measure, scheduler)
    if neighbours is None:
        check_matrix_path(output)
    else:
        check_suffix(output, (".csv",), "neighbours")
    corpus = reading.read(paths, output)
    if output.suffix.lower() == ".npy":
        check_output_file(get_names_path(output), corpus.sources)
    if any(output.resolve().is_relative_to(path.resolve()) for path in paths):
        create_manifest(output.parent)  # A later run must not read the output as a document.
    pairs = AllPairs.from_corpus(corpus, measure, bool(length_correction), past_window, scheduler)
    with running.execution_context():
        if neighbours is not None:
            write_neighbors(pairs.find_neighbors(neighbours, approximate), corpus.ids, output)
        elif output.suffix.lower() == ".npy":
            write_tiles(pairs.iter_tiles(), corpus.ids, output)
        else:
            write_matrix(pairs.compute_matrix(), output)
    provenance = {
        "measure": str(pairs.measure),
        "length_corrected": pairs.length_corrected,
        "past_window": pairs.past_window,
    }
    content_name = "distances" if neighbours is None else "nearest neighbours"
    if approximate:
        provenance["approximate"] = True
        content_name = f"approximate {content_name}"
    details = describe_measure(str(pairs.measure), pairs.length_corrected, pairs.past_window)
    line = f"Wrote the {content_name} of {len(corpus):,} documents ({details}) to {output}."
    running.print_result(
        {"output": str(output), "documents": len(corpus), **provenance}, [line], corpus
    )
