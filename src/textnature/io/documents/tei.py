"""Reduction of a TEI edition to one reading of the author's text."""

import re
from xml.etree.ElementTree import Element

from textnature.io.documents.hyphenation import LINE_END_HYPHEN, resolve_hyphens

_ROOT_TAGS = {"TEI", "TEI.2", "teiCorpus", "teiCorpus.2"}
_FRAGMENT_PATHS = (
    ".//teiHeader",
    ".//choice/sic",
    ".//choice/abbr",
    ".//choice/orig",
    ".//app/lem",
)
_OMITTED_TAGS = {
    *("teiHeader", "facsimile", "standOff", "listWit", "listApp", "interpGrp", "index"),
    *("noteGrp", "figDesc", "wit", "witDetail", "fw", "speaker"),
    *("del", "surplus", "metamark", "gap"),
}
_AUTHOR_VALUES = {"author", "#author", "authorial"}
_EDITED_FORMS = ("corr", "reg", "expan")
_MILESTONES = {"lb", "pb", "cb", "gb", "milestone"}
_NO_BREAK = "\ufdd3"  # A noncharacter that marks a milestone within a word.
_TRAILING_HYPHEN = re.compile(r"(?<=[^\W\d])[-\u2010\xac\u2e17]\s*\Z")
_BROKEN_WORD = re.compile(rf"([-\u2010\xac\u2e17]?)\s*{_NO_BREAK}[\s{_NO_BREAK}]*")


def is_tei(root: Element) -> bool:
    if root.tag in _ROOT_TAGS or "tei-c.org" in root.get("xmlns", ""):
        return True
    return any(root.find(path) is not None for path in _FRAGMENT_PATHS)


def select_reading(element: Element) -> None:
    """Remove editorial matter and all but one of each set of alternatives, in place."""
    if element.tag in ("choice", "app", "subst"):
        element[:] = _select_alternative(element)
        element.text = None  # These have no text of their own, only indentation.
        for child in element:
            child.tail = None
    preceding_text = element.text or ""
    for child in element:
        default_break = "no" if _TRAILING_HYPHEN.search(preceding_text) else "yes"
        preceding_text = child.tail or ""
        if child.tag in _MILESTONES and child.get("break", default_break) == "no":
            child.text = _NO_BREAK
            child.tag = "seg"
        elif _is_omitted(child, element):
            child.text = " " if child.tag == "gap" else None
            child.tag = "seg"
            del child[:]
        else:
            select_reading(child)


def _is_omitted(element: Element, parent: Element) -> bool:
    if element.tag == "note":
        return _AUTHOR_VALUES.isdisjoint(element.get(name) for name in ("type", "resp"))
    return element.tag in _OMITTED_TAGS and (parent.tag, element.tag) != ("restore", "del")


def join_broken_words(text: str) -> str:
    """Remove the whitespace, and a hyphen that only divides a word, at each `break="no"`."""
    if _NO_BREAK not in text:
        return text
    return resolve_hyphens(_BROKEN_WORD.sub(lambda match: match[1] and LINE_END_HYPHEN, text))


def _select_alternative(element: Element) -> list[Element]:
    if element.tag == "app":
        paths = ("lem", "rdgGrp/lem", "rdg", "rdgGrp/rdg")
        return [reading for path in paths for reading in element.findall(path)][:1]
    if element.tag == "choice":
        return sorted(element, key=lambda child: child.tag not in _EDITED_FORMS)[:1]
    return list(element)
