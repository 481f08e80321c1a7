"""The input of `tree` and `map`: a corpus with a measure, or a distance matrix."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from textnature.cli.options import ReadOptions
from textnature.cli.terminal import print_notes
from textnature.corpus.corpus import Corpus
from textnature.exceptions import InputError
from textnature.io.labels import infer_path_labels, mask_label
from textnature.linalg.distance_matrix import Distances
from textnature.measures.registry import parse_measure
from textnature.model.training import TrainingSet
from textnature.model_selection.measure_selection import choose_measure
from textnature.output.matrices import read_matrix, read_row_count
from textnature.output.matrices.npy import get_names_path
from textnature.preprocessing.boilerplate import describe_boilerplate, remove_boilerplate
from textnature.storage.destinations import check_output_file


def read_source(
    paths: list[Path],
    reading: ReadOptions,
    output: Path | None,
    check_size: Callable[[int, str], None] | None = None,
) -> Corpus | Distances:
    """Read a corpus or a matrix. `check_size` receives the row count before a matrix is parsed."""
    row_count = read_row_count(paths[0]) if len(paths) == 1 and not reading.text else None
    if row_count is None:
        return reading.read(paths, output)
    [path] = paths
    if output:
        check_output_file(output, [path, get_names_path(path)])
    if check_size:
        check_size(row_count, str(path))
    matrix = read_matrix(path)
    if reading.no_labels:
        return replace(matrix, labels=None)
    # Row ids are usually file paths, from which labels are inferred as for a corpus.
    labels = matrix.labels or tuple(infer_path_labels(matrix.ids, [True] * len(matrix))[0])
    if reading.unlabelled is not None:
        labels = mask_label(str(path), labels, reading.unlabelled)
    return replace(matrix, labels=labels if any(labels) else None)


def resolve_measure(
    corpus: Corpus,
    reading: ReadOptions,
    measure: str | None,
    length_correction: bool | None,
    seed: int,
) -> tuple[Corpus, str, bool]:
    """Return the corpus to measure, the measure's name, and whether to correct for length.

    An explicit `measure` applies to the unprocessed texts, so a compressor gives the plain NCD.
    If it is None, all three are selected as in `analyze`.
    """
    if measure is not None:
        return corpus, measure, bool(length_correction)
    data, boilerplate = TrainingSet.from_corpus(corpus, reading.keep_shared_text)
    choice = choose_measure(data.texts, seed=seed)
    if parse_measure(choice.measure).compressor:
        corpus, boilerplate = remove_boilerplate(corpus, reading.keep_shared_text, basic=True)
    else:
        corpus = replace(data.corpus, texts=data.texts.strings)
    print_notes(*describe_boilerplate(passage.characters for passage in boilerplate))
    print_notes(f"Measuring by {choice.measure}. {choice.reason}")
    return corpus, choice.measure, length_correction is not False


def reject_text_options(path: Path, **options: object) -> None:
    """Raise `InputError` if any of `options`, which all require texts, is not None."""
    for name, value in options.items():
        if value is not None:
            raise InputError(
                f"{path} is a matrix, and --{name.replace('_', '-')} needs the texts; "
                "leave it out, or name the corpus instead."
            )
