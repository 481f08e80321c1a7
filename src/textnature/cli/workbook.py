"""`-o FILE.xlsx`"""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from textnature.corpus.corpus import Corpus
from textnature.storage.destinations import check_output_file, check_replaceable

if TYPE_CHECKING:
    from textnature.api.clustering_result import Clustering
    from textnature.stats.trends import Trend


def split_output(output: Path | None) -> tuple[Path | None, Path | None]:
    """Return the workbook and the directory that `output` names; at least one is None."""
    is_workbook = output and output.suffix.lower() == ".xlsx" and not output.is_dir()
    return (output, None) if is_workbook else (None, output)


def check_workbook_output(output: Path, corpus: Corpus, inputs: Iterable[Path]) -> None:
    """Reject an input, a file that is not as textnature wrote it, and too many rows."""
    from textnature.output.workbook import check_sheet_size

    check_output_file(output, inputs)
    check_replaceable(output.parent, [output.name])
    check_sheet_size(len(corpus) + len(corpus.skipped))


def write_workbook(
    output: Path,
    corpus: Corpus,
    columns: Mapping[str, Sequence[object]],
    clustering: "Clustering",
    trends: Iterable["Trend"] = (),
) -> str:
    """Write the file, and return the line that reports it."""
    from textnature.reporting.cluster_workbook import encode_cluster_workbook, summarize_clusters
    from textnature.storage.writing import write_file

    summary = summarize_clusters(corpus, clustering, trends)
    write_file(output, encode_cluster_workbook(corpus, columns, summary))
    return f"Wrote {output}, with a sheet of the documents and a summary."
