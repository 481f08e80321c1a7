"""The reader of each tabular format, by suffix."""

from collections.abc import Callable

from textnature.io.sources.files import File
from textnature.io.tables.delimited import parse_delimited
from textnature.io.tables.json_tables import parse_json_table
from textnature.io.tables.options import TableOptions
from textnature.io.tables.parquet import read_parquet
from textnature.io.tables.table import Table


def _read_workbook(file: File, options: TableOptions) -> Table:
    from textnature.io.tables.workbooks.reading import read_workbook

    return read_workbook(file, options)


TEXT_TABLE_READERS: dict[str, Callable[[File, TableOptions], Table]] = {
    **dict.fromkeys(
        [".csv", ".tsv", ".tab", ".psv"],
        lambda file, options: parse_delimited(file.id, file.read_text(), options),
    ),
    **dict.fromkeys(
        [".json", ".jsonl", ".ndjson"],
        lambda file, options: parse_json_table(file.id, file.read_text(), options),
    ),
}
TABLE_READERS = TEXT_TABLE_READERS | {
    **dict.fromkeys([".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"], _read_workbook),
    ".parquet": lambda file, options: read_parquet(file),
}
