"""`textnature assign`"""

from dataclasses import asdict, replace
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from textnature.cli.cluster_options import Encoder, Vectors
from textnature.cli.options import (
    DEFAULT_READ_OPTIONS,
    DEFAULT_RUN_OPTIONS,
    MEASURES_HELP,
    CorpusPaths,
    ReadOptions,
    RunOptions,
    list_inputs,
)
from textnature.cli.predictions import format_predictions
from textnature.cli.terminal import print_notes
from textnature.cli.trends import DEFAULT_TREND_OPTIONS, TrendOptions, format_facet
from textnature.exceptions import InputError
from textnature.storage.destinations import check_output_file


def assign(
    paths: CorpusPaths,
    /,
    *,
    to: Annotated[
        Path, Parameter(help="An output folder, a model file, a clusters.csv or a labelled corpus.")
    ],
    output: Annotated[
        Path | None,
        Parameter(
            alias="-o",
            help="A .csv file. For groups also a folder, .xlsx or .html; with --window also "
            ".svg, .pdf or .png.",
        ),
    ] = None,
    window: Annotated[
        int | None, Parameter(help="Also label each window of this many words, and find changes.")
    ] = None,
    step: Annotated[
        int | None, Parameter(help="Words between the windows' starts; by default a quarter.")
    ] = None,
    measure: Annotated[
        str | None, Parameter(help=f"{MEASURES_HELP}; by default, what cross-validates best.")
    ] = None,
    encoder: Encoder = None,
    vectors: Vectors = None,
    stop_words: Annotated[Path | None, Parameter(help="A file of further words to ignore.")] = None,
    known_text: Annotated[
        list[str] | None, Parameter(help="The text columns of --to, if not those of --text.")
    ] = None,
    texts: Annotated[
        Path | None, Parameter(help="The folder that a clusters.csv lists, if it has moved.")
    ] = None,
    no_excerpts: Annotated[bool, Parameter(help="Quote no text on the page.")] = False,
    trend_options: TrendOptions = DEFAULT_TREND_OPTIONS,
    reading: ReadOptions = DEFAULT_READ_OPTIONS,
    running: RunOptions = DEFAULT_RUN_OPTIONS,
) -> None:
    from textnature.api.assign import assign as assign_texts
    from textnature.api.assign_clusters import ClusterAssignment
    from textnature.api.trends import read_facet, read_timeline
    from textnature.cli.assign_output import PeriodOutput, format_comparison
    from textnature.cli.known import read_known
    from textnature.io.tables.formats import TABLE_READERS
    from textnature.model.model import Model
    from textnature.output.rolling import check_panel_count, check_rolling_path, write_rolling
    from textnature.output.table import encode_clusters_csv
    from textnature.storage.writing import write_file
    from textnature.text.stop_words import read_stop_words

    if output and window is not None:
        check_rolling_path(output)
    extra_stop_words = read_stop_words(stop_words) if stop_words else ()
    needs_refit = bool(stop_words or known_text or texts or reading.keep_shared_text)
    known = read_known(to, reading, measure, needs_refit, known_text, texts, encoder)
    model = known.source if isinstance(known.source, Model) else None
    is_period = bool(model and model.names) and window is None
    if not is_period:
        _reject_period_options(output if window is None else None, trend_options)
    is_table = str(paths[0]) == "-" or paths[0].suffix.lower() in TABLE_READERS
    header = reading.header if is_table or to.suffix.lower() not in TABLE_READERS else None
    binary = reading.binary or known.source.binary
    new_reading = replace(reading, label=None, unlabelled=None, header=header, binary=binary)
    new = new_reading.read(paths, output, known.columns)
    inputs = list_inputs(new, stop_words, vectors, *known.paths)
    notes = list(known.notes)
    facet, facet_notes = read_facet(new, trend_options.facet)
    timeline = None
    # A date column is searched for only if a page can show it, and may quote its cells.
    has_page = is_period and output and output.suffix.lower() not in (".csv", ".xlsx")
    if trend_options.date or (has_page and not no_excerpts):
        timeline, date_notes = read_timeline(new, trend_options.date, trend_options.date_order)
        notes += date_notes
    period_output = None
    if output and model and is_period:
        period_output = PeriodOutput(
            output, new, model.table_layout, timeline, facet, not no_excerpts
        )
        period_output.check(inputs)
    elif output:
        check_output_file(output, inputs)
        check_panel_count(output, len(new))
    with running.execution_context():
        result = assign_texts(
            new,
            known.source,
            window=window,
            step=step,
            measure=measure,
            encoder=encoder,
            vectors=vectors,
            stop_words=(*known.origin.stop_words, *extra_stop_words),
            keep_shared_text=reading.keep_shared_text or known.origin.keep_shared_text,
            seed=running.seed,
            jobs=running.jobs,
        )
    fields = result.to_dict()
    fields["skipped_known"] = [asdict(entry) for entry in known.skipped]
    columns = result.to_columns(new.ids)
    if known.names:
        columns["cluster_name"] = [known.names.get(label) for label in columns["predicted_label"]]
        for document, name in zip(fields["documents"], columns["cluster_name"], strict=True):
            label = document["predicted_label"]
            number = int(label) if label and label.isdecimal() else None
            document.update(cluster=document.get("cluster", number), cluster_name=name)
    lines = list(format_predictions(result, known.names))
    if isinstance(result, ClusterAssignment):
        lines += format_comparison(result)
        names = {entry.number: entry.name for entry in result.shares}
        if model and model.table_layout and model.table_layout.category_numbers:
            labels = model.table_layout.name_categories(result.assignments, names)
            for document, label in zip(fields["documents"], labels, strict=True):
                document["predicted_label"] = label
        if timeline:
            for trend in fields["trends"]:
                trend["periods"][-1]["start"] = timeline.starts[0]
        if facet:
            lines += format_facet(facet, result.assignments, names)
            fields["facet"] = facet.to_dict()
            for document, index in zip(fields["documents"], facet.value_indices, strict=True):
                document["facet"] = index
        if period_output:
            lines.append(period_output.write(result))
    elif output:
        if result.rolling:
            write_rolling(result.rolling, known.names, output)
        else:
            write_file(output, encode_clusters_csv(new, columns))
        lines.append(f"Wrote {output}.")
    print_notes(*notes, *facet_notes)
    running.print_result(fields, lines, new)


def _reject_period_options(output: Path | None, trend_options: TrendOptions) -> None:
    """Only a stored model of clusters has an earlier period to compare with."""
    if output and (output.suffix.lower() != ".csv" or output.is_dir()):
        raise InputError(
            f"Cannot write the table to {output}; name a file that ends in .csv. Other outputs "
            "need `to` to name the output folder of analyze or cluster."
        )
    if trend_options != DEFAULT_TREND_OPTIONS:
        raise InputError(
            "`date` and `facet` compare whole texts with earlier groups; give the output folder "
            "of analyze or cluster as `to`, without `window` or options that fit it again."
        )
