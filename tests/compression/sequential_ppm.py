"""A PPM coder that reads one byte at a time: escape method D, with update exclusion."""

from collections import Counter, defaultdict
from math import log2

START = 256


def compute_code_length(texts, order):
    """Bits for `texts` coded one after another with one model, each from a fresh context."""
    model = defaultdict(Counter)
    bits = 0.0
    for text in texts:
        padded = (START,) * order + tuple(text)
        for offset in range(order, len(padded)):
            byte = padded[offset]
            for length in range(order, -1, -1):
                counts = model[padded[offset - length : offset]]
                symbol_count = counts[byte]
                total = counts.total()
                distinct_count = len(counts)
                counts[byte] += 1
                if symbol_count:
                    bits -= log2((symbol_count - 0.5) / total)
                    break
                if total:
                    bits -= log2(distinct_count / (2 * total))
            else:
                bits += 8
    return bits


def compute_gain(x, y, order):
    return (
        compute_code_length([x], order)
        + compute_code_length([y], order)
        - compute_code_length([x, y], order)
    )
