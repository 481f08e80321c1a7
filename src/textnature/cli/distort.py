"""`textnature distort`"""

from pathlib import Path
from typing import Annotated, Literal

from cyclopts import Parameter

from textnature.cli.options import (
    DEFAULT_READ_OPTIONS,
    DEFAULT_RUN_OPTIONS,
    CorpusPaths,
    FrequencyList,
    ReadOptions,
    RunOptions,
    list_inputs,
)
from textnature.exceptions import InputError


def distort(
    paths: CorpusPaths,
    /,
    *,
    output: Annotated[Path, Parameter(alias="-o", help="The folder to write the texts to.")],
    technique: Annotated[
        Literal["oo", "rpa", "rprw", "rpe"],
        Parameter(help="Keep the order, or shuffle the masks, the remaining words or everything."),
    ] = "oo",
    level: Annotated[
        float, Parameter(help="Mask the commonest words up to this share of the list, 0.0 to 1.0.")
    ] = 0.5,
    frequencies: FrequencyList = None,
    reading: ReadOptions = DEFAULT_READ_OPTIONS,
    running: RunOptions = DEFAULT_RUN_OPTIONS,
) -> None:
    from textnature.output.documents import write_documents
    from textnature.text.batch import TextBatch
    from textnature.text.distortions import Distortions, check_distortion
    from textnature.text.frequencies import load_frequencies

    check_distortion(technique, level)
    corpus = reading.read(paths)
    corpus.require_documents(1, "distorting")
    if any(output.resolve() == path.resolve() for path in paths):
        raise InputError(f"{output} is the corpus itself; choose another directory with -o.")
    with running.execution_context():
        texts = TextBatch.from_corpus(corpus)
        ranking = load_frequencies(texts, frequencies)
        distorted = Distortions(texts, ranking).apply(technique, level, running.seed)
        inputs = list_inputs(corpus, frequencies)
        file_names = write_documents(
            output, corpus.ids, corpus.labels, distorted.encoded, "distort", inputs
        )
    result = {
        "output": str(output),
        "technique": technique,
        "level": level,
        "frequencies": ranking.source,
        "documents": [
            {"id": id, "file": name} for id, name in zip(corpus.ids, file_names, strict=True)
        ],
    }
    distortion = f"{technique} at level {level} of {ranking.source}"
    line = f"Wrote {len(file_names):,} texts to {output}: {distortion}."
    running.print_result(result, [line], corpus)
