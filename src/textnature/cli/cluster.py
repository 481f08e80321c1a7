"""`textnature cluster`"""

from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from cyclopts import Parameter

from textnature.cli.cluster_options import DEFAULT_CLUSTER_OPTIONS, ClusterOptions
from textnature.cli.options import (
    DEFAULT_READ_OPTIONS,
    DEFAULT_RUN_OPTIONS,
    CorpusPaths,
    ReadOptions,
    RunOptions,
    list_inputs,
)
from textnature.cli.terminal import format_table, print_notes
from textnature.cli.workbook import check_workbook_output, split_output, write_workbook
from textnature.corpus.corpus import Corpus
from textnature.exceptions import InputError
from textnature.io import CLUSTERS_FILENAME, pan
from textnature.io.origin import ORIGIN_FILE_NAME
from textnature.model import MODEL_FILENAME
from textnature.storage.destinations import check_output_directory, check_replaceable

if TYPE_CHECKING:
    from textnature.api.clustering_result import Clustering

_MAX_CLUSTER_ROWS = 40
_OUTPUT_FILES = (CLUSTERS_FILENAME, MODEL_FILENAME)


def cluster(
    paths: CorpusPaths,
    /,
    *,
    output: Annotated[
        Path | None,
        Parameter(
            alias="-o",
            help=f"A folder in which to write {', '.join(_OUTPUT_FILES)}, or an .xlsx file.",
        ),
    ] = None,
    cluster_options: ClusterOptions = DEFAULT_CLUSTER_OPTIONS,
    reading: ReadOptions = DEFAULT_READ_OPTIONS,
    running: RunOptions = DEFAULT_RUN_OPTIONS,
) -> None:
    from textnature.api.cluster import cluster as cluster_corpus
    from textnature.output.run_files import encode_run_files
    from textnature.storage.writing import write_directory

    options = cluster_options.to_kwargs(reading)

    def fit_clusters(corpus: Corpus) -> "Clustering":
        return cluster_corpus(corpus, seed=running.seed, **options)

    workbook, output = split_output(output)
    if output:
        check_replaceable(output, _OUTPUT_FILES)
    if len(paths) == 1 and pan.is_collection(paths[0]):
        if workbook:
            raise InputError(f"{workbook} holds one corpus; name one problem of the collection.")
        if cluster_options.vectors:
            raise InputError("`vectors` describes one corpus; name one problem of the collection.")
        inputs = list_inputs(None, *cluster_options.list_paths())
        _cluster_problems(
            pan.list_problems(paths[0]), fit_clusters, output, inputs, reading, running
        )
        return
    corpus = reading.read(paths)
    inputs = list_inputs(corpus, *cluster_options.list_paths())
    if output:
        check_output_directory(output, [*_OUTPUT_FILES, ORIGIN_FILE_NAME], "cluster", inputs)
    if workbook:
        check_workbook_output(workbook, corpus, inputs)
    with running.execution_context():
        result = fit_clusters(corpus)
    lines = list(format_clustering(result))
    if output:
        origin = corpus.origin.with_settings(options["stop_words"], reading.keep_shared_text)
        corpus = replace(corpus, origin=origin)
        with running.execution_context():
            files = encode_run_files(corpus, result.to_columns(), result.model, output)
        write_directory(output, files, "cluster", inputs)
        lines.append(f"Wrote {output / CLUSTERS_FILENAME}, with {MODEL_FILENAME} beside it.")
    if workbook:
        with running.execution_context():
            lines.append(write_workbook(workbook, corpus, result.to_columns(), result))
    running.print_result(result.to_dict(), lines, corpus)


def _cluster_problems(
    problems: list[Path],
    fit_clusters: Callable[[Corpus], "Clustering"],
    output: Path | None,
    inputs: list[Path],
    reading: ReadOptions,
    running: RunOptions,
) -> None:
    """Cluster each problem of a PAN collection separately, and write answers in PAN's format."""
    from textnature.clustering.pair_ranking import rank_links
    from textnature.output.pan import encode_answers
    from textnature.preprocessing.boilerplate import describe_boilerplate
    from textnature.storage.writing import write_directory
    from textnature.utils.progress import track_stage

    if output:
        names = [
            f"{problem.name}/{name}"
            for problem in problems
            for name in (pan.CLUSTERING_FILE_NAME, pan.RANKING_FILE_NAME)
        ]
        check_output_directory(output, names, "cluster", inputs)
    files: dict[str, bytes] = {}
    results = {}
    rows = []
    skipped = []
    boilerplate_lengths: list[int] = []
    with running.execution_context(), track_stage("Problems", len(problems)) as advance:
        for problem in problems:
            corpus = reading.read([problem])
            result = fit_clusters(corpus)
            # PAN requires every document, so a skipped one becomes a singleton cluster.
            clusters = [*result.list_members(), *([entry.id] for entry in corpus.skipped)]
            answer = encode_answers(clusters, rank_links(corpus, result.distance))
            files |= {f"{problem.name}/{name}": content for name, content in answer.items()}
            results[problem.name] = result.to_dict()
            rows.append((problem.name, len(corpus), len(result.groups), result.choice.measure))
            boilerplate_lengths += [passage.characters for passage in result.set_aside]
            skipped += [
                {"id": f"{problem.name}/{entry.id}", "reason": entry.reason}
                for entry in corpus.skipped
            ]
            advance()
    print_notes(*(f"Skipped {entry['id']}: {entry['reason']}." for entry in skipped))
    lines = describe_boilerplate(boilerplate_lengths) + format_table(
        ("Problem", "Documents", "Groups", "Measure"), rows
    )
    if output:
        write_directory(output, files, "cluster", inputs)
        lines.append(
            f"Wrote {pan.CLUSTERING_FILE_NAME} and {pan.RANKING_FILE_NAME} "
            f"for each problem to {output}."
        )
    running.print_result({"problems": results, "skipped": skipped}, lines, None)


def format_clustering(result: "Clustering") -> Iterator[str]:
    """Yield the selected measure with its reason, the cluster table, and the notes."""
    choice = result.choice
    cluster_count = len(result.groups)
    yield f"Grouped by {choice.by}, with {choice.measure}. {choice.reason}"
    yield f"{len(result.ids):,} documents form {cluster_count:,} group{'s' * (cluster_count != 1)}:"
    yield from format_table(
        ("Group", "Size", "Stability", "Name", "Most typical"),
        (
            (
                entry.number,
                entry.size,
                "" if entry.stability is None else entry.stability,
                entry.name,
                entry.typical[0],
            )
            for entry in result.groups[:_MAX_CLUSTER_ROWS]
        ),
    )
    if cluster_count > _MAX_CLUSTER_ROWS:
        yield f"  and {cluster_count - _MAX_CLUSTER_ROWS:,} smaller; -o and --json give them all."
    if result.structure == "weak":
        yield "The structure is weak, so treat these groups as suggestions."
    for name, level in result.levels.items():
        yield f"There is also a {name} level of {len(level.groups):,} groups."
    if duplicate_count := sum(len(duplicate_ids) - 1 for duplicate_ids in result.duplicates):
        yield f"Exact copies of another document, kept in its group: {duplicate_count:,}."
    if (near_count := sum(len(ids) - 1 for ids in result.near_duplicates)) > duplicate_count:
        yield f"Near copies of another document: {near_count - duplicate_count:,}."
    if agreement := result.agreement:
        yield (
            f"Agreement with the {agreement.labels:,} labels: {agreement.ami:.3f} "
            "(adjusted mutual information; 1 is perfect, 0 is chance)."
        )
    yield from result.notes
