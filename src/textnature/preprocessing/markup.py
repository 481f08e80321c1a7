"""Markup, links, addresses and handles, which are recognized by their syntax alone.

Each pattern starts at a literal or at the start of a word, and its repetitions are bounded or
possessive, so that matching takes linear time.
"""

import html
import re
from collections.abc import Callable

_BLOCK_TAGS = (
    "article|blockquote|body|br|center|dd|details|div|dl|dt|figure|footer|h[1-6]|head|header|hr"
    "|html|li|ol|p|pre|section|summary|table|tbody|td|tfoot|th|thead|tr|ul"
)
_INLINE_TAGS = (
    "a|abbr|b|big|code|col|colgroup|del|em|font|i|img|ins|kbd|link|mark|meta|s|small|span|strike"
    r"|strong|sub|sup|title|tt|u|video|wbr|[ovw]:\w{1,20}"
)
_TAG_PATTERN = re.compile(
    r"<!--(?:[^<-]|-(?!->)|<(?!!--))*+-->"
    r"|<(style|script)\b(?:[^<]|<(?!/?(?:style|script)))*+</\1>"
    # Attributes need a value, so that "a<b and c>d" is no tag.
    rf"|</?(?:(?P<block>{_BLOCK_TAGS})|{_INLINE_TAGS})(?:\s[^<>=]*+=[^<>]*+|\s*+)/?>"
    r"|<!doctype[^<>]*+>",
    re.IGNORECASE,
)
# A lone opening tag is a mention, as in "How do I center a <div>?".
_HTML_EVIDENCE_PATTERN = re.compile(r"<(?:/\w|br\b|!--|\w++\s++[\w-]++=)", re.IGNORECASE)
_ENTITY_PATTERN = re.compile(r"&(?:amp;)?(?:[A-Za-z]\w{1,9}|#\d{1,7}|#[xX][0-9A-Fa-f]{1,6});")
_MARKDOWN_PATTERN = re.compile(
    r"!\[[^\[\]\n]*+\]\([^()\s]*+\)|\[(?P<label>[^\[\]\n]*+)\]\((?=[^()\s]*[/#])[^()\s]*+\)"
    r"|^(?:```[\w+#-]*+$|#{1,6}(?= \w)|[-*] \[[ xX]\])",
    re.MULTILINE,
)
_BBCODE_PATTERN = re.compile(
    r"\[/?(?:b|i|u|url|img|quote|code|color|size|font|list)(?:=[^\[\]\n]*+)?\]", re.IGNORECASE
)
# A link ends at white space, a quote, a bracket, or a character of a script without spaces.
_PATH = r"[^\s<>\"“”\u0e00-\u0eff\u2e80-\ud7ff\uff00-\uffef\U0001f000-\U0001faff]*(?<![.,;:!?)\]'])"
_LINK_PATTERN = re.compile(
    rf"(?i:https?://|\b(?:[a-z]{{2,10}}://|www\.(?=\w)|mailto:)){_PATH}"
    r"|(?<![A-Za-z0-9.-])(?:[A-Za-z0-9-]++\.){1,5}"
    rf"(?:com|org|net|edu|gov|io|co|ly|be|me|gl|de|fr|uk)/{_PATH}"
    r"|\.(?<=\w\.)(?:com|org|edu|gov|co\.uk)\b(?!\.\w)"
)
_LINK_HINT_PATTERN = re.compile(
    r"://|:(?<=mailto:)|\.(?:(?<=[wW]{3}\.)|[a-z]{2,3}/|com|org|edu|gov|co\.)"
)
_ADDRESS_PATTERN = re.compile(
    r"[<@]?(?<![\w.+%-])[\w.+%-]++@(?:[A-Z0-9-]++\.)+[A-Z]{2,}>?", re.IGNORECASE | re.ASCII
)
# Not a decorator with arguments, a scoped package, or code in backticks.
_HANDLE_PATTERN = re.compile(r"@(?<![A-Za-z0-9`@]@)\w{1,30}+(?:[.-]\w{1,30}+){0,3}+(?![(/`\w])")


def split_markup(text: str) -> tuple[str, str]:
    """Return the HTML, Markdown and BBCode syntax in `text`, and the text that it displays."""
    removed: list[str] = []
    if "<" in text and _HTML_EVIDENCE_PATTERN.search(text):
        text = _extract_matches(_TAG_PATTERN, text, removed, lambda m: "\n" if m["block"] else "")
    if "&" in text:
        text = _extract_matches(_ENTITY_PATTERN, text, removed, _decode_entity)
    if any(hint[0] in text and hint in text for hint in ("](", "```", "# ", "[ ]", "[x]")):
        text = _extract_matches(_MARKDOWN_PATTERN, text, removed, lambda m: m["label"] or "")
    if "[" in text and "[/" in text:
        text = _extract_matches(_BBCODE_PATTERN, text, removed)
    return "".join(removed), text


def split_links(text: str) -> tuple[str, str]:
    """Return the links, e-mail addresses and handles in `text`, and the rest."""
    if "@" not in text and not _LINK_HINT_PATTERN.search(text):
        return "", text
    removed: list[str] = []
    lines = text.split("\n")
    for index, line in enumerate(lines):
        if "@" in line:
            line = _extract_matches(_ADDRESS_PATTERN, line, removed)
        if _LINK_HINT_PATTERN.search(line):
            line = _extract_matches(_LINK_PATTERN, line, removed)
        if "@" in line:
            line = _extract_matches(_HANDLE_PATTERN, line, removed)
        lines[index] = line
    return " ".join(removed), "\n".join(lines)


def _extract_matches(
    pattern: re.Pattern[str],
    text: str,
    removed: list[str],
    get_replacement: Callable[[re.Match[str]], str] = lambda _: "",
) -> str:
    """Replace the matches of `pattern`, and append them to `removed`."""

    def replace_match(match: re.Match[str]) -> str:
        replacement = get_replacement(match)
        if replacement != match[0]:
            removed.append(match[0])
        return replacement

    return pattern.sub(replace_match, text)


def _decode_entity(match: re.Match[str]) -> str:
    # Exports often escape twice, as in "&amp;quot;".
    return html.unescape(html.unescape(match[0])).replace("\xa0", " ")
