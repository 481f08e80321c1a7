import io
import sys

import docx
import pytest
from docx.opc.packuri import PackURI
from docx.opc.part import Part
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from matplotlib.figure import Figure

from textnature.corpus.corpus import Corpus
from textnature.io.documents.hyphenation import LINE_END_HYPHEN, resolve_hyphens
from textnature.io.documents.pdf import extract_pdf_text
from textnature.io.documents.rtf import extract_rtf_text
from textnature.io.documents.word import extract_word_text
from textnature.io.sources.decoding import UnreadableError, decode_bytes

RELATIONSHIPS = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
NAMESPACES = (
    f'{nsdecls("w")} xmlns:mc="http://schemas.openxmlformats.org/markup-compatibility/2006"'
)


def format_run(text, properties=""):
    return f'<w:r><w:rPr>{properties}</w:rPr><w:t xml:space="preserve">{text}</w:t></w:r>'


def format_field(result):
    begin, separate, end = (
        f'<w:r><w:fldChar w:fldCharType="{boundary}"/></w:r>'
        for boundary in ("begin", "separate", "end")
    )
    return f"{begin}<w:r><w:instrText>IF</w:instrText></w:r>{separate}{result}{end}"


def build_docx(paragraph_content, **notes):
    document = docx.Document()
    document.styles.add_style("Secret", 2).font.hidden = True
    document.styles.add_style("Derived", 2).base_style = document.styles["Secret"]
    body = parse_xml(f"<w:body {NAMESPACES}><w:p>{paragraph_content}</w:p></w:body>")
    document.element.body[:] = list(body)
    for kind, texts in notes.items():
        content = "".join(
            f'<w:{kind} w:id="{number}"><w:p>{format_run(text)}</w:p></w:{kind}>'
            for number, text in enumerate(texts, 1)
        )
        blob = f"<w:{kind}s {NAMESPACES}>{content}</w:{kind}s>".encode()
        part = Part(PackURI(f"/word/{kind}s.xml"), "application/xml", blob, document.part.package)
        document.part.relate_to(part, f"{RELATIONSHIPS}/{kind}s")
    stream = io.BytesIO()
    document.save(stream)
    return stream.getvalue()


def build_pdf(text):
    figure, stream = Figure(), io.BytesIO()
    figure.text(0.1, 0.5, text)
    figure.savefig(stream, format="pdf")
    return stream.getvalue()


ONE, TWO, NO = format_run("one"), format_run("two"), format_run("No")
TEXT_BOX = f"<w:txbxContent><w:p>{format_run('Box')}</w:p></w:txbxContent>"


def test_word_pdf_and_rtf_are_read(write_files):
    word = io.BytesIO()
    document = docx.Document()
    document.add_paragraph("Ca").add_run("fé").bold = True
    document.add_table(1, 1).cell(0, 0).text = "In a cell"
    document.save(word)
    files = {"a.docx": word.getvalue(), "b.pdf": build_pdf("On a page")}
    files |= {"c.rtf": r"{\rtf1 Rich {\b text}}", "d.pdf": build_pdf("")}
    corpus = Corpus.read(write_files(files | {"e.pdf": "x", "f.docx": "x"}))
    assert corpus.texts == ("Café\nIn a cell", "On a page", "Rich text")
    assert [entry.id for entry in corpus.skipped] == ["d.pdf", "e.pdf", "f.docx"]
    assert "OCR" in corpus.skipped[0].reason


def test_pdf_and_rtf_are_detected_without_suffix(write_files):
    files = {"a": build_pdf("On a page"), "b": r"{\rtf1 Rich}"}
    assert Corpus.read(write_files(files)).texts == ("On a page", "Rich")


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        (
            f"{ONE}<w:r><mc:AlternateContent><mc:Choice>{TEXT_BOX}</mc:Choice>"
            f"<mc:Fallback>{TEXT_BOX}</mc:Fallback></mc:AlternateContent></w:r>{TWO}",
            "Box\nonetwo",
        ),
        (
            f"<mc:AlternateContent><mc:Choice/><mc:Fallback>{ONE}</mc:Fallback></mc:AlternateContent>",
            "one",
        ),
        (format_run("No", "<w:vanish/>") + format_run("one", '<w:vanish w:val="0"/>'), "one"),
        (format_run("No", '<w:rStyle w:val="Derived"/>') + ONE, "one"),
        (f"<w:del>{NO}</w:del><w:moveFrom>{NO}</w:moveFrom><w:ins>{ONE}</w:ins>", "one"),
        (f"<w:pPr><w:rPr><w:del/></w:rPr></w:pPr>{ONE}</w:p><w:p>{TWO}", "onetwo"),
        (f"<w:pPr><w:tabs><w:tab/></w:tabs></w:pPr>{ONE}<w:r><w:tab/></w:r>{TWO}", "one\ttwo"),
        (f'{ONE}<w:r><w:br w:type="page"/></w:r>{TWO}', "one\ntwo"),
        (f"{ONE}<w:r><w:noBreakHyphen/><w:softHyphen/></w:r>{TWO}", "one-two"),
        (format_field(ONE) + TWO, "onetwo"),
        (f'<w:r><w:fldChar w:fldCharType="begin"/></w:r>{ONE}', "one"),
        (f"<w:sdt><w:sdtPr/><w:sdtContent>{ONE}</w:sdtContent></w:sdt>", "one"),
        (f"{ONE}<w:sdt><w:sdtPr><w:showingPlcHdr/></w:sdtPr>{NO}</w:sdt>", "one"),
    ],
)
def test_word_yields_the_visible_text(content, expected):
    assert extract_word_text("a.docx", build_docx(content)) == expected


