import bz2
import io
import lzma
import stat
import struct
import tarfile
import zipfile
import zlib

import pytest

from textnature.corpus.corpus import Corpus
from textnature.exceptions import InputError
from textnature.io.sources import limits

COMPRESSORS = {"bz2": bz2.compress, "xz": lzma.compress}


def build_tar(entries, encoding="utf-8"):
    """Each entry is (name, text) for a file, or (name, link type, target)."""
    stream = io.BytesIO()
    with tarfile.open(
        fileobj=stream, mode="w", format=tarfile.GNU_FORMAT, encoding=encoding
    ) as tar:
        for name, *fields in entries:
            info, content = tarfile.TarInfo(name), b""
            if len(fields) == 2:
                info.type, info.linkname = fields
            else:
                content = fields[0].encode()
            info.size = len(content)
            tar.addfile(info, io.BytesIO(content))
    return stream.getvalue()


def build_legacy_zip(encoded_names, extra=b""):
    """zipfile writes only ASCII and UTF-8 names, so placeholders are replaced afterwards."""
    stream = io.BytesIO()
    placeholders = {chr(65 + index) * len(name): name for index, name in enumerate(encoded_names)}
    with zipfile.ZipFile(stream, "w") as archive:
        for placeholder in placeholders:
            info = zipfile.ZipInfo(placeholder)
            info.extra = extra
            archive.writestr(info, "One line")
    data = stream.getvalue()
    for placeholder, name in placeholders.items():
        data = data.replace(placeholder.encode(), name)
    return data


@pytest.fixture
def read_file(write_files):
    return lambda name, data: Corpus.read(write_files({name: data}) / name)


@pytest.mark.parametrize("suffix", ["tar.xz", "txz", "tar.bz2", "tbz2", "TBZ"])
def test_compressed_tar_is_read(read_file, suffix):
    compress = COMPRESSORS["xz" if "xz" in suffix else "bz2"]
    corpus = read_file(f"a.{suffix}", compress(build_tar([("x/1", "One"), ("y/2", "Two")])))
    assert (corpus.texts, corpus.labels) == (("One", "Two"), ("x", "y"))


@pytest.mark.parametrize("suffix", COMPRESSORS)
def test_compressed_file_is_read(write_files, suffix):
    data = COMPRESSORS[suffix](b"<p>One</p>")
    text = "BZh91AY&SY starts a bzip2 file."
    corpus = Corpus.read(
        write_files({f"a.html.{suffix}": data, f"b.{suffix}": data[:-9], "c": text})
    )
    assert corpus.texts == ("One", text)
    assert corpus.skipped[0].reason.startswith("a damaged")


@pytest.mark.parametrize("suffix", COMPRESSORS)
def test_decompression_is_bounded(read_file, monkeypatch, suffix):
    monkeypatch.setattr(limits, "UNCHECKED_EXPANSION_BYTES", 1000)
    with pytest.raises(InputError, match="decompresses to over"):
        read_file(f"a.txt.{suffix}", COMPRESSORS[suffix](b"a" * 3_000_000))


def test_tar_links_resolve_only_within_the_archive(read_file, tmp_path):
    (tmp_path / "outside").write_text("No")
    targets = {"chain": "soft", "soft": "../x/file", "through": "../y/directory/file"}
    bad_targets = {"absolute": str(tmp_path / "outside"), "directory": "../x", "loop": "loop"}
    bad_targets |= {"parent": "../../x/file", "unknown": "absent"}
    entries = [("./x/file", "One"), ("x/hard", tarfile.LNKTYPE, "./x/file")]
    for name, target in (targets | bad_targets).items():
        entries.append((f"y/{name}", tarfile.SYMTYPE, target))
    corpus = read_file("a.tar", build_tar([*entries, ("y/void", tarfile.LNKTYPE, "absent")]))
    assert corpus.ids == ("x/file", "x/hard", "y/chain", "y/soft", "y/through")
    assert set(corpus.texts) == {"One"}
    assert [entry.id for entry in corpus.skipped] == [
        f"y/{name}" for name in (*bad_targets, "void")
    ]
    assert all(entry.reason.startswith("a link to") for entry in corpus.skipped)


def test_links_count_toward_the_expansion_limit(read_file, monkeypatch):
    monkeypatch.setattr(limits, "UNCHECKED_EXPANSION_BYTES", 1000)
    monkeypatch.setattr(limits, "MAX_COMPRESSION_RATIO", 2)
    links = [(f"link{index}", tarfile.LNKTYPE, "a") for index in range(9)]
    with pytest.raises(InputError, match="decompresses to over"):
        read_file("a.tar", build_tar([("a", "a" * 50_000), *links]))


def test_zip_symbolic_link_is_resolved(read_file):
    stream, link = io.BytesIO(), zipfile.ZipInfo("b")
    link.external_attr = stat.S_IFLNK << 16
    with zipfile.ZipFile(stream, "w") as archive:
        archive.writestr("a", "One")
        archive.writestr(link, "a")
    assert read_file("a.zip", stream.getvalue()).texts == ("One", "One")


def test_entries_with_the_same_name_are_all_read(read_file):
    corpus = read_file("a.tar", build_tar([("a.txt", "One"), ("a.txt", "Two")]))
    assert (corpus.ids, corpus.texts) == (("a.txt", "a.txt (2)"), ("One", "Two"))
    tables = build_tar([("a.csv", "text\nOne\n"), ("a.csv", "text\nTwo\n")])
    assert read_file("b.tar", tables).texts == ("One", "Two")


def test_corrupt_tar_header_is_rejected(read_file):
    data = build_tar([("first", "One"), ("second", "Two")]).replace(b"second", b"broken")
    with pytest.raises(InputError, match="a damaged archive"):
        read_file("a.tar", data)


@pytest.mark.parametrize(
    ("encoding", "names"),
    [
        ("gbk", "曹雪芹/1.txt 曹雪芹/红楼梦.txt 巴金/春.txt"),
        ("cp850", "García/1.txt García/corazón.txt Ibáñez/2.txt"),
        ("cp850", "Müller/1.txt Schröder/Größe.txt"),
        ("cp850", "José/1.txt Muñoz/2.txt"),
        ("cp866", "Толстой/1.txt Чехов/Чайка.txt"),
        ("cp932", "夏目漱石/こころ.txt 太宰治/表.txt"),
        ("cp949", "김소월/1.txt 이상/날개.txt"),
        ("utf-8", "José/1.txt 老舍/2.txt"),
    ],
)
def test_names_are_decoded_together(read_file, encoding, names):
    expected = tuple(sorted(names.split()))
    zip_data = build_legacy_zip([name.encode(encoding) for name in expected])
    assert read_file("a.zip", zip_data).ids == expected
    assert (
        read_file("a.tar", build_tar([(name, "One") for name in expected], encoding)).ids
        == expected
    )


@pytest.mark.parametrize(
    ("crc_source", "expected"), [(b"____.txt", "Ωμέγα.txt"), (b"old", "____.txt")]
)
def test_unicode_path_field_is_used_unless_stale(read_file, crc_source, expected):
    field = struct.pack("<BL", 1, zlib.crc32(crc_source)) + "Ωμέγα.txt".encode()
    data = build_legacy_zip([b"____.txt"], struct.pack("<HH", 0x7075, len(field)) + field)
    assert read_file("a.zip", data).ids == (expected,)
