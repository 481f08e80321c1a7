"""The tokens that Newick and Nexus share: quoted words, nested comments, and commands."""

import re
from collections.abc import Iterator, Sequence
from typing import TypeAlias

from textnature.trees.labels import decode_id, encode_id, make_distinct_labels

# The tokens of each line, up to a `;`. A quoted word keeps its quotes.
Command: TypeAlias = list[list[str]]

_ID_COMMENT = "[&textnature_id="
# An id comment, a quoted word, a delimiter, or a run of bare words.
_SEGMENT = re.compile(
    rf"{re.escape(_ID_COMMENT)}[^\s\[\]]++\]|'(?:[^']|'')*+'|[\[\];']|[^'\[\];]++"
)
_BRACKET = re.compile(r"[\[\]]")


class TokenError(Exception):
    """A tokenization failure. The message is a predicate that follows the file name."""


def format_labels(ids: Sequence[str]) -> list[str]:
    """A token for each id. Where its label has to differ, the id follows in a comment."""
    return [
        _quote_word(label) + ("" if label == name else f"{_ID_COMMENT}{encode_id(name)}]")
        for name, label in zip(ids, make_distinct_labels(ids), strict=True)
    ]


def unquote_word(token: str) -> str:
    return token[1:-1].replace("''", "'") if token.startswith("'") else token


def split_commands(text: str, punctuation: str) -> Iterator[Command]:
    """The non-empty commands of `text`. Each character of `punctuation` is a token of its own."""
    lines: Command = [[]]
    offset = comment_depth = 0
    while match := (_BRACKET if comment_depth else _SEGMENT).search(text, offset):
        segment = match[0]
        offset = match.end()
        if segment in ("[", "]"):
            comment_depth = max(0, comment_depth + (1 if segment == "[" else -1))
        elif segment == "'":
            raise TokenError("has a quotation mark that is never closed")
        elif segment == ";":
            if any(lines):
                yield list(filter(None, lines))
            lines = [[]]
        elif segment.startswith(_ID_COMMENT):
            lines[-1][-1:] = [_quote_word(decode_id(segment[len(_ID_COMMENT) : -1]))]
        elif segment.startswith("'"):
            lines[-1].append(segment)
        else:
            for character in punctuation:
                segment = segment.replace(character, f" {character} ")
            first_line, *other_lines = segment.replace("\r", "\n").split("\n")
            lines[-1] += first_line.split()
            lines += map(str.split, other_lines)
    if any(lines):
        yield list(filter(None, lines))


def resolve_taxon(token: str, taxa: Sequence[str]) -> str:
    """Nexus refers to a taxon by its label, or else by its position in `taxa`, from 1."""
    word = unquote_word(token)
    is_position = word.isdecimal() and len(word) < 10 and 1 <= int(word) <= len(taxa)
    return taxa[int(word) - 1] if is_position and word not in taxa else word


def _quote_word(word: str) -> str:
    """A bare underscore would be read as a space."""
    if re.fullmatch(r"[A-Za-z][A-Za-z0-9.]*", word):
        return word
    return "'" + word.replace("'", "''") + "'"
