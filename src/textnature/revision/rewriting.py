"""Writing an edited run over its earlier files."""

from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from textnature.io import CLUSTERS_FILENAME
from textnature.io.origin import ORIGIN_FILE_NAME
from textnature.io.tables.table import Table
from textnature.model import MODEL_FILENAME
from textnature.model.baseline import UNASSIGNED
from textnature.model.file_format import encode_archive
from textnature.model.model import Model
from textnature.output import REPORT_FILENAME, RESULT_FILENAME
from textnature.output.run_files import attach_table
from textnature.output.table_history import TableVersion
from textnature.revision.edits import Editor
from textnature.storage.manifest import read_manifest
from textnature.storage.writing import write_directory, write_file

if TYPE_CHECKING:
    from textnature.reporting.result_format import Result

# In the data of a page without texts, as this release and earlier ones write it.
_NO_TEXT_MARKERS = (b'"hasTexts":false', b'"excerpt":[]')


def rewrite_run(editor: Editor, workbook: Path | None) -> tuple[Model, tuple[Path, ...]]:
    """Return the stored model and the paths of the visible files. All are encoded first."""
    run = editor.run
    directory = run.directory
    confidences = zip(run.table.get_cells("confidence"), editor.is_moved_by_user, strict=True)
    columns = {"confidence": ["1.0" if is_moved else cell for cell, is_moved in confidences]}
    if labels := editor.name_categories():
        columns["predicted_label"] = [label or "" for label in labels]
    table = run.table.update(editor.hierarchy, columns)
    content, model = attach_table(editor.model, table)
    files = {CLUSTERS_FILENAME: content, MODEL_FILENAME: encode_archive(model)}
    result = None
    if (directory / RESULT_FILENAME).is_file():
        result, page_files = _encode_page_files(editor)
        files = page_files | files
    paths = tuple(directory / name for name in files)
    workbook_content = workbook and _encode_workbook(editor, table, result)
    files |= editor.history.append(_make_version(editor)).to_files()
    if (directory / ORIGIN_FILE_NAME).is_file():
        files[ORIGIN_FILE_NAME] = (directory / ORIGIN_FILE_NAME).read_bytes()
    merged_names = set(files)
    if read_manifest(directory):  # A copy of the directory may lack it.
        merged_names -= {REPORT_FILENAME, RESULT_FILENAME}
    write_directory(directory, files, "analyze" if result else "cluster", merged_names=merged_names)
    if workbook and workbook_content:
        write_file(workbook, workbook_content)
        paths += (workbook,)
    return model, paths


def _make_version(editor: Editor) -> TableVersion:
    main = editor.hierarchy.main
    numbers = np.full(len(editor.history.ids), UNASSIGNED)
    numbers[editor.run.input_indices] = main.numbers
    return TableVersion.from_cells(
        (str(number or ""), main.names.get(number, "")) for number in numbers.tolist()
    )


def _encode_workbook(editor: Editor, table: Table, result: "Result | None") -> bytes:
    from textnature.output.workbook import encode_workbook
    from textnature.reporting.member_summary import NUMERIC_COLUMNS, summarize_members

    main = editor.hierarchy.main
    trends = result.get("trends", []) if result else []
    directions = {trend["cluster"]: trend["direction"] for trend in trends}
    summary = [
        summarize_members(
            editor.run.data.corpus,
            editor.describer.sort_by_centrality(rows),
            number or None,
            name,
            directions.get(number),
        )
        for number, name in (main.names | {UNASSIGNED: "unassigned"}).items()
        if len(rows := np.flatnonzero(main.numbers == number))
    ]
    return encode_workbook(table, NUMERIC_COLUMNS, summary)


def _encode_page_files(editor: Editor) -> tuple["Result", dict[str, bytes]]:
    from textnature.reporting.page.rendering import render_report
    from textnature.reporting.redaction import redact_result
    from textnature.reporting.result_file import encode_result, read_result
    from textnature.revision.result_update import update_result

    directory = editor.run.directory
    old_result = read_result(directory / RESULT_FILENAME)
    page_result = result = update_result(old_result, editor)
    # `report --no-excerpts` can leave a page without texts beside a result that has them.
    page_path = directory / REPORT_FILENAME
    page = page_path.read_bytes() if page_path.is_file() else b""
    if any(marker in page for marker in _NO_TEXT_MARKERS) and page != render_report(old_result):
        page_result = redact_result(result)
    if page_result != result:
        editor.notes.append(f"As before, {REPORT_FILENAME} is made with --no-excerpts.")
    files = {REPORT_FILENAME: render_report(page_result), RESULT_FILENAME: encode_result(result)}
    return result, files
