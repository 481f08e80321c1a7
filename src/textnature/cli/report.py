"""`textnature report`"""

from pathlib import Path
from typing import Annotated, TypeAlias

from cyclopts import Parameter

from textnature.cli.options import DEFAULT_RUN_OPTIONS, RunOptions
from textnature.cli.terminal import print_notes
from textnature.io import CLUSTERS_FILENAME
from textnature.model import MODEL_FILENAME
from textnature.output import REPORT_FILENAME, RESULT_FILENAME

NoExcerpts: TypeAlias = Annotated[
    bool,
    Parameter(
        help="Leave out the texts, and ids unless --id chose them; labels and group names stay."
    ),
]


def report(
    path: Annotated[Path, Parameter(name="RESULT", help="A result.json from textnature analyze.")],
    /,
    *,
    output: Annotated[
        Path | None,
        Parameter(
            alias="-o",
            help=f"An .html file or a folder; by default {REPORT_FILENAME} beside RESULT.",
        ),
    ] = None,
    no_excerpts: NoExcerpts = False,
    running: RunOptions = DEFAULT_RUN_OPTIONS,
) -> None:
    from textnature.reporting.page.rendering import render_report
    from textnature.reporting.redaction import redact_result
    from textnature.reporting.result_file import read_result
    from textnature.storage.destinations import check_output_file
    from textnature.storage.writing import write_directory, write_file

    result_path = path / RESULT_FILENAME if path.is_dir() else path
    result = read_result(result_path)
    page_result = redact_result(result) if no_excerpts else result
    page = render_report(page_result)
    output = output or result_path.parent
    if is_directory := output.suffix.lower() not in (".html", ".htm") or output.is_dir():
        output /= REPORT_FILENAME
    if is_directory or output.resolve() == result_path.with_name(REPORT_FILENAME).resolve():
        write_directory(output.parent, {REPORT_FILENAME: page}, "report", [result_path])
    else:
        check_output_file(output, [result_path])
        write_file(output, page)
    private_paths = [result_path] if page_result != result else []
    private_paths += filter(
        Path.exists, map(result_path.with_name, (CLUSTERS_FILENAME, MODEL_FILENAME))
    )
    if no_excerpts and private_paths:
        path_list = " and ".join(map(str, private_paths))
        print_notes(f"What the page leaves out is still in {path_list}; share {output} alone.")
    running.print_result({"output": str(output)}, [f"Wrote {output}."], None)
