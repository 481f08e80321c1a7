"""Tokens that character classes cannot find: C++, emoji, elided articles and Korean particles."""

import re
from collections.abc import Iterator
from functools import cache
from itertools import chain

import regex

# These extend or join words, so each match is marked as part of one token.
_SYMBOL_PATTERN = re.compile(
    r"\+(?<=[A-Za-z]\+)\+(?![A-Za-z+])|#(?<=\b[A-Za-z]#)(?![A-Za-z#])|·(?<=[lL]·)(?=[lL])"
)
_KEYCAP_PATTERN = re.compile("[0-9#*]\ufe0f?\u20e3")
# Unicode's emoji sequences (UTS 51); `\X` takes quadratic time on a run of flags. The legal marks
# are pictographs too, but are punctuation in running text.
_PICTOGRAPH = (
    r"(?![©®™](?!\ufe0f))\p{Extended_Pictographic}"
    r"[\ufe0e\ufe0f\p{Emoji_Modifier}\U000e0020-\U000e007f]*"
)
_EMOJI_PATTERN = regex.compile(
    rf"(\p{{Regional_Indicator}}{{2}}|{_PICTOGRAPH}(?:\u200d{_PICTOGRAPH})*)"
)
# French, Italian and Catalan. The vowel excludes English contractions, such as "all's".
_ELISION_PATTERN = re.compile(
    r"([cdjlmnstv]|(?:jus|lors|puis|quoi|quel|pres)?qu|(?:a|da|de|ne|su|co|que)ll"
    r"|un|quest|nessun|senz|anch|tutt|com|dov|cos)(['’])([aeiouyhàâæéèêëíìîïóòôœúùû].*)",
    re.IGNORECASE,
)
_KOREAN_PARTICLE_PATTERN = re.compile(
    "[이가은는을를의에도만과와로나랑야께들]|으로|에서|에게|한테|까지|부터|보다|처럼|마다|조차|밖에"
    "|만큼|이나|이랑|하고|께서|이?라고|이?라는|이다|입니다|이에요|예요"
)
_MAX_PARTICLE_COUNT = 3


def find_symbol_spans(text: str) -> Iterator[tuple[int, int]]:
    """Yield the spans of symbols that belong to a word, such as the "++" of "C++"."""
    has_symbols = "+" in text or "#" in text or "·" in text
    symbols = _SYMBOL_PATTERN.finditer(text) if has_symbols else ()
    keycaps = _KEYCAP_PATTERN.finditer(text) if "\u20e3" in text else ()
    return (match.span() for match in chain(symbols, keycaps))


def split_token(token: str, is_word: bool) -> list[tuple[str, bool]] | None:
    """Return the parts of `token` and whether each is a word, or None to keep it whole."""
    if not is_word:
        parts = _EMOJI_PATTERN.split(token)
        pairs = [(part, index % 2 == 1) for index, part in enumerate(parts) if part]
        return pairs if len(parts) > 1 else None
    if "'" in token or "’" in token:
        match = _ELISION_PATTERN.fullmatch(token)
        return [(match[1], True), (match[2], False), (match[3], True)] if match else None
    if "가" <= token[-1] <= "힣":
        return [(part, True) for part in _split_particles(token)]
    return None


def _split_particles(word: str) -> list[str]:
    """Split off the fewest particles that leave a listed morpheme, or else the longest one."""
    morphemes = _load_korean_morphemes()
    candidates = [[word]]
    # The list grows during iteration, so this is a breadth-first search.
    for stem, *particles in candidates:
        if stem in morphemes or stem.isascii():
            return [stem, *particles]
        if len(particles) < _MAX_PARTICLE_COUNT:
            candidates += [
                [stem[:-length], stem[-length:], *particles]
                for length in (3, 2, 1)
                if len(stem) > length and _KOREAN_PARTICLE_PATTERN.fullmatch(stem[-length:])
            ]
    return candidates[min(1, len(candidates) - 1)]


@cache
def _load_korean_morphemes() -> frozenset[str]:
    import wordfreq

    return frozenset(wordfreq.iter_wordlist("ko", "small"))
