"""A labelled corpus from a grammar: one label for each setting of its parameters."""

from dataclasses import dataclass
from itertools import product
from string import ascii_uppercase

import numpy as np

from textnature.corpus.corpus import Corpus
from textnature.datasets.grammars.notation import Grammar
from textnature.datasets.grammars.sources import Source
from textnature.exceptions import InputError
from textnature.io.sources import limits
from textnature.utils.parallel import map_parallel

MAX_GROUPS = len(ascii_uppercase) ** 2


@dataclass(frozen=True)
class Group:
    """`entropy` and the `divergence` from each group are in bits per sentence."""

    label: str
    values: dict[str, float]
    entropy: float
    divergence: dict[str, float]


@dataclass(frozen=True)
class GeneratedCorpus:
    """`entropies` holds, for each text, -log2 of the probability of its derivation."""

    corpus: Corpus
    entropies: tuple[float, ...]
    groups: tuple[Group, ...]


def generate_corpus(
    grammar: Grammar, per_group: int = 4, size: int = 16_000, seed: int = 0
) -> GeneratedCorpus:
    """`per_group` texts of `size` bytes for each group. The defaults are the paper's.

    >>> from textnature.datasets.grammars.paper import build_paper_grammar
    >>> generate_corpus(build_paper_grammar()).corpus
    <Corpus: 12 documents, 3 labels, 0 skipped>
    """
    settings = _expand_settings(grammar)
    if per_group < 1 or size < 4:
        raise InputError(
            f"`per_group` must be at least 1 and `size` at least 4; got {per_group} and {size}."
        )
    limits.check_document_size("`size`", size)
    limits.check_document_count("The output", len(settings) * per_group)
    limits.check_corpus_size("The output", len(settings) * per_group * size)
    letters = product(ascii_uppercase, repeat=1 if len(settings) <= len(ascii_uppercase) else 2)
    sources = {
        "".join(label): Source(grammar, values)
        for values, label in zip(settings, letters, strict=False)
    }

    def sample_text(key: tuple[str, int]) -> tuple[str, float]:
        label, number = key
        return sources[label].sample(size, np.random.default_rng([seed, number, *label.encode()]))

    keys = list(product(sources, range(1, per_group + 1)))
    texts, entropies = zip(*map_parallel(sample_text, keys, "Writing texts"), strict=True)
    ids = tuple(f"{label}/{label}{number:0{len(str(per_group))}}.txt" for label, number in keys)
    groups = tuple(
        Group(
            label,
            source.values,
            source.entropy,
            {name: source.divergence_from(other) for name, other in sources.items()},
        )
        for label, source in sources.items()
    )
    labels = tuple(label for label, _ in keys)
    return GeneratedCorpus(
        Corpus(texts, ids, labels, label_source="the grammar"), entropies, groups
    )


def _expand_settings(grammar: Grammar) -> list[dict[str, float]]:
    """The value of every parameter, for each group."""
    parameters = grammar.parameters
    if missing := [name for name in parameters if name not in grammar.values]:
        raise InputError(
            f"In {grammar.name}, {missing[0]} has no value; "
            f"give it one for each group, as in the setting {missing[0]}=1/4,1/5."
        )
    if unused := [name for name in grammar.values if name not in parameters]:
        raise InputError(f"No rule of {grammar.name} uses {unused[0]}; remove its setting.")
    group_count = max(map(len, grammar.values.values()), default=1)
    if group_count > MAX_GROUPS:
        raise InputError(
            f"There are {group_count:,} groups in {grammar.name}; the limit is {MAX_GROUPS}."
        )
    for name, values in grammar.values.items():
        if len(values) not in (1, group_count):
            raise InputError(
                f"In {grammar.name}, {name} has {len(values)} values for {group_count} groups; "
                "give it one for all, or one for each."
            )
    return [
        {name: values[index % len(values)] for name, values in grammar.values.items()}
        for index in range(group_count)
    ]
