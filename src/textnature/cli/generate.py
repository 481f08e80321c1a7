"""`textnature generate`"""

from collections.abc import Iterator
from math import isfinite
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from cyclopts import Parameter

from textnature.cli.options import DEFAULT_RUN_OPTIONS, RunOptions, list_inputs
from textnature.cli.terminal import format_table
from textnature.exceptions import InputError

if TYPE_CHECKING:
    from textnature.datasets.grammars.groups import GeneratedCorpus

_MAX_TEXT_ROWS = 30


def generate(
    *,
    output: Annotated[Path, Parameter(alias="-o", help="The folder to write the texts to.")],
    grammar: Annotated[
        Path | None,
        Parameter(help="A file of rules such as '0.5 S : a B'. The default is the paper's."),
    ] = None,
    context: Annotated[
        int | None, Parameter(help="The context length of the paper's grammar; 3 by default.")
    ] = None,
    reuse_terminals: Annotated[
        bool, Parameter(help="Use its variant whose groups differ only given the full context.")
    ] = False,
    settings: Annotated[
        list[str] | None,
        Parameter(
            name="--set",
            help="A parameter's value for all groups, or for each: v=1/4,1/5,1/6. May be repeated.",
        ),
    ] = None,
    per_group: Annotated[int, Parameter(help="The number of texts in each group.")] = 4,
    size: Annotated[int, Parameter(help="The length of each text in bytes.")] = 16_000,
    running: RunOptions = DEFAULT_RUN_OPTIONS,
) -> None:
    from textnature.datasets.grammars import groups
    from textnature.datasets.grammars.notation import read_grammar
    from textnature.datasets.grammars.paper import build_paper_grammar
    from textnature.output.documents import write_documents

    if grammar is None:
        rules = build_paper_grammar(3 if context is None else context, reuse_terminals)
    elif context is None and not reuse_terminals:
        rules = read_grammar(grammar)
    else:
        raise InputError(
            f"--context and --reuse-terminals shape the paper's grammar, not {grammar}; "
            "leave them out."
        )
    with running.execution_context():
        generated = groups.generate_corpus(
            rules.with_settings(settings or ()), per_group, size, running.seed
        )
        corpus = generated.corpus
        contents = [text.encode() for text in corpus.texts]
        inputs = list_inputs(None, grammar)
        write_documents(output, corpus.ids, corpus.labels, contents, "generate", inputs)
    summary = f"Wrote {len(corpus):,} texts of {size:,} bytes from {rules.name} to {output}."
    running.print_result(
        {"output": str(output), **_to_dict(generated)},
        [summary, *_format_entropies(generated)],
        None,
    )


def _to_dict(generated: "GeneratedCorpus") -> dict[str, Any]:
    documents = zip(generated.corpus.ids, generated.corpus.labels, generated.entropies, strict=True)
    return {
        "documents": [{"id": id, "label": label, "entropy": bits} for id, label, bits in documents],
        "groups": [
            {
                "label": group.label,
                "parameters": group.values,
                "entropy": group.entropy,
                "divergence": {
                    label: bits if isfinite(bits) else None
                    for label, bits in group.divergence.items()
                },
            }
            for group in generated.groups
        ],
    }


def _format_entropies(generated: "GeneratedCorpus") -> Iterator[str]:
    first_group = generated.groups[0]
    yield ""
    yield "Entropy, and Kullback-Leibler divergence from each group, in bits per sentence:"
    yield from format_table(
        [
            "group",
            *first_group.values,
            "entropy",
            *(f"from {label}" for label in first_group.divergence),
        ],
        (
            [group.label, *group.values.values(), group.entropy]
            + [f"{bits:.5f}" for bits in group.divergence.values()]
            for group in generated.groups
        ),
    )
    yield ""
    text_rows = list(zip(generated.corpus.ids, generated.entropies, strict=True))
    yield from format_table(["text", "entropy in bits"], text_rows[:_MAX_TEXT_ROWS])
    if len(text_rows) > _MAX_TEXT_ROWS:
        yield f"  --json lists all {len(text_rows):,}."
