import random

import pytest

from textnature.corpus.corpus import Corpus
from textnature.preprocessing.boilerplate import Preprocessor, remove_boilerplate
from textnature.preprocessing.markup import split_links, split_markup
from textnature.preprocessing.replies import split_reply_headers
from textnature.preprocessing.signatures import split_signature

BODY = "The printer jams on every second page."
ALERTS = [
    "The backup of the mail server did not finish because the target volume ran out of space.",
    "A certificate on the public gateway expires within a week and must be renewed by an operator.",
    "Payment for the monthly subscription was refused by the bank and the account will be closed.",
]
FOOTER = "This message is confidential and intended only for the person to whom it is addressed."


def make_messages(count, word_count=8):
    rng = random.Random(0)
    words = ["".join(rng.choices("abcdefghij", k=6)) for _ in range(500)]
    return [" ".join(rng.sample(words, word_count)) + "." for _ in range(count)]


def clean_texts(texts, **options):
    return list(remove_boilerplate(Corpus.from_texts(texts), **options)[0].texts)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ('<div dir="ltr"><b>Pa</b>per</div><p>jam<br/>again</p>', "Paper jam again"),
        ("<style>p {color: red}</style><!-- a-b -->Jam<o:p></o:p>", "Jam"),
        ("Tom &amp; Jerry&#39;s &amp;quot;caf&eacute;&quot;", 'Tom & Jerry\'s "café"'),
        ("## Steps\nSee [the log](https://a.example/b) ![shot](c.png)", "Steps See the log"),
        ("[quote=ann]Jam[/quote]", "Jam"),
        ("Center a <div> if a < b, in R&D;", "Center a <div> if a < b, in R&D;"),
        ("<p>vector<int> and calls[0](x)</p>", "vector<int> and calls[0](x)"),
    ],
)
def test_markup_becomes_its_displayed_text(text, expected):
    assert split_markup(text)[1].split() == expected.split()


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("see http://t.co/Ab1, or WWW.Example.de/x?y=1.", "see , or ."),
        ("late...http://t.co/Ab1 again-https://a.example", "late... again-"),
        ("see bit.ly/3xYz or shop.com today", "see or shop today"),
        ("请看https://a.example/b这个", "请看这个"),
        ("ask <a.b+c@mail.example.org> or @help_desk or @ann@social.example", "ask or or"),
        ("ASP.NET and/or node.js, 3@5, @cache(1)", "ASP.NET and/or node.js, 3@5, @cache(1)"),
    ],
)
def test_links_addresses_and_handles_are_removed(text, expected):
    assert split_links(text)[1].split() == expected.split()


@pytest.mark.parametrize(
    "header",
    [
        "________________\nFrom: Help Desk\nSent: 3 May 2024 10:02\nTo: Ann\nSubject: RE: case 7\n",
        "-----Ursprüngliche Nachricht-----\nVon: a@x.example\nGesendet: Mo\nAn: B\nBetreff: x\n",
        "De : Service <a@x.example>\nEnvoyé : lundi 3 mai\nÀ : B\nObjet : RE: dossier\n",
        "发件人：客服\n发送时间：2024年5月3日\n收件人：王\n主题：回复\n",
        "Begin forwarded message:\n\n> From: a@x.example\n> Date: 3 May\n> To: b@x.example\n",
        "Feladó: a@x.example\nKüldve: hétfő\nCímzett: b@x.example\nTárgy: ügy\n",
        "Nadawca: a@x.example\nWysłane: 3 maja 10:02\nOdbiorca: b@x.example\nSprawa: 7\n",
        "On Fri, 3 May 2024 at 10:02, Help Desk <a@x.example> wrote:",
        "On Fri, 3 May 2024 at 10:02, Help Desk <\na@x.example> wrote:",
        "Am 03.05.2024 um 10:02 schrieb Kundendienst:",
        "Am 03.05.2024 um 10:02 schrieb Kundendienst <a@x.example>:",
        "2024年5月3日(金) 10:02 サポート <a@x.example>:",
    ],
)
def test_reply_headers_are_removed(header):
    remainder = split_reply_headers(f"Any news?\n\n{header}\n{BODY}")[1]
    assert remainder.replace(">", "").split() == f"Any news? {BODY}".split()


@pytest.mark.parametrize(
    "text",
    ["My trip\nFrom: Oslo\nTo: Rome\nDate: 3 May\nwas late.", "In 1850 she wrote:\nDear sir"],
)
def test_text_that_resembles_a_header_is_kept(text):
    assert split_reply_headers(text) == ("", text)


