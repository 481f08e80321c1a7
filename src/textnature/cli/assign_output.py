"""What `assign` prints and writes for clusters: a new period beside the fitted one."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from textnature.api.assign_clusters import ClusterAssignment
from textnature.api.trends import Facet, Timeline
from textnature.cli.terminal import format_table
from textnature.corpus.corpus import Corpus
from textnature.exceptions import InputError
from textnature.io import CLUSTERS_FILENAME
from textnature.model.table_layout import TableLayout
from textnature.output import REPORT_FILENAME
from textnature.output.table import encode_table_csv
from textnature.storage.destinations import (
    check_output_directory,
    check_output_file,
    check_replaceable,
)
from textnature.storage.writing import write_directory, write_file

_FILE_SUFFIXES = (".csv", ".xlsx", ".html")
_MAX_ROWS = 40


@dataclass(frozen=True)
class PeriodOutput:
    """`path` is a table, a workbook, a page, or a directory for the table and the page."""

    path: Path
    new: Corpus
    layout: TableLayout | None
    timeline: Timeline | None
    facet: Facet | None
    has_excerpts: bool

    def check(self, inputs: Sequence[Path]) -> None:
        if self._get_suffix():
            check_output_file(self.path, inputs)
            if self._get_suffix() != ".csv":
                check_replaceable(self.path.parent, [self.path.name])
        elif self.path.suffix and not self.path.is_dir() and not self.path.suffix[1:].isdecimal():
            raise InputError(
                f"Cannot write {self.path}; name a directory, or a file that ends in "
                f"{', '.join(_FILE_SUFFIXES)}."
            )
        else:
            # Without the model among the inputs, the directory of its run is refused.
            names = [CLUSTERS_FILENAME, REPORT_FILENAME]
            check_output_directory(self.path, names, "assign", self.new.sources)
            check_output_directory(self.path, names, "assign")

    def write(self, result: ClusterAssignment) -> str:
        """Return the line that reports what was written."""
        from textnature.reporting.period_files import build_period_table, encode_period_workbook

        suffix = self._get_suffix()
        table = build_period_table(self.new, result, self.layout, suffix == ".csv")
        if suffix == ".csv":
            write_file(self.path, encode_table_csv(table))
        elif suffix == ".xlsx":
            write_file(self.path, encode_period_workbook(self.new, result, table))
        elif suffix:
            write_file(self.path, self._render_page(result))
        else:
            page = self._render_page(result)
            files = {CLUSTERS_FILENAME: encode_table_csv(table), REPORT_FILENAME: page}
            write_directory(self.path, files, "assign", self.new.sources)
            return (
                f"Wrote {self.path / REPORT_FILENAME} (open it in a browser), with "
                f"{CLUSTERS_FILENAME} beside it."
            )
        return f"Wrote {self.path}."

    def _get_suffix(self) -> str | None:
        suffix = self.path.suffix.lower()
        return suffix if suffix in _FILE_SUFFIXES and not self.path.is_dir() else None

    def _render_page(self, result: ClusterAssignment) -> bytes:
        from textnature.reporting.page.comparison import render_comparison

        return render_comparison(self.new, result, self.timeline, self.facet, self.has_excerpts)


def format_comparison(result: ClusterAssignment) -> Iterator[str]:
    yield result.summarize()
    rows = [
        ("", "new", "", f"{entry.size / len(result.assignments):.1%}", entry.name)
        for entry in result.new_clusters
    ]
    rows += [
        (str(e.number), str(e.direction), f"{e.earlier_share:.1%}", f"{e.share:.1%}", e.name)
        for e in result.trends
    ]
    if rows:
        yield from format_table(("Group", "Trend", "Earlier", "Now", "Name"), rows[:_MAX_ROWS])
    if result.new_clusters:
        yield "In shares, the documents of a new group count for no other group."
    if len(rows) > _MAX_ROWS:
        yield f"  and {len(rows) - _MAX_ROWS:,} more; -o and --json give them all."
