"""The kernel that samples sentences from a grammar."""

import numpy as np

from textnature.utils.arrays import Floats, Ints
from textnature.utils.kernels import kernel


@kernel
def derive_text(
    rule_starts: Ints,
    probabilities: Floats,
    body_starts: Ints,
    symbols: Ints,
    rng: np.random.Generator,
    text: Ints,
) -> Ints:
    """Fill `text` by leftmost derivations from head 0; return each rule's use count, (rules,).

    Head h has the rules `rule_starts[h]:rule_starts[h + 1]`, whose `probabilities` sum to 1. Rule
    r's body is `symbols[body_starts[r]:body_starts[r + 1]]`: bytes, and ~h for head h.
    """
    use_counts = np.zeros(len(probabilities), np.int64)
    stack = [~0]
    length = 0
    while length < len(text):
        symbol = stack.pop() if stack else ~0
        if symbol >= 0:
            text[length] = symbol
            length += 1
            continue
        draw = rng.random()
        selected_rule = 0
        for rule in range(rule_starts[~symbol], rule_starts[~symbol + 1]):
            # Rounding must never select a rule of probability 0.
            if probabilities[rule] > 0:
                selected_rule = rule
                draw -= probabilities[rule]
                if draw < 0:
                    break
        use_counts[selected_rule] += 1
        for index in range(body_starts[selected_rule + 1] - 1, body_starts[selected_rule] - 1, -1):
            stack.append(symbols[index])
    return use_counts
