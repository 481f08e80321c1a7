"""The visible text of HTML and XHTML, and whitespace collapsing for all markup."""

import re
from html import escape
from xml.etree import ElementTree

from textnature.io.documents.xml_parsing import parse_xml

# Noncharacters, which never occur in text, mark the breaks while whitespace is collapsed.
LINE = "\ufdd0"
PARAGRAPH = "\ufdd1"
FORCED_BREAK = "\ufdd2"
_BREAK_RUN = re.compile(f" ?[{LINE}-{FORCED_BREAK}][ {LINE}-{FORCED_BREAK}]*")
_INVISIBLE = (
    "script, style, noscript, template, svg, nav, title, iframe, noembed, datalist, rp, rt, "
    '[hidden], [style*="display:none" i], [style*="display: none" i]'
)
_SEPARATORS = {
    "p, h1, h2, h3, h4, h5, h6, blockquote, pre, table, ul, ol, dl, hr": PARAGRAPH,
    "div, li, tr, dt, dd, section, article, header, footer, aside, main, address, caption": LINE,
    "center, details, summary, fieldset, legend, figure, figcaption, form, option, textarea": LINE,
    "td, th, button": " ",
}
_VOID_ELEMENTS = {"area", "base", "br", "col", "embed", "hr", "img", "input", "link", "meta", "wbr"}
_PROLOG = r"(?:\s|<\?[^>]*>|<!--.*?-->)*+"
_HTML_START = re.compile(rf"{_PROLOG}<(!doctype\s+html|html)\b", re.IGNORECASE | re.DOTALL)
_INTERNAL_SUBSET = re.compile(rf"{_PROLOG}<!DOCTYPE[^>\[]*\[", re.DOTALL)
_ATTRIBUTES = r"""(?:[^<>"']|"[^"<]*"|'[^'<]*')*+"""
# The first two branches consume comments and scripts, whose content is not markup.
_XML_SYNTAX = re.compile(
    r"<!--.*?(?:-->|\Z)"
    rf"|<(?P<raw>script|style)\b{_ATTRIBUTES}(?<!/)>.*?(?:</(?P=raw)|\Z)"
    r"|<!\[CDATA\[(?P<cdata>.*?)(?:\]\]>|\Z)"
    rf"|<(?P<tag>[a-z][\w:.-]*+){_ATTRIBUTES}(?<=/)>",
    re.IGNORECASE | re.DOTALL,
)


def is_html(text: str) -> bool:
    return _HTML_START.match(text) is not None


def extract_html_text(html: str) -> str:
    """The body as a browser lays it out: blank lines between paragraphs, no break within a word."""
    from selectolax.lexbor import LexborHTMLParser

    if _INTERNAL_SUBSET.match(html):  # Only an XML parser expands the entities that it declares.
        html = ElementTree.tostring(parse_xml(html), encoding="unicode")
    body = LexborHTMLParser(_XML_SYNTAX.sub(_convert_xml_syntax, html)).body
    if body is None:
        return ""
    for node in reversed(body.css(f":is({_INVISIBLE})")):
        if node != body:
            node.decompose()
    for block in body.css("pre"):
        for node in list(block.traverse(include_text=True)):
            if node.is_text_node:
                node.replace_with((node.text_content or "").replace("\n", FORCED_BREAK))
    for selector, separator in _SEPARATORS.items():
        for node in body.css(selector):
            node.insert_before(separator)
            node.insert_after(separator)
    for node in body.css("br"):
        node.insert_after(FORCED_BREAK)
    return collapse_whitespace(body.text())


def _convert_xml_syntax(match: re.Match[str]) -> str:
    """Rewrite XHTML for an HTML parser, which leaves `<title/>` open and drops CDATA sections."""
    if match["cdata"] is not None:
        return escape(match["cdata"])
    if match["tag"] and match["tag"].lower() not in _VOID_ELEMENTS:
        return f"{match[0]}</{match['tag']}>"
    return match[0]


def collapse_whitespace(text: str) -> str:
    """Collapse whitespace, drop soft hyphens, and turn each run of markers into line ends."""
    text = re.sub(r"[ \t\r\n\f]+", " ", text.replace("\xad", ""))
    return _BREAK_RUN.sub(_format_break, text).strip()


def _format_break(markers: re.Match[str]) -> str:
    return "\n\n" if PARAGRAPH in markers[0] or markers[0].count(FORCED_BREAK) > 1 else "\n"
