"""The output directory of an analysis."""

import os
from pathlib import Path

from textnature.api.analyze import Analysis
from textnature.output import REPORT_FILENAME, RESULT_FILENAME
from textnature.output.run_files import encode_run_files
from textnature.reporting.page.rendering import render_report
from textnature.reporting.redaction import redact_result
from textnature.reporting.result import build_result
from textnature.reporting.result_file import encode_result
from textnature.reporting.result_format import Result
from textnature.storage.writing import write_directory


def write_analysis(
    analysis: Analysis, folder: str | os.PathLike[str], *, excerpts: bool = True
) -> Path:
    """Write report.html, result.json, clusters.csv and model.textnature, as ``analyze -o`` does.

    Parameters
    ----------
    analysis : Analysis
        The result of `analyze`.
    folder : str or path-like
        The output directory, which is created if it is missing.
    excerpts : bool
        If false, the page and result.json hold no text, cell or path, as with ``--no-excerpts``.

    Returns
    -------
    Path
        The path of the page.

    Raises
    ------
    InputError
        If the directory cannot be written, or a file of the user's would be replaced.
    """
    result = build_result(analysis) if excerpts else redact_result(build_result(analysis))
    files = encode_analysis_files(analysis, result, Path(folder))
    write_directory(Path(folder), files, "analyze", analysis.corpus.sources)
    return Path(folder, REPORT_FILENAME)


def encode_analysis_files(analysis: Analysis, result: Result, directory: Path) -> dict[str, bytes]:
    model = analysis.clustering.model
    return {
        REPORT_FILENAME: render_report(result),
        RESULT_FILENAME: encode_result(result),
        **encode_run_files(analysis.corpus, analysis.to_columns(), model, directory),
    }
