"""The visible text of a Word document, with tracked changes accepted.

python-docx opens the package. Its `text` properties omit content controls, insertions, text boxes
and notes, and include hidden runs, so the elements are traversed here.
"""

import io
from typing import TYPE_CHECKING

from textnature.io.sources.archives import open_zip
from textnature.io.sources.decoding import UnreadableError, require_extra

if TYPE_CHECKING:
    from xml.etree.ElementTree import Element  # lxml's elements have the same interface.

_W = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
_NOTE_KINDS = ("footnote", "endnote")
_CHARACTERS = {"tab": "\t", "ptab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
# `pPr` has `tab` children, which are tab stops; `rt` is a phonetic guide.
_OMITTED_TAGS = {"del", "moveFrom", "pPr", "rPr", "sdtPr", "rt"}


def extract_word_text(name: str, data: bytes) -> str:
    """The body, then the footnotes and endnotes; a text box precedes the paragraph it is in."""
    with require_extra("documents"):
        import docx
        from docx.oxml.parser import parse_xml
    open_zip(name, data)
    try:
        document = docx.Document(io.BytesIO(data))
        parts = {
            kind: parse_xml(relationship.target_part.blob)
            for relationship in document.part.rels.values()
            for kind in (*_NOTE_KINDS, "style")
            if relationship.reltype.endswith(f"/{kind}s")
        }
    except Exception as error:  # Zip, XML and package errors share no base class.
        raise UnreadableError("not a Word document, or a damaged one") from error
    collector = _TextCollector(parts.pop("style", None))
    collector.visit(document.element, [], False)
    for kind in filter(parts.__contains__, _NOTE_KINDS):
        for note in parts[kind]:
            if (kind, note.get(f"{_W}id")) in collector.note_references:
                collector.visit(note, [], False)
    return "".join(collector.paragraphs).removesuffix("\n")


class _TextCollector:
    def __init__(self, styles: "Element | None") -> None:
        self.styles = {
            style.get(f"{_W}styleId"): style
            for style in ([] if styles is None else styles.findall(f"{_W}style"))
        }
        self.paragraphs: list[str] = []
        self.note_references: set[tuple[str, str | None]] = set()

    def visit(self, element: "Element", chunks: list[str], is_hidden: bool) -> None:
        """Append the text under `element` to `chunks`, which is the enclosing paragraph's."""
        tag = str(element.tag).rpartition("}")[2]
        children = list(element)
        if tag in _OMITTED_TAGS or _is_omitted_container(tag, element):
            return
        if tag == "p":
            self._visit_paragraph(element)
            return
        if tag == "r":
            is_hidden = self._resolve_vanish(element, f"{_W}rPr/{_W}rStyle", is_hidden)
        elif tag == "AlternateContent":
            # The same content for new and old versions of Word; an emoji is text only in the last.
            children = [child for child in children if child.find(".//{*}t") is not None][:1]
        elif is_hidden:
            if tag == "txbxContent":
                return
        elif tag == "t":
            chunks.append((element.text or "").replace("\xad", ""))
        elif tag in _CHARACTERS:
            chunks.append(_CHARACTERS[tag])
        elif tag in ("footnoteReference", "endnoteReference"):
            self.note_references.add((tag.removesuffix("Reference"), element.get(f"{_W}id")))
        for child in children:
            self.visit(child, chunks, is_hidden)

    def _visit_paragraph(self, paragraph: "Element") -> None:
        chunks: list[str] = []
        is_hidden = self._resolve_vanish(paragraph, f"{_W}pPr/{_W}pStyle", False)
        for child in paragraph:
            self.visit(child, chunks, is_hidden)
        text = "".join(chunks)
        # A paragraph whose mark is deleted continues in the next.
        is_merged = paragraph.find(f"{_W}pPr/{_W}rPr/{_W}del") is not None
        self.paragraphs.append(text if is_merged else f"{text}\n")

    def _resolve_vanish(self, element: "Element", style_path: str, default: bool) -> bool:
        """The `vanish` property of `element`, else that of its style or of a base style."""
        for _ in range(len(self.styles) + 1):  # Bounded, since `basedOn` can form a cycle.
            if (vanish := element.find(f"{_W}rPr/{_W}vanish")) is not None:
                return _is_enabled(vanish)
            reference = element.find(style_path)
            if reference is None or reference.get(f"{_W}val") not in self.styles:
                break
            element = self.styles[reference.get(f"{_W}val")]
            style_path = f"{_W}basedOn"
        return default


def _is_omitted_container(tag: str, element: "Element") -> bool:
    """Whether `element` is a deleted table row, or a content control that shows only its prompt."""
    if tag == "tr":
        return element.find(f"{_W}trPr/{_W}del") is not None
    return tag == "sdt" and any(map(_is_enabled, element.findall(f"{_W}sdtPr/{_W}showingPlcHdr")))


def _is_enabled(toggle: "Element") -> bool:
    return toggle.get(f"{_W}val") not in ("0", "false", "off")
