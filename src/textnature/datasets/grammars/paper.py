"""The grammar of Granados, Koroutchev and Rodríguez's Table 4, at any context length.

A sentence is `context + 1` binary choices, each of which emits one terminal, and a delimiter.
"""

from collections.abc import Iterator
from itertools import chain, islice

from textnature.datasets.grammars.notation import Grammar, parse_grammar
from textnature.exceptions import InputError

# With unique terminals, rules and terminals double with each symbol of context.
MAX_UNIQUE_CONTEXT = 12
MAX_REUSED_CONTEXT = 1_000
_HEADER_LINES = ["v = 1/4, 1/5, 1/6", "1 SS : S .123456"]
# Table 4's terminals level by level, then other one-byte characters that are not in the delimiter.
_ONE_BYTE_TERMINALS = (
    "ab" + "cdkl" + "efghmnop" + "rstuwxz@ABCDEFGH" + "ijqvyIJKLMNOPQRSTUVWXYZ0789!$%&*+-/=?"
)
_IDEOGRAPHS = range(0x4E00, 0x9FA0)


def build_paper_grammar(context: int = 3, reuse_terminals: bool = False) -> Grammar:
    """With the defaults, Table 4 itself: three groups, which differ in the parameter `v`."""
    max_context = MAX_REUSED_CONTEXT if reuse_terminals else MAX_UNIQUE_CONTEXT
    if not 1 <= context <= max_context:
        raise InputError(
            f"`context` must be from 1 to {MAX_UNIQUE_CONTEXT}, or to {MAX_REUSED_CONTEXT:,} "
            f"with `reuse_terminals=True`; got {context}."
        )
    lines = _iter_parity_rules(context) if reuse_terminals else _iter_unique_rules(context)
    return parse_grammar("\n".join([*_HEADER_LINES, *lines]), "the paper's grammar")


def _iter_unique_rules(context: int) -> Iterator[str]:
    """A binary tree in heap order. `v` weights the root, and `w` the first last-level node."""
    yield "w = 1/2"
    terminals = _iter_terminals()
    last_level = 2**context
    weights = {1: ("v", "1-v"), last_level: ("w", "1-w")}
    for node in range(1, 2 * last_level):
        head = "S" if node == 1 else f"N{node}"
        for side, weight in enumerate(weights.get(node, ("0.5", "0.5"))):
            child = f"N{2 * node + side}" if node < last_level else ""
            yield f"{weight} {head} : {next(terminals)} {child}"


def _iter_parity_rules(context: int) -> Iterator[str]:
    """All branches share two terminals at each depth, which stand for 0 and 1.

    The first `context` bits are uniform, and with probability `v` the last is their parity. Any
    proper subset is uniform in every group, so only the full context reveals `v`.
    """
    terminals = _iter_terminals()
    for depth in range(context + 1):
        pair = list(islice(terminals, 2))
        for parity in range(2 if depth else 1):
            head = f"N{depth}_{parity}" if depth else "S"
            for bit, terminal in enumerate(pair):
                if depth < context:
                    yield f"0.5 {head} : {terminal} N{depth + 1}_{parity ^ bit}"
                else:
                    yield f"{'v' if bit == parity else '1-v'} {head} : {terminal}"


def _iter_terminals() -> Iterator[str]:
    return (f'"{letter}"' for letter in chain(_ONE_BYTE_TERMINALS, map(chr, _IDEOGRAPHS)))
