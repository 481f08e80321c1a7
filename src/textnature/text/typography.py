"""One spelling for characters that differ between editions, keyboards and editors."""

import re
import unicodedata

# Ligatures, presentation forms, width variants, Kangxi radicals and mathematical alphabets.
# NFKC of everything would also rewrite "™", "²" and Thai vowels.
_COMPATIBILITY_PATTERN = re.compile(
    "[\u0132\u0133\u017f\u2f00-\u2fd5\ufb00-\ufdf9\ufe70-\ufefc\uff01-\uffee\U0001d400-\U0001d7ff]+"
)
# Arabic vowel marks and tatweel, Hebrew points, soft hyphens, and invisible format characters.
_OPTIONAL_PATTERN = re.compile(
    "[\u064b-\u0652\u0670\u0640\u0591-\u05bd\u05bf\u05c1\u05c2\u05c7"
    "\u00ad\u200e\u200f\u202a-\u202e\u2060\u2066-\u2069\ufeff]+"
)
_VARIANT_PATTERN = re.compile(_COMPATIBILITY_PATTERN.pattern[:-2] + _OPTIONAL_PATTERN.pattern[1:-1])
_PUNCTUATION = str.maketrans(
    dict.fromkeys("‘’‚‛‹›´", "'")
    | dict.fromkeys("“”„‟", '"')
    | dict.fromkeys("‐‑−", "-")
    | {"…": "...", "\u200b": " "}
)
_GUILLEMET_PATTERN = re.compile(r"« ?| ?»")
_DASH_PATTERN = re.compile(r" ?(?:[‒–—―]+|(?<!-)--(?!-)) ?| - ")
_EMPHASIS_PATTERN = re.compile(r"^[*_`]+(?=\W*\s)|(?<=[\s(\"'])[*_`]+$|\*\*|`")
_WHITESPACE_PATTERN = re.compile(r"\s+")


def normalize_characters(text: str) -> str:
    """Replace compatibility forms, and delete optional marks. This can change word boundaries."""
    if text.isascii() or not _VARIANT_PATTERN.search(text):
        return text
    text = _COMPATIBILITY_PATTERN.sub(lambda match: unicodedata.normalize("NFKC", match[0]), text)
    return _OPTIONAL_PATTERN.sub("", text)


def normalize_punctuation(token: str, line_break: str = " ") -> str:
    """Unify quotes, dashes and spacing, and drop Markdown emphasis. The result is not empty.

    A line break that does not end a paragraph becomes `line_break`.
    """
    if token == "–":  # A range, as in "9–5".
        return "-"
    token = _EMPHASIS_PATTERN.sub("", token.translate(_PUNCTUATION))
    spaces = (" ", line_break, "\n\n")
    token = _WHITESPACE_PATTERN.sub(lambda match: spaces[min(match[0].count("\n"), 2)], token)
    return _DASH_PATTERN.sub("--", _GUILLEMET_PATTERN.sub('"', token)) or " "
