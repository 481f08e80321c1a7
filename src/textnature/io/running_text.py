"""Whether the lines of a text file are parts of one text, or separate texts."""

import re
from itertools import pairwise
from math import sqrt

_MAX_WRAPPED_LENGTH = 120
# With fewer lines, the tests on dialogue, verse and cohesion have too little power.
_MIN_LINE_COUNT = 100
_MAX_TESTED_LINE_COUNT = 2000
_QUOTES = tuple("\"'“‘„«—")
_SENTENCE_END = r"""[.!?…।؟][\"'”’»)\]\d]*"""
_ENDS_SENTENCE = re.compile(rf"({_SENTENCE_END}|[:。！？][」』”]?)$")
_INNER_SENTENCE_END = re.compile(rf"{_SENTENCE_END} +[^\w\s]?[^\W\da-z]|[。！？].")
# Lines this far apart share a topic, even in a sorted list, but little local vocabulary.
_DISTANT_LAG = 4
_MIN_Z_SCORE = 3.0


def is_running_text(lines: list[str]) -> bool:
    """Ambiguous input counts as one text, so that commands fail instead of misreading it."""
    stripped_lines = [line.strip() for line in lines]
    nonempty_lines = [line for line in stripped_lines if line]
    block_count = sum(1 for previous, line in pairwise(stripped_lines) if line and not previous)
    if len(nonempty_lines) < 2 or block_count >= max(3, len(nonempty_lines) / 10):
        return True
    if _is_wrapped(nonempty_lines):
        return True
    if len(nonempty_lines) < _MIN_LINE_COUNT:
        return _are_paragraphs(nonempty_lines)
    sample = nonempty_lines[:_MAX_TESTED_LINE_COUNT]
    return _is_dialogue_or_verse(nonempty_lines) or (
        _are_paragraphs(sample) and _is_cohesive(sample)
    )


def _is_wrapped(lines: list[str]) -> bool:
    """Whether sentences run on from one line to the next."""
    run_on_count = sum(
        previous[-1] not in ".!?" and len(previous) <= _MAX_WRAPPED_LENGTH and line[0].islower()
        for previous, line in pairwise(lines)
    )
    inner_end_count = sum(1 for line in lines if re.search(r"[.!?] +[^\W\da-z]", line))
    return run_on_count > len(lines) / 3 and inner_end_count > len(lines) / 20


def _is_dialogue_or_verse(lines: list[str]) -> bool:
    speech_fraction = sum(line.startswith(_QUOTES) for line in lines) / len(lines)
    clause_fraction = sum(line.endswith((",", ";", ":")) for line in lines) / len(lines)
    return 0.1 < speech_fraction < 0.9 or clause_fraction > 1 / 3


def _are_paragraphs(lines: list[str]) -> bool:
    """Whether most of the text is in lines of several whole sentences."""
    paragraphs = (
        line
        for line in lines
        if _ENDS_SENTENCE.search(line[-20:]) and _INNER_SENTENCE_END.search(line)
    )
    return sum(map(len, paragraphs)) > sum(map(len, lines)) / 2


def _is_cohesive(lines: list[str]) -> bool:
    """A sign test: whether a line shares more words with the next one than with a later one."""
    words = [set(re.findall(r"[\u3040-\u9fff]|[^\W\d]{4,}", line.casefold())) for line in lines]

    def measure_overlap(first: set[str], second: set[str]) -> float:
        return len(first & second) / (len(first | second) or 1)

    differences = [
        measure_overlap(line, adjacent) - measure_overlap(line, distant)
        for line, adjacent, distant in zip(words, words[1:], words[_DISTANT_LAG:], strict=False)
    ]
    signs = [1 if difference > 0 else -1 for difference in differences if difference]
    return sum(signs) > _MIN_Z_SCORE * sqrt(len(signs))
