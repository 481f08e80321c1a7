"""The table and the workbook of a new period's documents."""

from typing import Any

from textnature.api.assign_clusters import ClusterAssignment
from textnature.corpus.corpus import Corpus
from textnature.io.tables.options import fold_name
from textnature.io.tables.table import Table, deduplicate_names
from textnature.model.table_layout import TableLayout
from textnature.output.table import build_result_table
from textnature.output.workbook import SummaryRow, encode_workbook
from textnature.reporting.member_summary import NUMERIC_COLUMNS, summarize_members


def build_period_table(
    new: Corpus, result: ClusterAssignment, layout: TableLayout | None, has_predictions: bool
) -> Table:
    """The earlier table's columns come first, in its order, so that this one stacks under it.

    `has_predictions` adds the columns that an attribution to labels has.
    """
    names = {entry.number: entry.name for entry in result.shares}
    columns: dict[str, list[Any]] = {
        "cluster": list(result.assignments),
        "cluster_name": [number and names[number] for number in result.assignments],
        "confidence": [
            min(entry.margin, 1.0) if entry.label else 0.0 for entry in result.predictions
        ],
    }
    if layout and layout.parents:
        parents = [layout.parents.get(number or 0, (None, None)) for number in result.assignments]
        columns["coarser_cluster"], columns["coarser_cluster_name"] = map(
            list, zip(*parents, strict=True)
        )
    proposed_names = {id: entry.name for entry in result.new_clusters for id in entry.ids}
    columns["new_cluster"] = [proposed_names.get(id) for id in new.ids]
    if has_predictions:
        columns |= result.to_columns(new.ids)
    if layout and layout.category_numbers:
        columns["predicted_label"] = layout.name_categories(result.assignments, names)
    table = build_result_table(new, columns)
    return _align_columns(table, layout) if layout else table


def encode_period_workbook(new: Corpus, result: ClusterAssignment, table: Table) -> bytes:
    topic_rows, rows_by_cluster = result.group_rows()
    summary: list[SummaryRow] = [
        summarize_members(new, rows, None, entry.name, "new")
        for entry, rows in zip(result.new_clusters, topic_rows, strict=True)
    ]
    summary += [
        summarize_members(new, rows_by_cluster[e.number], e.number, e.name, e.direction)
        for e in result.shares
    ]
    if rows := rows_by_cluster[None]:
        summary.append(summarize_members(new, rows, None, "unassigned"))
    return encode_workbook(table, NUMERIC_COLUMNS, summary)


def _align_columns(table: Table, layout: TableLayout) -> Table:
    """A column that `table` lacks is empty, and one that `layout` lacks comes last."""
    keys = deduplicate_names([*map(fold_name, table.header)])
    index_by_key = {key: index for index, key in enumerate(keys)}
    indices = [
        index_by_key.pop(key, -1) for key in deduplicate_names([*map(fold_name, layout.header)])
    ]
    header = (*layout.header, *(table.header[index] for index in index_by_key.values()))
    indices += index_by_key.values()
    rows = tuple(tuple([row[i] if i >= 0 else "" for i in indices]) for row in table.rows)
    return Table(header, rows, separator=table.separator and (layout.separator or ","))