def test_word_notes_follow_the_body_unless_their_reference_is_deleted():
    references = (
        '<w:r><w:endnoteReference w:id="1"/><w:footnoteReference w:id="1"/></w:r>'
        '<w:del><w:r><w:footnoteReference w:id="2"/></w:r></w:del>'
    )
    data = build_docx(ONE + references, footnote=["Foot", "No"], endnote=["End"])
    assert extract_word_text("a.docx", data) == "one\nFoot\nEnd"


def test_pdf_line_end_hyphens_are_resolved():
    data = build_pdf("A well-\nknown and extra-\nordinary story")
    assert extract_pdf_text(data) == "A well-known and extraordinary story"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("a long|term, state|owned plan", "a long-term, state-owned plan"),
        ("there|fore with|out hyphen|ation", "therefore without hyphenation"),
        ("an anti|Semitic X|ray of COVID|19", "an anti-Semitic X-ray of COVID-19"),
        ("we co-operate and co|operate", "we co-operate and co-operate"),
        ("a treehopper and a tree|hopper", "a treehopper and a treehopper"),
        ("pre| and post-war", "pre- and post-war"),
        ("Gallorum imperat|or exercitum traduxit", "Gallorum imperator exercitum traduxit"),
        ("his bread|and-butter", "his bread-and-butter"),
        (
            "Die Garten|schere liegt nicht auf dem Tisch",
            "Die Gartenschere liegt nicht auf dem Tisch",
        ),
        ("Voulez|vous une infor|mation sur la ville", "Voulez-vous une information sur la ville"),
    ],
)
def test_line_end_hyphen_is_kept_only_in_a_compound(text, expected):
    assert resolve_hyphens(text.replace("| ", "|").replace("|", LINE_END_HYPHEN)) == expected


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        (r"one {\deleted no {\b no}}{\v no\tab\'e9\u233?\{}two", "one two"),
        (
            r"one \v no\v0 two \deleted no\deleted0 three \v\deleted no\plain four",
            "one two three four",
        ),
        (r"{\v no {\v0 one} no}\viewkind4  \\v two", "one \\v two"),
        (r"one{\*\footnote note}{\v\footnote no} two", "one two\nnote"),
        (r"one{\shp{\*\shpinst{\sp{\sn no}}{\shptxt box}}{\shprslt no}} two", "one two\nbox"),
        (r'{\field{\*\fldinst{HYPERLINK "no"}}{\fldrslt {\ul one}}} two', "one two"),
        (r"one\cell two\cell\row", "one\ttwo\t\n"),
        (r"hy\-phen no\_break \u-10179?\u-8638?", "hyphen no-break 🙂"),
        (r"\ansicpg1251 \'e4{\v\'e4}\'e0", "да"),
        (r"\ansicpg932 \'83e\'83X\'83g", "テスト"),
        (r"r\'e9sum\'e9 na\u239\'efve", "résumé naïve"),
        ("one{\\pict\\bin3 \0}{} two", "one two"),
    ],
)
def test_rtf_yields_the_visible_text(content, expected):
    assert extract_rtf_text(f"{{\\rtf1 {content}}}".encode()) == expected


@pytest.mark.parametrize(("code_page", "text"), [(1251, "да"), (932, "表示"), (1252, "don’t")])
def test_unescaped_rtf_bytes_use_the_declared_code_page(code_page, text):
    data = rf"{{\rtf1\ansi\ansicpg{code_page} {text}}}".encode(f"cp{code_page}")
    assert extract_rtf_text(data) == text


def test_damaged_rtf_is_unreadable():
    with pytest.raises(UnreadableError, match="damaged RTF"):
        extract_rtf_text(rb"{\rtf1 \u99999999?}")


@pytest.mark.parametrize("text", ["é", "да", "你好", "€5", "(format t ~{ab~})"])
def test_short_utf8_is_decoded_exactly(text):
    assert decode_bytes(text.encode())[0] == text


def test_missing_extra_yields_the_install_command(write_files, monkeypatch):
    monkeypatch.setitem(sys.modules, "pypdfium2", None)
    with pytest.raises(ValueError, match=r'pip install .*"pypdfium2>='):
        Corpus.read(write_files({"a.pdf": "x"}))