@pytest.mark.parametrize(
    "signature",
    [
        "-- \nAnn Example\nA witty remark that ends like a sentence.",
        "Best regards,\nAnn Example\nHead of Sales | Example Ltd.",
        "Mit freundlichen Grüßen\n\nAnna Beispiel\nTel. 030 1234",
        "Sent from my iPhone",
        "Von meinem iPad gesendet",
    ],
)
def test_conventional_signature_is_removed_before_a_quotation(signature):
    assert split_signature(f"{BODY}\n\n{signature}\n\n> Hello", ())[1].split() == (
        f"{BODY} > Hello".split()
    )


@pytest.mark.parametrize(
    "text", [f"Hello team\nThanks!\n{BODY}", "Hello team\nThanks!\nprinter still jams on page two"]
)
def test_message_after_thanks_is_kept(text):
    assert split_signature(text, ())[1] == text


def test_recurring_signatures_are_removed_from_training_and_new_texts():
    *messages, new_message = make_messages(41)
    signatures = [f"Nimi {index}\nYritys {index} Oy\nPuh. 555 01{index}" for index in range(10)]
    texts = [f"{text}\n{signatures[index % 10]}" for index, text in enumerate(messages)]
    preprocessor, corpus, boilerplate = Preprocessor.fit_transform(Corpus.from_texts(texts))
    assert list(corpus.texts) == messages
    assert [entry.documents for entry in boilerplate] == [40]
    new_corpus = Corpus.from_texts([f"{new_message}\n{signatures[0]}"])
    assert preprocessor.transform(new_corpus)[0].texts == (new_message,)
    assert clean_texts(texts, keep=True) == clean_texts(texts, basic=True) == texts


@pytest.mark.parametrize(
    "form",
    [
        "From: u{0}@example.org\nTo: desk@example.org\nMessage: {2}\n\nSent from the web form",
        "Nombre: Ana {0}\nDepartamento: {1}\nMensaje: {2}",
        "**Browser:** {1}\n**Ticket:** {0}\n**Details:**\n{2}",
    ],
)
def test_form_keeps_only_its_free_text(form):
    messages = make_messages(20)
    texts = [form.format(index, "AB"[index % 2], text) for index, text in enumerate(messages)]
    assert clean_texts(texts) == messages


@pytest.mark.parametrize("layout", ["{0} {1}", "Ticket 7: {0} {1}"])
def test_alerts_are_content(layout):
    texts = [layout.format(ALERTS[i % 3], text) for i, text in enumerate(make_messages(30, 6))]
    assert clean_texts(texts) == texts


def test_single_template_with_only_values_is_content():
    texts = [f"Host web{i} at 10:{i}, disk {i}%: {ALERTS[0]}" for i in range(10, 30)]
    assert clean_texts(texts) == texts


def test_footer_is_removed_from_alerts():
    texts = [f"{ALERTS[i % 3]} {text[:-1]}" for i, text in enumerate(make_messages(30, 6))]
    assert clean_texts([f"{text} {FOOTER}" for text in texts]) == texts


@pytest.mark.parametrize("layout", ["{0}\n{1}", "{1}\n{0}", "{1}\n> {0}"])
def test_banner_or_footer_is_removed_from_short_messages(layout):
    messages = make_messages(20)
    cleaned = clean_texts([layout.format(FOOTER, text) for text in messages])
    assert [text.strip("\n> ") for text in cleaned] == messages


def test_text_that_is_only_a_link_is_kept():
    assert clean_texts(["https://a.example/b", BODY]) == ["https://a.example/b", BODY]


def test_request_with_an_address_and_a_year_is_no_attribution():
    text = "Please forward the invoice to bob@example.com before 2024 for these items:\nA desk."
    assert split_reply_headers(text) == ("", text)


def test_comparison_between_tags_is_no_tag():
    assert "if a<b and c>d" in split_markup("<p>if a<b and c>d</p>")[1]


def test_spelling_from_a_single_text_is_not_stored():
    secret = "We met Zorblatt and müllerová, then Zorblatt and müllerová left the café in Paris."
    corpus = Corpus.from_texts([secret, "We like the café in Paris.", "It rains in Paris."])
    stored = repr(Preprocessor(None, {}).fit_batch(corpus)[0].normalizer)
    assert "Paris" in stored
    assert "Zorblatt" not in stored
    assert "müllerová" not in stored
