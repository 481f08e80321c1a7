"""`textnature analyze`"""

from collections.abc import Iterator
from dataclasses import asdict, replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from cyclopts import Parameter

from textnature.cli.cluster import format_clustering
from textnature.cli.cluster_options import DEFAULT_CLUSTER_OPTIONS, ClusterOptions
from textnature.cli.nature import format_verdict
from textnature.cli.options import (
    DEFAULT_READ_OPTIONS,
    DEFAULT_RUN_OPTIONS,
    ReadOptions,
    RunOptions,
    list_inputs,
)
from textnature.cli.predictions import format_predictions
from textnature.cli.report import NoExcerpts
from textnature.cli.terminal import print_notes
from textnature.cli.trends import DEFAULT_TREND_OPTIONS, TrendOptions, format_facet, format_trends
from textnature.cli.workbook import check_workbook_output, split_output, write_workbook
from textnature.corpus.corpus import Corpus
from textnature.exceptions import InputError
from textnature.io import CLUSTERS_FILENAME
from textnature.io.origin import ORIGIN_FILE_NAME
from textnature.model import MODEL_FILENAME
from textnature.output import REPORT_FILENAME, RESULT_FILENAME
from textnature.storage.destinations import check_output_directory, check_replaceable

if TYPE_CHECKING:
    from textnature.api.analyze import Analysis
    from textnature.reporting.result_format import Result

_OUTPUT_FILES = (REPORT_FILENAME, RESULT_FILENAME, CLUSTERS_FILENAME, MODEL_FILENAME)


def analyze(
    paths: Annotated[
        list[Path] | None,
        Parameter(
            name="CORPUS", help="A folder, a table, an archive, several files, or - for stdin."
        ),
    ] = None,
    /,
    *,
    output: Annotated[
        Path | None,
        Parameter(
            alias="-o",
            help=f"A folder in which to write {', '.join(_OUTPUT_FILES)}, or an .xlsx file.",
        ),
    ] = None,
    demo: Annotated[
        bool, Parameter(help="Analyze the docstrings of SciPy and scikit-learn.")
    ] = False,
    no_excerpts: NoExcerpts = False,
    cluster_options: ClusterOptions = DEFAULT_CLUSTER_OPTIONS,
    trend_options: TrendOptions = DEFAULT_TREND_OPTIONS,
    reading: ReadOptions = DEFAULT_READ_OPTIONS,
    running: RunOptions = DEFAULT_RUN_OPTIONS,
) -> None:
    if demo == bool(paths):
        raise InputError(
            "Name a corpus (a directory, a table or several files) or give --demo, but not both."
        )
    from textnature.api.analyze import analyze as analyze_corpus
    from textnature.reporting.analysis import encode_analysis_files
    from textnature.reporting.redaction import redact_result
    from textnature.reporting.result import build_result
    from textnature.storage.writing import write_directory

    options = cluster_options.to_kwargs(reading)
    workbook, output = split_output(output)
    if workbook and no_excerpts:
        raise InputError(f"{workbook} would hold every cell; with `no_excerpts`, name a directory.")
    if output:
        check_replaceable(output, _OUTPUT_FILES)
    corpus = reading.read(paths) if paths else _load_demo_corpus(reading)
    inputs = list_inputs(corpus, *cluster_options.list_paths())
    if output:
        check_output_directory(output, [*_OUTPUT_FILES, ORIGIN_FILE_NAME], "analyze", inputs)
    if workbook:
        check_workbook_output(workbook, corpus, inputs)
    with running.execution_context():
        analysis = analyze_corpus(corpus, seed=running.seed, **options, **asdict(trend_options))
    result = redact_result(build_result(analysis)) if no_excerpts else build_result(analysis)
    if analysis.timeline and "timeline" not in result:
        print_notes("--no-excerpts leaves out dates and trends unless --date names their column.")
    if output:
        write_directory(output, encode_analysis_files(analysis, result, output), "analyze", inputs)
        if no_excerpts:
            print_notes(
                f"What {REPORT_FILENAME} and {RESULT_FILENAME} leave out is still in "
                f"{output / CLUSTERS_FILENAME} and {output / MODEL_FILENAME}."
            )
        footer = (
            f"Wrote {output / REPORT_FILENAME} (open it in a browser), with {RESULT_FILENAME}, "
            f"{CLUSTERS_FILENAME} and {MODEL_FILENAME} beside it."
        )
    elif workbook:
        with running.execution_context():
            columns = analysis.to_columns()
            footer = write_workbook(workbook, corpus, columns, analysis.clustering, analysis.trends)
    else:
        footer = "Add -o FOLDER for the full report, and a table with each document's group."
    running.print_result(result, [*_format_analysis(analysis, result), "", footer], analysis.corpus)


def _load_demo_corpus(reading: ReadOptions) -> Corpus:
    from textnature.datasets.demo import load_demo_corpus

    if replace(reading, keep_shared_text=False) != DEFAULT_READ_OPTIONS:
        raise InputError("The demo takes no options for reading; leave them out, or name a corpus.")
    return load_demo_corpus()


def _format_analysis(analysis: "Analysis", result: "Result") -> Iterator[str]:
    from textnature.reporting.page import wording

    yield f"{result['corpus']['name'] or 'Read'}: {', '.join(wording.describe_corpus(result))}."
    if hint := wording.describe_unlabelled_hint(analysis.corpus.labels):
        yield hint
    yield ""
    yield from format_verdict(analysis.verdict, analysis.corpus.label_source)
    yield ""
    yield from format_clustering(analysis.clustering)
    names = {cluster.number: cluster.name for cluster in analysis.clustering.groups}
    if analysis.timeline and "timeline" in result:
        yield from ("", *format_trends(analysis.timeline, analysis.trends, names))
    if analysis.facet:
        yield from ("", *format_facet(analysis.facet, analysis.clustering.assignments, names))
    if analysis.attribution:
        yield from ("", wording.describe_predictions(result))
        yield from format_predictions(analysis.attribution, {})
