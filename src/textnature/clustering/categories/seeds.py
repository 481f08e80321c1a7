"""The texts that describe the user's categories."""

from dataclasses import dataclass

from textnature.text.batch import TextBatch
from textnature.utils.arrays import Ints


@dataclass(frozen=True, eq=False)
class Seeds:
    """Names, keywords and examples, each of which is one of `texts`."""

    names: tuple[str, ...]
    texts: TextBatch
    # (texts,): the index in `names` of each text's category. Every category has a text.
    labels: Ints
    # Whether the texts are examples to compare by style or word order, and not by their words.
    compares_form: bool
