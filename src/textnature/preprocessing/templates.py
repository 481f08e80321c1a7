"""Distinguishing message templates, such as alerts, from banners and footers."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import groupby

from textnature.preprocessing.passages import Passage

# More than this beside the shared passages is a message of its own.
_MAX_REMAINDER_BYTES = 300
# A template that ends its text leaves only values, such as a host name and a time.
_MAX_VALUE_WORD_COUNT = 4
_MIN_TEMPLATE_COUNT = 3


def find_template_passages(texts: Sequence[bytes], passages: list[Passage]) -> list[Passage]:
    """Return the `passages` that are the content of the UTF-8 `texts` that share them.

    A template makes up most of most texts that have it. So can a footer or a banner on short
    messages, but a footer comes last, and a corpus has one banner where it has several templates.
    """
    votes: defaultdict[int, int] = defaultdict(int)
    candidates: defaultdict[int, list[Passage]] = defaultdict(list)
    has_message: defaultdict[int, int] = defaultdict(int)
    for index, group in groupby(passages, lambda passage: passage.text_index):
        text = texts[index]
        shared = list(group)
        remainder_length = len(text) - sum(passage.end - passage.start for passage in shared)
        starts = [0, *(passage.end for passage in shared)]
        stops = [*(passage.start for passage in shared), len(text)]
        if remainder_length > _MAX_REMAINDER_BYTES:
            votes[shared[0].key] -= 1
            continue
        gaps = [text[start:stop].decode() for start, stop in zip(starts, stops, strict=True)]
        word_count = sum(word.strip(".,:;?!").isalpha() for gap in gaps for word in gap.split())
        is_values = word_count <= _MAX_VALUE_WORD_COUNT and any(map(str.isdigit, "".join(gaps)))
        is_footer_last = not gaps[-1].strip() and (len(shared) > 1 or not is_values)
        body = shared[:-1] if is_footer_last else shared
        is_dominant = 2 * sum(passage.end - passage.start for passage in body) > remainder_length
        votes[shared[0].key] += 1 if is_dominant else -1
        has_message[shared[0].key] += -1 if is_values else 1
        candidates[shared[0].key] += body
    keys = [key for key, vote in votes.items() if vote > 0]
    # Two alternatives suffice if most texts have one of them.
    is_majority = 2 * sum(votes[key] for key in keys) > len(texts)
    has_alternatives = len(keys) + is_majority >= _MIN_TEMPLATE_COUNT
    return [x for key in keys if has_alternatives or has_message[key] < 0 for x in candidates[key]]
