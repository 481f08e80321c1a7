import html

import pytest
from hypothesis import given
from hypothesis import strategies as st

from textnature.corpus.corpus import Corpus
from textnature.io.documents.markup import extract_html_text
from textnature.io.documents.xml_text import extract_xml_text
from textnature.io.sources.decoding import UnreadableError

paragraphs = st.lists(st.text('abé語<>&"=', min_size=1, max_size=9), min_size=1, max_size=4)


@given(paragraphs)
def test_markup_round_trip(parts):
    body = "".join(f"<p><b>{html.escape(p[0])}</b>{html.escape(p[1:])}</p>" for p in parts)
    page = f"<title>No</title><nav>No</nav>{body}<script>no()</script>"
    assert extract_html_text(page) == "\n\n".join(parts)
    assert extract_xml_text(f"<TEI><teiHeader>No</teiHeader>{body}</TEI>") == "\n".join(parts)


@pytest.mark.parametrize("name", ["a.xhtml", "a.html", "a.xml", "a"])
@pytest.mark.parametrize("tag", ["title", "script", "style", "textarea", "iframe", "a", "nav"])
def test_self_closing_tags_do_not_hide_the_body(write_files, name, tag):
    page = (
        '<?xml version="1.0"?>\n<!-- Saved -->\n<html xmlns="http://www.w3.org/1999/xhtml">'
        f'<head><title/></head><body><{tag} id="a>b" />'
        "<p>One<br/><![CDATA[<two>]]></p></body></html>"
    )
    assert Corpus.read(write_files({name: page})).texts == ("One\n<two>",)


@pytest.mark.parametrize(
    ("page", "expected"),
    [
        ("<script>a = '<script/>'; no()</script>Text", "Text"),
        ('<p style="DISPLAY: none" hidden>No</p>hy&shy;phen', "hyphen"),
        ("<figure>One<figcaption>Two</figcaption></figure>", "One\nTwo"),
        ('<!DOCTYPE html [<!ENTITY a "Ann">]><html><body>By &a;</body></html>', "By Ann"),
    ],
)
def test_html_yields_the_visible_text(page, expected):
    assert extract_html_text(page) == expected


@pytest.mark.parametrize(
    ("xml", "expected"),
    [
        ("<r><a>one</a><b>two</b><name>three</name></r>", "one\ntwo\nthree"),
        ("<r>\n  <x>one</x>\n  <y>\n    <z>two</z>\n  </y>\n</r>", "one\ntwo"),
        ("<r><x>un<mark>believ</mark>able H<sub>2</sub>O</x></r>", "unbelievable H2O"),
        ("<r><x><b>W</b><i>ord</i></x></r>", "Word"),
        ("<r><title>Rates rise</title>Banks moved<by>Ann</by></r>", "Rates rise Banks moved Ann"),
        ("<r><title>Rates rise</title>banks moved</r>", "Rates rise banks moved"),
        ("<r>intro<para>one</para>end<br/>line</r>", "intro\none\nend\nline"),
        ("<p>By <first>ann</first><last>lee</last></p>", "By ann lee"),
        ("<s><w>a</w><pc>,</pc><w>b</w><w>c</w></s>", "a, b c"),
        ("<note><speaker>Ann</speaker><!-- No --><del>Hi</del></note>", "Ann\nHi"),
        ("<r>\n  one\n  two\n\n  three\n</r>", "one\ntwo\n\nthree"),
        ("<rss><item><![CDATA[<p>One <b>two</b></p>]]></item></rss>", "One two"),
    ],
)
def test_generic_xml_separates_records_but_not_inline_markup(xml, expected):
    assert extract_xml_text(xml) == expected


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("t<choice>\n <sic>eh</sic>\n <corr>he</corr>\n</choice>re", "there"),
        ("<choice><reg>love</reg><orig>loue</orig></choice>", "love"),
        ("<choice><unclear>one</unclear><unclear>two</unclear></choice>", "one"),
        ("<subst> <del>ran</del> <add>walk</add> </subst>ed <del>far</del>", "walked"),
        ("<restore><del>kept</del></restore>", "kept"),
        ("<app><rdg>noon</rdg><lem>night</lem></app>", "night"),
        ("<app><rdgGrp><rdg>noon</rdg></rdgGrp><wit>No</wit></app>", "noon"),
        ('extra-\n <pb break="no"/>\n <fw>12</fw>\n <lb break="no"/>ordinary', "extraordinary"),
        ('to\n <cb break="no"/>gether well-<lb break="no"/>known', "together well-known"),
        ("extra-<lb/>ordinary one<lb/>two", "extraordinary one\ntwo"),
        ("home<note>No <p>no</p></note>,\n      at last<gap/>night", "home, at last night"),
        ('home<note type="authorial">Mine</note>', "home\nMine"),
        ("<sp><speaker>No</speaker><l>To be</l><l>or not</l></sp>", "To be\nor not"),
    ],
)
def test_tei_yields_one_variant(content, expected):
    xml = f'<TEI xmlns="http://www.tei-c.org/ns/1.0"><text><p>{content}</p></text></TEI>'
    assert extract_xml_text(xml) == expected


@pytest.mark.parametrize(
    "doctype", ["", '<!DOCTYPE r SYSTEM "absent.dtd">', '<!DOCTYPE r [<!ENTITY mdash "—">]>']
)
def test_html_entities_are_resolved(doctype):
    assert extract_xml_text(f"{doctype}<r>caf&eacute; &mdash; &lt;</r>") == "café — <"


def test_internal_entities_expand_and_external_ones_are_not_loaded(tmp_path):
    (tmp_path / "other.txt").write_text("No")
    doctype = f'<!DOCTYPE r [<!ENTITY a "<b>Ann</b>"><!ENTITY b SYSTEM "{tmp_path}/other.txt">]>'
    assert extract_xml_text(f"{doctype}<r>By &a; &b;</r>") == "By Ann \ufffd"


def test_entity_expansion_is_bounded():
    entities = "".join(f'<!ENTITY e{level + 1} "{f"&e{level};" * 10}">' for level in range(9))
    with pytest.raises(UnreadableError, match="amplification"):
        extract_xml_text(f'<!DOCTYPE r [<!ENTITY e0 "{"a" * 100}">{entities}]><r>&e9;</r>')


@pytest.mark.parametrize(
    ("encoding", "text"),
    [("ISO-8859-15", "5 €"), ("KOI8-R", "да"), ("Shift_JIS", "日本"), ("UTF-16", "é")],
)
def test_declared_encoding_is_used(write_files, encoding, text):
    xml = f'<?xml version="1.0" encoding="{encoding}"?><r>{text}</r>'
    assert Corpus.read(write_files({"a.xml": xml.encode(encoding)})).texts == (text,)


def test_malformed_xml_is_skipped_with_a_reason(write_files):
    files = {"a.xml": "<r>\n<p></r>", "b.xml": "<r>" * 5000 + "</r>" * 5000, "c.txt": "Text"}
    reasons = [entry.reason for entry in Corpus.read(write_files(files)).skipped]
    assert reasons == ["not well-formed XML at line 2: mismatched tag", "nested too deeply"]
