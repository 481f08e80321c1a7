"""The running text of XML, whose schema is unknown unless it is TEI or XHTML."""

import re
from collections.abc import Iterator
from xml.etree.ElementTree import Element, tostring

from textnature.io.documents import tei
from textnature.io.documents.markup import (
    FORCED_BREAK,
    LINE,
    collapse_whitespace,
    extract_html_text,
)
from textnature.io.documents.xml_parsing import parse_xml

# Tag names from TEI, DocBook, JATS, NITF and HTML, in lower case.
_PARAGRAPH_TAGS = {
    *("p", "para", "paragraph", "simpara", "l", "line", "ab", "text"),
    *("head", "heading", "headline", "h1", "h2", "h3", "h4", "h5", "h6"),
}
_BLOCK_TAGS = _PARAGRAPH_TAGS | {
    *("div", "section", "sec", "chapter", "body", "lg", "sp", "stage", "blockquote", "figure"),
    *("list", "item", "listitem", "li", "table", "row", "tr", "cell", "td", "th", "entry"),
    *("note", "footnote", "fn", "caption", "br", "lb", "pb", "cb", "break", "space"),
}
# Formatting and transcription markup, which can start or end within a word.
_INLINE_TAGS = {
    *("b", "i", "u", "em", "strong", "bold", "italic", "underline", "emphasis", "emph", "hi", "sc"),
    *("sub", "sup", "subscript", "superscript", "span", "font", "run", "seg", "c", "pc", "g"),
    *("choice", "app", "subst", "add", "del", "ins", "restore", "supplied", "unclear", "damage"),
    *("abbr", "expan", "ex", "sic", "corr", "orig", "reg"),
}
_BOUNDARY = "\ufdd4"  # A noncharacter that marks a tag that is neither block nor inline.
_BOUNDARY_RUN = re.compile(f"{_BOUNDARY}+")
_PUNCTUATION = tuple(".,;:!?")
_FEED_TAGS = ("rss", "feed", "RDF")
_INNER_LINE_ENDS = re.compile(r"(?<=\S)[ \t]*+\n\s*+(?=\S)")
_HTML_TAG = re.compile(r"</[a-z]\w*>|<(br|img|p)\b")


def extract_xml_text(xml: str) -> str:
    """The character data, with a line for each block or record field and no indentation."""
    root = parse_xml(xml)
    if root.tag == "html":
        return extract_html_text(tostring(root, encoding="unicode"))
    if tei.is_tei(root):
        tei.select_reading(root)
        return tei.join_broken_words(_render_text(root))
    for element in root.iter():
        if len(element) == 0 and element.text:
            if root.tag in _FEED_TAGS and _HTML_TAG.search(element.text):
                element.text = extract_html_text(element.text)
            # A field without markup has only its line ends to show verse and paragraphs.
            element.text = _INNER_LINE_ENDS.sub(_mark_line_ends, element.text)
    return _render_text(root)


def _render_text(root: Element) -> str:
    text = "".join(_iter_chunks(root, is_in_text=False))
    return collapse_whitespace(_BOUNDARY_RUN.sub(_resolve_boundary, text))


def _resolve_boundary(match: re.Match[str]) -> str:
    """A space where a capital starts a new word at an unknown tag: `<by>Ann</by>Banks`."""
    before = match.string[match.start() - 1 : match.start()]
    after = match.string[match.end() : match.end() + 2]
    ends_word = before.isalnum() or before in _PUNCTUATION
    starts_word = after[:1].isupper() and (not before.isupper() or after[1:].islower())
    return " " if ends_word and starts_word else ""


def _mark_line_ends(match: re.Match[str]) -> str:
    return match[0].replace("\n", FORCED_BREAK)


def _iter_chunks(element: Element, is_in_text: bool) -> Iterator[str]:
    """Character data and break markers; `is_in_text` is whether the parent has running text."""
    tag = element.tag.lower()
    is_block = tag in _BLOCK_TAGS
    is_text = (is_in_text and not is_block) or _has_running_text(element)
    separator = LINE if is_block else "" if tag in _INLINE_TAGS else _BOUNDARY
    yield separator
    yield element.text or ""
    previous = None
    for child in element:
        if previous is not None and not is_text:
            yield LINE
        elif previous is not None and not previous.tail and _are_separate(previous, child):
            yield " "
        yield from _iter_chunks(child, is_text)
        if child.tag == "title" and (child.tail or "")[:1].isalnum():
            yield " "  # Not a block tag, since TEI also uses it within a sentence.
        yield child.tail or ""
        previous = child
    yield separator


def _has_running_text(element: Element) -> bool:
    """Whether the children mark up a text, as opposed to being the fields of a record."""
    if element.tag.lower() in _PARAGRAPH_TAGS or (element.text or "").strip():
        return True
    if any((child.tail or "").strip() or child.tag == "w" for child in element):
        return True
    # One repeated tag, such as `<seg>` or `<c>`, is more often a list of records.
    tags = {child.tag.lower() for child in element}
    return len(tags) > 1 and tags <= _INLINE_TAGS


def _are_separate(left: Element, right: Element) -> bool:
    """Whether adjacent elements in running text are two words, as `<forename>` and `<surname>`."""
    if right.tag == "w":
        return left.tag not in ("c", "pc") or left.text in _PUNCTUATION
    is_empty = any(len(element) == 0 and not element.text for element in (left, right))
    return not is_empty and _INLINE_TAGS.isdisjoint((left.tag.lower(), right.tag.lower()))
