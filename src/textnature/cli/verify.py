"""`textnature verify`"""

from collections import Counter
from collections.abc import Iterator
from dataclasses import asdict, replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from cyclopts import Parameter

from textnature.cli.options import (
    DEFAULT_READ_OPTIONS,
    DEFAULT_RUN_OPTIONS,
    ReadOptions,
    RunOptions,
)
from textnature.cli.terminal import format_table, print_notes
from textnature.corpus.corpus import Corpus
from textnature.exceptions import InputError
from textnature.output.suffixes import check_suffix
from textnature.storage.destinations import check_output_file

if TYPE_CHECKING:
    from textnature.api.verification_result import Verification

_MAX_ROWS = 40
_BASIS_NOTES = {
    "chunks": "chunks: there is no background of this kind of text, so the texts were compared "
    "with their own chunks, and the probability stays between 0.15 and 0.85.",
    "collection": "collection: no solved problems calibrate the scores, so the probability stays "
    "between 0.15 and 0.85; --background names a collection with a truth.txt.",
    "none": "none: the texts are too short, or every known text overlaps the questioned one.",
}


def verify(
    paths: Annotated[
        list[Path], Parameter(name="QUESTIONED", help="The texts to verify, or a PAN collection.")
    ],
    /,
    *,
    against: Annotated[
        list[Path] | None,
        Parameter(help="Texts by one author: a corpus, or several files.", consume_multiple=True),
    ] = None,
    background: Annotated[
        Path | None,
        Parameter(help="Texts of the same kind by other authors, or a solved PAN collection."),
    ] = None,
    output: Annotated[
        Path | None,
        Parameter(alias="-o", help="A .csv file; for PAN, a .txt file or a directory."),
    ] = None,
    reading: ReadOptions = DEFAULT_READ_OPTIONS,
    running: RunOptions = DEFAULT_RUN_OPTIONS,
) -> None:
    if against:
        _verify_corpus(paths, against, background, output, reading, running)
    elif len(paths) == 1:
        _verify_collection(paths[0], background, output, reading, running)
    else:
        raise InputError("There are no known texts; name them with `against`.")


def _verify_corpus(
    paths: list[Path],
    against: list[Path],
    background: Path | None,
    output: Path | None,
    reading: ReadOptions,
    running: RunOptions,
) -> None:
    from textnature.api.verify import verify_authorship
    from textnature.output.table import encode_clusters_csv
    from textnature.storage.writing import write_file

    if output:
        check_suffix(output, (".csv",), "the answers")
    questioned = _read_corpus(paths, replace(reading, label=None, unlabelled=None), output)
    reading = replace(reading, samples=None, id=None)
    known = _read_corpus(against, replace(reading, label=None, unlabelled=None), output)
    references = {"known": known}
    if background:
        reading = replace(reading, no_labels=False)
        references["background"] = _read_corpus([background], reading, output)
    with running.execution_context():
        result = verify_authorship(
            questioned,
            known,
            references.get("background"),
            keep_shared_text=reading.keep_shared_text,
            seed=running.seed,
            jobs=running.jobs,
        )
    fields = result.to_dict()
    for role, corpus in references.items():
        fields[f"skipped_{role}"] = [asdict(entry) for entry in corpus.skipped]
        print_notes(*(f"{corpus.name}: {note}" for note in corpus.notes))
        if corpus.skipped:
            print_notes(f"{corpus.name}: skipped {len(corpus.skipped):,}; --json lists them.")
    if output:
        columns = {
            name: [getattr(document, name) for document in result.documents]
            for name in ("probability", "answer", "basis")
        }
        columns["overlaps"] = [
            "; ".join(overlap.id for overlap in document.overlaps) for document in result.documents
        ]
        write_file(output, encode_clusters_csv(questioned, columns))
    running.print_result(fields, _format_verification(result, output), questioned)


def _read_corpus(paths: list[Path], reading: ReadOptions, output: Path | None) -> Corpus:
    """The corpora may be tables and directories, so the options for columns apply to tables."""
    from textnature.io.tables.formats import TABLE_READERS

    if str(paths[0]) != "-" and paths[0].suffix.lower() not in TABLE_READERS:
        text = reading.text if reading.text == ["line"] else None
        reading = replace(reading, text=text, label=None, id=None, header=None)
    return reading.read(paths, output)


def _verify_collection(
    directory: Path,
    background: Path | None,
    output: Path | None,
    reading: ReadOptions,
    running: RunOptions,
) -> None:
    from textnature.api.verify_collection import verify_collection
    from textnature.io.pan import ANSWERS_FILE_NAME
    from textnature.output.pan import encode_verification_answers
    from textnature.storage.writing import write_file

    if replace(reading, keep_shared_text=False) != DEFAULT_READ_OPTIONS:
        raise InputError("A PAN collection has a fixed layout; omit the options for reading.")
    if output:
        if not output.suffix or output.is_dir():
            output /= ANSWERS_FILE_NAME
        check_suffix(output, (".txt",), "PAN's answers")
        inputs = [path for root in (directory, background) if root for path in root.rglob("*.txt")]
        check_output_file(output, [path for path in inputs if path.name != ANSWERS_FILE_NAME])
    with running.execution_context():
        result = verify_collection(directory, background, reading.keep_shared_text)
    if output:
        answers = {document.id: document.pan_probability for document in result.documents}
        write_file(output, encode_verification_answers(answers))
    running.print_result(result.to_dict(), _format_verification(result, output), None)


def _format_verification(result: "Verification", output: Path | None) -> Iterator[str]:
    from textnature.authorship.overlap import MAX_EVIDENCE_SHARE

    documents = result.documents
    if len(documents) <= _MAX_ROWS:
        rows = ((entry.id, entry.probability, entry.answer, entry.basis) for entry in documents)
        yield from format_table(("Document", "Probability", "Answer", "Basis"), rows)
    else:
        counts = Counter((entry.answer, entry.basis) for entry in documents)
        yield from format_table(
            ("Documents", "Answer", "Basis"), ((counts[key], *key) for key in sorted(counts))
        )
        yield f"-o and --json give the probability for each of the {len(documents):,}."
    bases = {entry.basis for entry in documents}
    yield from (f"Basis {note}" for basis, note in _BASIS_NOTES.items() if basis in bases)
    overlaps = [(entry.id, overlap) for entry in documents for overlap in entry.overlaps]
    for id, overlap in overlaps[:_MAX_ROWS]:
        effect = ", so that text was not used for it" * (overlap.share >= MAX_EVIDENCE_SHARE)
        yield (
            f"{id} overlaps the known text {overlap.id}: {overlap.share:.1%} of the shorter "
            f"one{effect}."
        )
    if len(overlaps) > _MAX_ROWS:
        yield f"There are {len(overlaps):,} overlaps in all; --json lists them."
    yield from result.notes
    if output:
        yield f"Wrote {output}."
