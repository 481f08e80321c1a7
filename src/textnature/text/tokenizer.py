"""Tokenization into words and separators, in any script."""

import sys
import unicodedata
from collections.abc import Sequence

import numpy as np

from textnature.text.token_rules import find_symbol_spans, split_token
from textnature.text.words import TokenizedTexts
from textnature.utils.arrays import BoolArray, Ints
from textnature.utils.kernels import kernel

# Character classes. A joiner is part of a word only between two letters, as in "don't".
SEPARATOR, JOINER, LETTER, UNSPACED_LETTER = range(4)
_JOINERS = "'’\u00ad\u200c\u200d"
# Variation selectors and the keycap are combining marks that belong to emoji.
_EMOJI_MARKS = [0xFE0E, 0xFE0F, 0x20E3]
_UNSPACED_SCRIPTS = ("CJK", "HIRAGANA", "KATAKANA", "THAI", "LAO", "KHMER", "MYANMAR")


def tokenize(
    texts: Sequence[str], keep_punctuation: bool = False, extended: bool = False
) -> TokenizedTexts:
    """Tokenize `texts`. With `keep_punctuation` only whitespace separates: "e.g.," is one word.

    With `extended`, "C++" and each emoji are words, and elided articles and Korean particles are
    split off. The papers' protocols and models that predate these rules tokenize without it.
    """
    joined = "".join(texts)
    code_points = np.frombuffer(joined.encode("utf-32-le", "surrogatepass"), np.uint32)
    offsets = np.cumsum([0, *map(len, texts)])
    is_present = np.zeros(sys.maxunicode + 1, np.bool_)
    _mark_present(code_points, is_present)
    classes = np.zeros(len(is_present), np.uint8)
    classes[is_present] = [
        _classify_character(chr(code), keep_punctuation) for code in np.flatnonzero(is_present)
    ]
    if extended:
        classes[_EMOJI_MARKS] = SEPARATOR

    in_word = np.zeros(len(code_points), np.bool_)
    is_boundary = np.zeros(len(code_points) + 1, np.bool_)
    is_unspaced = _mark_boundaries(code_points, offsets, classes, in_word, is_boundary)
    for index in np.flatnonzero(is_unspaced).tolist():
        breaks = offsets[index] + _find_dictionary_breaks(texts[index])
        follows_unspaced = classes[code_points[breaks - 1]] == UNSPACED_LETTER
        precedes_unspaced = classes[code_points[breaks]] == UNSPACED_LETTER
        is_boundary[breaks[follows_unspaced | precedes_unspaced]] = True
    if extended:
        _attach_symbols(texts, offsets, in_word, is_boundary)
    bounds = np.flatnonzero(is_boundary)

    tokens = np.empty(len(bounds) - 1, np.int32)
    hash_table = np.full(1 << 16, -1)
    while not _intern_tokens(code_points, bounds, hash_table, tokens):
        hash_table = np.full(8 * len(hash_table), -1)
    first_indices = np.sort(hash_table[hash_table >= 0])
    spans = zip(bounds[first_indices].tolist(), bounds[first_indices + 1].tolist(), strict=True)
    strings = [joined[start:stop] for start, stop in spans]
    words = TokenizedTexts(
        tokens, np.searchsorted(bounds, offsets), strings, in_word[bounds[first_indices]]
    )
    return _split_tokens(words) if extended else words


def _attach_symbols(
    texts: Sequence[str], offsets: Ints, in_word: BoolArray, is_boundary: BoolArray
) -> None:
    """Update `in_word` and `is_boundary` so that symbols such as "++" are part of their word."""
    for text, offset in zip(texts, offsets.tolist(), strict=False):
        for start, stop in find_symbol_spans(text):
            is_keycap = text[stop - 1] == "\u20e3"
            in_word[offset + start : offset + stop] = True
            is_boundary[offset + start : offset + stop] = False
            is_boundary[offset + start] = is_keycap
            is_boundary[offset + stop] = text[start] != "·"


def _split_tokens(words: TokenizedTexts) -> TokenizedTexts:
    """Apply `split_token` once to each token type."""
    strings = list(words.token_strings)
    is_word = words.is_word.tolist()
    part_ids = {}
    for type_id, string in enumerate(words.token_strings):
        if ("'" in string or not string.isascii()) and (
            parts := split_token(string, is_word[type_id])
        ):
            part_ids[type_id] = range(len(strings), len(strings) + len(parts))
            strings += [part for part, _ in parts]
            is_word += [is_part_word for _, is_part_word in parts]
    if not part_ids:
        return words
    first_ids = np.arange(len(words.token_strings), dtype=np.int32)
    first_ids[list(part_ids)] = [ids.start for ids in part_ids.values()]
    part_counts = np.ones_like(first_ids)
    part_counts[list(part_ids)] = [len(ids) for ids in part_ids.values()]
    token_ids, starts = _expand_tokens(words.token_ids, words.starts, first_ids, part_counts)
    return TokenizedTexts.from_types(token_ids, starts, strings, np.array(is_word))


