"""`textnature frequencies`"""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from textnature.cli.options import (
    DEFAULT_READ_OPTIONS,
    DEFAULT_RUN_OPTIONS,
    CorpusPaths,
    ReadOptions,
    RunOptions,
)
from textnature.output.suffixes import check_suffix


def frequencies(
    paths: CorpusPaths,
    /,
    *,
    output: Annotated[Path, Parameter(alias="-o", help="The .csv file to write.")],
    measure: Annotated[
        str,
        Parameter(
            help="burrows[:WORDS[:CULLING]], or delta, which also counts punctuation. CULLING is "
            "the percentage of texts in which a word must occur."
        ),
    ] = "burrows",
    reading: ReadOptions = DEFAULT_READ_OPTIONS,
    running: RunOptions = DEFAULT_RUN_OPTIONS,
) -> None:
    from textnature.api.frequencies import compute_frequencies
    from textnature.output.table import encode_csv
    from textnature.storage.writing import write_file

    check_suffix(output, (".csv",), "the frequency table")
    corpus = reading.read(paths, output)
    with running.execution_context():
        table = compute_frequencies(corpus, measure, reading.keep_shared_text)
    rows = (
        (id, label, *values.tolist())
        for id, label, values in zip(corpus.ids, corpus.labels, table.percentages, strict=True)
    )
    # These names have a space, so no word can equal them.
    write_file(output, encode_csv(("document id", "document label", *table.words), rows))
    summary = {
        "words": table.words,
        "output": str(output),
        "set_aside": [asdict(entry) for entry in table.set_aside],
    }
    line = f"Wrote {output}: percentages of {len(table.words):,} words in {len(corpus):,} texts."
    running.print_result(summary, [line], corpus)
