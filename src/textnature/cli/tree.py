"""`textnature tree`"""

import sys
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

from cyclopts import Parameter

from textnature.cli.options import (
    DEFAULT_READ_OPTIONS,
    DEFAULT_RUN_OPTIONS,
    CorpusOrMatrix,
    LengthCorrection,
    OptionalMeasure,
    PastWindow,
    ReadOptions,
    RunOptions,
    list_inputs,
)
from textnature.corpus.corpus import Corpus
from textnature.storage.destinations import check_output_file

if TYPE_CHECKING:
    from textnature.api.tree import TreeResult

_MAX_TERMINAL_LEAVES = 100
_BOX_TO_ASCII = str.maketrans("─│┬└", "-|+`")


def tree(
    paths: CorpusOrMatrix,
    /,
    *,
    output: Annotated[
        Path | None,
        Parameter(alias="-o", help="The file to write: .nwk, .dot, .nex, .svg, .pdf or .png."),
    ] = None,
    measure: OptionalMeasure = None,
    method: Annotated[
        Literal["quartet", "nj"], Parameter(help="Least quartet cost, or neighbour joining.")
    ] = "quartet",
    given: Annotated[
        Path | None,
        Parameter(help="Score and draw the tree in this Newick, Nexus or Graphviz file instead."),
    ] = None,
    support: Annotated[
        int | None,
        Parameter(help="Test each branch on this many random halves of the texts, such as 100."),
    ] = None,
    length_correction: LengthCorrection = None,
    past_window: PastWindow = False,
    reading: ReadOptions = DEFAULT_READ_OPTIONS,
    running: RunOptions = DEFAULT_RUN_OPTIONS,
) -> None:
    from textnature.api.distances import distances
    from textnature.api.tree import quartet_tree, score_tree_file
    from textnature.api.tree_support import add_branch_support, check_replicates
    from textnature.cli.sources import read_source, reject_text_options, resolve_measure
    from textnature.measures.registry import parse_measure
    from textnature.output.trees import check_tree_path, write_tree
    from textnature.text.batch import TextBatch
    from textnature.trees.building import check_leaf_count

    if output:
        check_tree_path(output)
        check_output_file(output, list_inputs(None, given))
    if support is not None:
        check_replicates(support)
    source = read_source(paths, reading, output, check_leaf_count)
    make_tree = (
        partial(score_tree_file, path=given) if given else partial(quartet_tree, method=method)
    )
    with running.execution_context():
        if isinstance(source, Corpus):
            source.require_documents(2, "a tree")
            check_leaf_count(len(source), source.name)
            source, measure, is_corrected = resolve_measure(
                source, reading, measure, length_correction, running.seed
            )
            matrix = distances(
                source, measure, length_correction=is_corrected, past_window=past_window
            )
            result = make_tree(matrix, seed=running.seed)
            if support:
                fit = partial(parse_measure(measure).fit_distance, length_correction=is_corrected)
                result = add_branch_support(
                    result, TextBatch.from_corpus(source), fit, support, running.seed
                )
        else:
            reject_text_options(
                paths[0], measure=measure, support=support, length_correction=length_correction
            )
            matrix = source
            result = make_tree(matrix, seed=running.seed)
        if output:
            write_tree(result, output)
    running.print_result(
        {**_to_dict(result), **matrix.get_provenance(), "output": output and str(output)},
        _format_tree(result, output),
        source if isinstance(source, Corpus) else None,
    )


def _to_dict(result: "TreeResult") -> dict[str, Any]:
    keys = ["newick", "score", "score_estimated", "arbitrary", "cost", "method"]
    keys += [] if result.dsc is None else ["dsc", "clustering_error"]
    return {key: getattr(result, key) for key in keys}


def _format_tree(result: "TreeResult", output: Path | None) -> Iterator[str]:
    from textnature.output.trees import format_tree_lines

    if output is None and len(result.ids) <= _MAX_TERMINAL_LEAVES:
        has_box_characters = (sys.stdout.encoding or "utf").lower().startswith("utf")
        yield from (
            line if has_box_characters else line.translate(_BOX_TO_ASCII)
            for line in format_tree_lines(result)
        )
        yield ""
    yield f"{result.title}: {'; '.join(result.caption_parts)}."
    if result.support is not None:
        yield "A branch's number is the percentage of trees from half of each text that have it."
    if output:
        yield f"Wrote {output}."
    elif len(result.ids) > _MAX_TERMINAL_LEAVES:
        yield "It is too large to draw here; add -o tree.svg or -o tree.nwk."
