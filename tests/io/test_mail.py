import base64
import shutil
from email.message import EmailMessage

import pytest
from hypothesis import given
from hypothesis import strategies as st

from textnature.corpus.corpus import Corpus
from textnature.io.documents.formats import detect_suffix
from textnature.io.documents.mime import extract_mail_text
from textnature.io.sources.decoding import UnreadableError
from textnature.io.sources.files import File

lines = st.lists(st.text('abé語<>&"=', min_size=1, max_size=9), min_size=1, max_size=4)


def build_message(body, subject="Topic", transfer_encoding="base64"):
    message = EmailMessage()
    message["From"] = "ann@example.org"
    message["Subject"] = subject
    message.set_content(body, cte=transfer_encoding)
    return message


def build_multipart(subtype, *parts):
    body = "".join(f"--{subtype}\n{part}\n" for part in parts)
    return f"Content-Type: multipart/{subtype}; boundary={subtype}\n\n{body}--{subtype}--\n"


@given(lines, st.sampled_from(["8bit", "base64", "quoted-printable"]))
def test_message_round_trip(parts, transfer_encoding):
    body = "\n".join(parts)
    message = build_message(body, "Café 語 menu", transfer_encoding)
    message.add_attachment("No", filename="no.txt")
    assert extract_mail_text(bytes(message)) == f"Café 語 menu\n\n{body}\n"


def test_every_inline_part_and_one_alternative_is_read():
    html = "Content-Type: text/html\n\n<p>Rich</p>"
    source = build_multipart(
        "mixed",
        build_multipart("alternative", html, "\nPlain"),
        "Content-Type: image/png\n\nNo",
        "Content-Disposition: inline; filename=a.txt\n\nAfter",
        build_multipart("alternative", "\n ", "Content-Type: text/calendar\n\nNo", html),
    )
    assert extract_mail_text(source.encode()) == "Plain\n\nAfter\n\nRich"


@pytest.mark.parametrize("is_base64", [False, True])
def test_forwarded_message_is_read(is_base64):
    inner = "Subject: Inner\n\nForwarded"
    header = "Content-Type: message/rfc822\nContent-Disposition: attachment\n"
    if is_base64:
        header += "Content-Transfer-Encoding: base64\n"
        inner = base64.b64encode(inner.encode()).decode()
    source = build_multipart("mixed", "\nSee below", f"{header}\n{inner}")
    assert extract_mail_text(source.encode()) == "See below\n\nInner\n\nForwarded"


@pytest.mark.parametrize(
    ("charset", "codec", "text"),
    [
        ("ISO-8859-1", "cp1252", "don’t “ask”"),
        ("gb2312", "gb18030", "朱镕基 𠀀"),
        ("windows-874", "cp874", "สวัสดี"),
        ("ks_c_5601-1987", "cp949", "똠방각하"),
        ("shift_jis", "cp932", "①髙橋"),
        ("iso-2022-jp", "iso2022_jp_ext", "日本ｶﾅ"),
        ("iso-2022-kr", "iso2022_kr", "한글"),
        ("iso-8859-8-i", "iso8859_8", "שלום"),
        ("utf-7", "utf-7", "café"),
        ("us-ascii", "utf-8", "café"),
        ("x-unknown", "utf-8", "café"),
        ("base64", "utf-8", "café"),
    ],
)
def test_charsets_are_mapped_as_in_mail_readers(charset, codec, text):
    data = text.encode(codec)
    header = (
        f"Subject: Re: =?{charset}?B?{base64.b64encode(data).decode()}?= 2\n"
        f"Content-Type: text/plain; charset={charset}\n\n"
    )
    assert extract_mail_text(header.encode() + data) == f"Re: {text} 2\n\n{text}"


