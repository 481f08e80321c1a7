"""Options that several commands share. Imports are deferred to keep --help fast."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, TypeAlias

from cyclopts import Parameter, validators

from textnature.cli.progress import display_progress
from textnature.cli.terminal import print_json, print_lines, print_notes
from textnature.corpus.corpus import Corpus
from textnature.measures.specs import MEASURE_SPECS
from textnature.storage.destinations import check_output_file

if TYPE_CHECKING:
    from textnature.model.table_layout import SourceColumns

_MAX_SKIPPED_LINES = 20

CorpusPaths: TypeAlias = Annotated[
    list[Path],
    Parameter(name="CORPUS", help="A folder, a table, an archive, several files, or - for stdin."),
]
MEASURES_HELP = ", ".join(spec.usage for spec in MEASURE_SPECS.values())
LengthCorrection: TypeAlias = Annotated[
    bool | None,
    Parameter(
        negative="--no-length-correction",
        help="Take the effect of length out of a compressor's distances.",
    ),
]
FrequencyList: TypeAlias = Annotated[
    str | None,
    Parameter(
        help="Rank words by this file of words and counts, or by the texts' own with 'corpus'. "
        "The default is the list for their language."
    ),
]
SchedulerAddress: TypeAlias = Annotated[
    str | None, Parameter(help="Compress on the workers of the Dask scheduler at this address.")
]
PastWindow: TypeAlias = Annotated[
    bool, Parameter(help="Allow pairs too long for the compressor, and mark the result.")
]
CorpusOrMatrix: TypeAlias = Annotated[
    list[Path], Parameter(name="CORPUS", help="A corpus, or a matrix as `distance` writes it.")
]
OptionalMeasure: TypeAlias = Annotated[
    str | None, Parameter(help=f"{MEASURES_HELP}. By default it is chosen from the texts.")
]
HeaderRow: TypeAlias = Annotated[
    int | None, Parameter(help="The number of a table's header row, or 0 if it has none.")
]


@Parameter(name="*", group="Reading the corpus")
@dataclass(frozen=True, kw_only=True)
class ReadOptions:
    text: Annotated[
        list[str] | None,
        Parameter(help="The column that holds the texts. Repeat it to join several."),
    ] = None
    label: Annotated[str | None, Parameter(help="The column that holds the labels.")] = None
    id: Annotated[str | None, Parameter(help="The column that holds the ids.")] = None
    header: HeaderRow = None
    unlabelled: Annotated[str | None, Parameter(help="Treat this label as unknown.")] = None
    no_labels: Annotated[bool, Parameter(help="Ignore all labels.")] = False
    binary: Annotated[bool, Parameter(help="Take each file's bytes as they are.")] = False
    keep_shared_text: Annotated[
        bool, Parameter(help="Keep licences, mail headers and templates that many documents share.")
    ] = False
    samples: Annotated[
        int | None, Parameter(help="Cut longer texts into equal pieces of at most this many words.")
    ] = None

    def read(
        self, paths: list[Path], output: Path | None = None, columns: "SourceColumns | None" = None
    ) -> Corpus:
        """Read the corpus; raise `InputError` if `output` is one of its files.

        Columns that no option selects default to the training table's `columns`.
        """
        from textnature.corpus.corpus import read_corpus
        from textnature.io.tables.options import TableOptions

        options = TableOptions((*(self.text or ()),), self.label, self.id, self.header)
        if columns is not None:
            options = replace(
                options,
                guess_labels=False,
                reference_text_columns=columns.text,
                reference_id_columns=(columns.id,) if columns.id else (),
                reference_header=columns.header,
            )
        corpus = read_corpus(paths, options, self.binary, self.unlabelled, self.no_labels)
        if self.samples is not None:
            from textnature.preprocessing.chunking import split_into_chunks

            corpus = split_into_chunks(corpus, self.samples, self.keep_shared_text)
        if output:
            check_output_file(output, corpus.sources)
        return corpus


@Parameter(name="*", group="Running")
@dataclass(frozen=True, kw_only=True)
class RunOptions:
    json: Annotated[bool, Parameter(help="Print the result as one JSON object.")] = False
    seed: Annotated[
        int,
        Parameter(help="Seed of all random choices.", validator=validators.Number(gte=0, lt=2**31)),
    ] = 0
    jobs: Annotated[int | None, Parameter(help="Cores to use; all by default.")] = None

    @contextmanager
    def execution_context(self) -> Iterator[None]:
        """Limit the enclosed block to `jobs` cores, and display its progress."""
        from textnature.utils.parallel import limit_threads

        with limit_threads(self.jobs), display_progress():
            yield

    def print_result(
        self, result: Mapping[str, Any], lines: Iterable[str], corpus: Corpus | None
    ) -> None:
        """Print `result` as JSON or `lines` as text, and the notes of `corpus` to stderr."""
        if corpus is not None:
            if "skipped" not in result:
                result = {**result, "skipped": [asdict(skipped) for skipped in corpus.skipped]}
            print_notes(*corpus.notes)
            for entry in corpus.skipped[:_MAX_SKIPPED_LINES]:
                print_notes(f"Skipped {entry.id}: {entry.reason}.")
            if len(corpus.skipped) > _MAX_SKIPPED_LINES:
                print_notes(f"Skipped {len(corpus.skipped):,} in all; --json lists them.")
        if boilerplate := result.get("set_aside"):
            from textnature.preprocessing.boilerplate import describe_boilerplate

            lines = [
                *describe_boilerplate(passage["characters"] for passage in boilerplate),
                *lines,
            ]
        if self.json:
            print_json(result)
        else:
            print_lines(*lines)


DEFAULT_READ_OPTIONS = ReadOptions()
DEFAULT_RUN_OPTIONS = RunOptions()


def list_inputs(corpus: Corpus | None, *option_values: Path | str | None) -> list[Path]:
    """Return the source files of `corpus` and the paths among `option_values`."""
    return [*(corpus.sources if corpus else ()), *map(Path, filter(None, option_values))]
