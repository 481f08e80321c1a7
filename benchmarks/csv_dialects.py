"""How often a CSV file of real texts is read back exactly, compared with CleverCSV and DuckDB.

pip install clevercsv duckdb
python -m benchmarks.csv_dialects DATA

Each corpus is written with 3 separators and 3 ways of quoting, with and without a header.
"""

import csv
import random
import sys
import tempfile
from collections import Counter
from itertools import product
from pathlib import Path

import clevercsv
import duckdb

from benchmarks.replication.markdown import format_table
from textnature import Corpus, InputError

CORPORA = ("stackoverflow.csv", "headlines.csv", "medline.jsonl", "newsgroups-2000.jsonl")
QUOTINGS = (
    {},
    {"quoting": csv.QUOTE_ALL},
    {"quoting": csv.QUOTE_ALL, "doublequote": False, "escapechar": "\\"},
)
HEADER = ["id", "label", "text"]
ROW_COUNTS = (10, 50, 200)
OUTCOMES = ("Right", "Refused", "Misread")
READERS = {
    "textnature": lambda path: Corpus.read(path, text="3").listing.rows,
    "CleverCSV": lambda path: clevercsv.read_table(str(path), encoding="utf-8"),
    "DuckDB": lambda path: duckdb.read_csv(path, all_varchar=True).fetchall(),
}


def classify_outcome(read, path: Path, expected: list[list[str]]) -> str:
    try:
        rows = [list(row) for row in read(path)]
    except (InputError, clevercsv.Error, clevercsv.exceptions.NoDetectionResult, duckdb.Error):
        return "Refused"
    return "Right" if rows in (expected, [HEADER, *expected]) else "Misread"


def main(data_directory: Path, path: Path) -> None:
    rng = random.Random(0)
    counts = Counter()
    for name in CORPORA:
        corpus = Corpus.read(data_directory / name)
        records = [*map(list, zip(corpus.ids, corpus.labels, corpus.texts, strict=True))]
        for separator, quoting, header, row_count in product(
            ",;\t", QUOTINGS, ([HEADER], []), ROW_COUNTS
        ):
            rows = rng.sample(records, row_count)
            with path.open("w", encoding="utf-8", newline="") as file:
                csv.writer(file, delimiter=separator, **quoting).writerows(header + rows)
            for reader, read in READERS.items():
                counts[reader, classify_outcome(read, path, rows)] += 1
    rows = [[reader, *(counts[reader, outcome] for outcome in OUTCOMES)] for reader in READERS]
    print(format_table(["Reader", *OUTCOMES], rows))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as directory:
        main(Path(sys.argv[1]), Path(directory, "table.csv"))