@pytest.mark.parametrize(
    ("header", "expected"),
    [
        (b"Subject: =?utf-8?q?Caf=C3?=\r\n =?utf-8?q?=A9?= menu", "Café menu"),
        (b"Subject: long\n line", "long line"),
        (b"Subject: Caf\xc3\xa9", "Café"),
        (b"Subject: \xc4\xc1\nContent-Type: text/plain; charset=koi8-r", "да"),
        (b"Subject: =?utf-8?b?A?=", "=?utf-8?b?A?="),
    ],
)
def test_subject_is_decoded(header, expected):
    assert extract_mail_text(header + b"\n\n") == expected


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
@pytest.mark.parametrize(
    ("parameters", "body", "expected"),
    [
        ("format=flowed; DelSp=Yes", "extra \nordinary  \ntext", "extraordinary text"),
        ("format=flowed", "one \ntwo\n From here\n >literal", "one two\nFrom here\n>literal"),
        ("format=flowed", "> one \n> two \n>>three\nfour", "> one two \n>> three\nfour"),
        ("format=flowed", "end \n-- \nAnn", "end \n-- \nAnn"),
    ],
)
def test_flowed_lines_are_joined(parameters, body, expected, line_end):
    source = f"Content-Type: text/plain; {parameters}\n\n{body}".replace("\n", line_end)
    assert extract_mail_text(source.encode()) == expected


def test_message_without_text_is_unreadable():
    with pytest.raises(UnreadableError, match="no subject or body text"):
        extract_mail_text(b"Content-Type: image/png\n\nNo")


def test_mailbox_is_split_into_messages(write_files):
    mailbox = (
        "From a\nSubject: Hi\n\nOne\n>From here\n\nFrom b\nContent-Type: text/html\n\n<p>Two</p>\n"
    )
    corpus = Corpus.read(write_files({"in.mbox": mailbox}) / "in.mbox")
    assert corpus.ids == ("in.mbox/1", "in.mbox/2")
    assert corpus.texts == ("Hi\n\nOne\nFrom here\n", "Two")


def test_mailbox_without_a_suffix_is_detected():
    message = b"From a\n" + bytes(build_message("Body")) + b"\n"
    assert detect_suffix(File.from_bytes("Inbox", message * 2, "")) == ".mbox"
    assert detect_suffix(File.from_bytes("1", message, "")) == ".eml"


@pytest.mark.parametrize("archive_format", [None, "zip", "gztar"])
def test_maildir_folders_are_labels(write_files, tmp_path, archive_format):
    names = [
        ".Sent/cur/1700000003.M3.host:2,S",
        "cur/1700000001.M1.host:2,S",
        "new/1700000002.M2.mail.example.zip",
        "tmp/1700000004.M4.host",
    ]
    metadata = ["dovecot-uidlist", "dovecot.index.log", "subscriptions", ".Sent/maildirfolder"]
    files = {name: bytes(build_message(f"Body {index}")) for index, name in enumerate(names)}
    path = write_files(files | dict.fromkeys([*metadata, ".git/config"], "No"))
    if archive_format:
        path = shutil.make_archive(tmp_path / "mail", archive_format, tmp_path, "corpus")
    corpus = Corpus.read(path)
    assert (corpus.ids, corpus.skipped) == (tuple(names), ())
    assert corpus.texts == tuple(f"Topic\n\nBody {index}\n" for index in range(4))
    assert corpus.labels == ("Sent", "INBOX", "INBOX", "INBOX")


@pytest.mark.parametrize(
    ("names", "expected"),
    [
        ("cur/1 cur/2 new/3", (None, None, None)),
        ("ann/cur/1 ann/new/2 bob/new/3", ("ann", "ann", "bob")),
        ("cur/1.txt new/2.1.txt", ("cur", "new")),
        ("new/1.2.notes new/202001011230_a.log old/b.log", ("new", "new", "old")),
        ("new/1 old/2", ("new", "old")),
    ],
)
def test_only_maildir_state_directories_are_not_labels(write_files, names, expected):
    assert Corpus.read(write_files(dict.fromkeys(names.split(), "Text"))).labels == expected


def test_raw_mime_is_detected_but_prose_and_txt_files_stay_plain(write_files):
    message = str(build_message("Body"))
    plain_files = {
        "memo": "To: All staff\nFrom: Ann\nSubject: Parking\n\nThe lot is closed.",
        "note": "Note: write to ann@example.org\nFrom: the start\n\nThe end.",
        "raw.txt": message,
    }
    corpus = Corpus.read(write_files({"1.": message, "2": message} | plain_files))
    assert corpus.texts == ("Topic\n\nBody\n", "Topic\n\nBody\n", *plain_files.values())
