"""Substitute labels for ids that other programs would reject.

A label depends only on the set of ids, not on their order, so a tree that another program built
from our files can be matched to the documents.
"""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import count
from urllib.parse import quote, unquote

PHYLIP_LABEL_BYTES = 10
# PHYLIP copies labels into Newick without quotes. A `~` marks a shortened id.
_PHYLIP_RESERVED = re.compile(r"[^\w./-]")


def make_distinct_labels(ids: Sequence[str]) -> list[str]:
    """`ids`, with `~2`, `~3`, ... after each that repeats another when case is ignored."""
    reserved = {name.casefold() for name in ids}
    seen: set[str] = set()
    labels = {}
    for name in sorted(ids):
        label = name
        if name.casefold() in seen:
            candidates = (f"{name}~{number}" for number in count(2))
            label = next(label for label in candidates if label.casefold() not in reserved)
            reserved.add(label.casefold())
        seen.add(name.casefold())
        labels[name] = label
    return [labels[name] for name in ids]


def make_phylip_labels(ids: Sequence[str]) -> list[str]:
    """`ids`, with each that PHYLIP cannot carry replaced by its start, `~` and its sorted rank."""
    occurrences = Counter(name.casefold() for name in ids)
    labels = {}
    for rank, name in enumerate(sorted(ids), 1):
        label = _PHYLIP_RESERVED.sub("_", name)
        encoded = label.encode()
        if label != name or len(encoded) > PHYLIP_LABEL_BYTES or occurrences[name.casefold()] > 1:
            suffix = f"~{rank}"
            label = encoded[: PHYLIP_LABEL_BYTES - len(suffix)].decode(errors="ignore") + suffix
        labels[name] = label
    return [labels[name] for name in ids]


def encode_id(name: str) -> str:
    """Percent-encode `name` as one word that is safe in a comment. Letters stay readable."""
    return _PHYLIP_RESERVED.sub(
        lambda match: quote(match[0], safe="", errors="surrogatepass"), name
    )


def decode_id(word: str) -> str:
    """The inverse of `encode_id`. A `word` that it cannot have produced is returned as it is."""
    try:
        return unquote(word, errors="surrogatepass")
    except UnicodeDecodeError:
        return word
