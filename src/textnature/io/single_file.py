"""A single file whose suffix does not determine its format: a table, lines or one document."""

import re

from textnature.io.documents.formats import detect_suffix
from textnature.io.running_text import is_running_text
from textnature.io.sources import limits
from textnature.io.sources.archives import open_zip
from textnature.io.sources.decoding import normalize_text
from textnature.io.sources.files import File
from textnature.io.tables.delimited import MIN_CONSISTENT_ROW_FRACTION, SEPARATORS, parse_delimited
from textnature.io.tables.header import SAMPLE_ROW_COUNT, find_named_header
from textnature.io.tables.json_tables import parse_json_table
from textnature.io.tables.options import TableOptions
from textnature.io.tables.table import Table

# `text="line"` forces one document per line.
_LINE_TEXT = "line"
# `id="path"` selects the document paths as ids explicitly, so that they are not redacted.
PATH_ID = "path"
# Each pattern is longer than the format's magic number, which may also start a sentence.
_SIGNATURES = {
    rb"(?s)PAR1.*\0PAR1\Z": ".parquet",
    rb"\xd0\xcf\x11\xe0": ".xls",
    rb"(?s).{257}ustar(\0|  \0)": ".tar",
}
_ZIP_PARTS = {"xl/workbook.xml": ".xlsx", "xl/workbook.bin": ".xlsb", "word/document.xml": ".docx"}


def identify_format(file: File) -> File:
    """The file with the suffix detected from its content."""
    data = file.read_bytes()
    suffix = next(
        (
            format_suffix
            for pattern, format_suffix in _SIGNATURES.items()
            if re.match(pattern, data)
        ),
        "",
    )
    if data.startswith(b"PK\x03\x04"):
        names = open_zip(file.id, data).namelist()
        suffix = next(
            (format_suffix for part, format_suffix in _ZIP_PARTS.items() if part in names), ".zip"
        )
        if data.startswith(b"mimetypeapplication/vnd.oasis.opendocument.spreadsheet", 30):
            suffix = ".ods"
    suffix = detect_suffix(File.from_bytes(file.id, data, suffix))
    return File.from_bytes(file.id, data, suffix or ".txt")


def read_plain_table(file: File, options: TableOptions) -> Table | None:
    """The table or the lines of a text file; None if it is running text."""
    text = file.read_text()
    is_forced = options.text == (_LINE_TEXT,)
    if not is_forced and re.match(r'\s*(\{\s*"|\[\s*[\[{]\s*"|\[\s*".*"\s*[,\]])', text):
        return parse_json_table(file.id, text, options)
    limits.check_document_count(file.id, text.count("\n"))
    lines = normalize_text(text).split("\n")
    if not is_forced:
        has_table_options = options.columns not in ([], [PATH_ID]) or options.header is not None
        if has_table_options or _is_delimited(lines, options):
            return parse_delimited(file.id, text, options)
        if options.reference_text_columns != (_LINE_TEXT,) and is_running_text(lines):
            return None
    rows = tuple((str(number), line) for number, line in enumerate(lines, 1) if line.strip())
    note = f"Each line of {file.id} is one text; to read it whole, name a folder that holds it."
    return Table(("id", _LINE_TEXT if is_forced else "text"), rows, () if is_forced else (note,))


def _is_delimited(lines: list[str], options: TableOptions) -> bool:
    """Whether there is a header that names columns, or a tab inside nearly every line."""
    lines = [line for line in lines[:SAMPLE_ROW_COUNT] if line.strip()]
    for separator in SEPARATORS:
        rows = [[cell.strip('"') for cell in line.split(separator)] for line in lines]
        index = find_named_header(rows, options)
        names = [] if index is None else [*filter(options.is_column_name, rows[index])]
        if len(names) > 1 or any(name.strip().lower() == "text" for name in names):
            return True
    return sum("\t" in line.strip() for line in lines) > MIN_CONSISTENT_ROW_FRACTION * len(lines)