def _classify_character(character: str, keep_punctuation: bool) -> int:
    # Combining marks count as letters, or Hindi and Thai words would split at every vowel sign.
    if unicodedata.category(character)[0] not in "LMN":
        if keep_punctuation and not character.isspace():
            return LETTER
        return JOINER if character in _JOINERS else SEPARATOR
    is_unspaced = unicodedata.name(character, "").startswith(_UNSPACED_SCRIPTS)
    return UNSPACED_LETTER if is_unspaced else LETTER


def _find_dictionary_breaks(text: str) -> Ints:
    """Return the interior offsets of the word boundaries that ICU's dictionaries find."""
    from icu4py.breakers import WordBreaker

    # ICU's offsets count UTF-16 code units, so sum the segment lengths instead.
    segments = WordBreaker(text.encode(errors="replace").decode(), "")
    return np.cumsum([len(segment) for segment in segments])[:-1]


@kernel
def _expand_tokens(
    tokens: Ints, starts: Ints, first_ids: Ints, part_counts: Ints
) -> tuple[Ints, Ints]:
    """Return `tokens` and `starts` with type t replaced by `part_counts[t]` consecutive ids.

    `first_ids` and `part_counts` have shape (token types,).
    """
    new_tokens = np.empty(part_counts[tokens].sum(), np.int32)
    new_starts = np.zeros_like(starts)
    token_count = 0
    for text in range(len(starts) - 1):
        for token in tokens[starts[text] : starts[text + 1]]:
            for part in range(part_counts[token]):
                new_tokens[token_count] = first_ids[token] + part
                token_count += 1
        new_starts[text + 1] = token_count
    return new_tokens, new_starts


@kernel
def _mark_present(code_points: Ints, is_present: BoolArray) -> None:
    for code_point in code_points:
        is_present[code_point] = True


@kernel
def _mark_boundaries(
    code_points: Ints, offsets: Ints, classes: Ints, in_word: BoolArray, is_boundary: BoolArray
) -> BoolArray:
    """Fill `in_word` (characters,) and `is_boundary` (characters + 1,): token starts and the end.

    Text i is `code_points[offsets[i]:offsets[i + 1]]`, and `classes` is indexed by code point.
    Returns (texts,): whether each contains letters of an unspaced script.
    """
    is_unspaced = np.zeros(len(offsets) - 1, np.bool_)
    for text in range(len(is_unspaced)):
        start = offsets[text]
        stop = offsets[text + 1]
        was_word = False
        for index in range(start, stop):
            character_class = classes[code_points[index]]
            is_word = character_class >= LETTER
            if character_class == JOINER:
                is_word = (
                    was_word and index + 1 < stop and classes[code_points[index + 1]] >= LETTER
                )
            elif character_class == UNSPACED_LETTER:
                is_unspaced[text] = True
            in_word[index] = is_word
            is_boundary[index] = is_word != was_word
            was_word = is_word
        is_boundary[start] = True
    is_boundary[len(code_points)] = True
    return is_unspaced


@kernel
def _intern_tokens(code_points: Ints, bounds: Ints, hash_table: Ints, tokens: Ints) -> bool:
    """Set `tokens[i]` to the type id of `code_points[bounds[i]:bounds[i + 1]]`.

    Ids follow the order of first occurrence. `hash_table` starts as all -1, has a power-of-two
    length, and receives the first token index of each type. Returns False if it exceeds half full.
    """
    type_count = 0
    slot_mask = len(hash_table) - 1
    for index in range(len(tokens)):
        start = bounds[index]
        length = bounds[index + 1] - start
        digest = 0
        for offset in range(start, start + length):
            digest = (digest + code_points[offset]) * 0x5851F42D4C957F2D
        slot = (digest >> 32) & slot_mask
        first = hash_table[slot]
        while first >= 0:
            if bounds[first + 1] - bounds[first] == length:
                matched = 0
                while (
                    matched < length
                    and code_points[start + matched] == code_points[bounds[first] + matched]
                ):
                    matched += 1
                if matched == length:
                    break
            slot = (slot + 1) & slot_mask
            first = hash_table[slot]
        if first >= 0:
            tokens[index] = tokens[first]
        elif 2 * type_count > slot_mask:
            return False
        else:
            hash_table[slot] = index
            tokens[index] = type_count
            type_count += 1
    return True
