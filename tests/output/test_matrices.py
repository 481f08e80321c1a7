import csv
from contextlib import suppress

import dendropy
import numpy as np
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from textnature.exceptions import InputError
from textnature.linalg.distance_matrix import Distances
from textnature.output.matrices import check_matrix_path, read_matrix, read_row_count, write_matrix
from textnature.output.matrices.files import SUFFIXES

pytestmark = pytest.mark.filterwarnings("error")

SPECIAL_NAMES = [
    "a b",
    "it's",
    '"q"',
    "(a:b,'c')",
    "[x",
    "a;b",
    "=1+1",
    "'=2",
    "%20",
    "%25",
    "a\nb",
    "7",
]
NEXUS_HEADER = "#NEXUS BEGIN TAXA; DIMENSIONS NTAX=3; TAXLABELS a b c; END; BEGIN DISTANCES;"
VALUES_3X3 = np.array([[0, 1, 2], [1, 0, 3], [2, 3, 0.0]])


def make_random_distances(names, labels=None):
    rng = np.random.default_rng(len(names))
    size = (len(names),) * 2
    upper = np.triu(rng.random(size) * 10.0 ** rng.integers(-12, 12, size), 1)
    return Distances(upper + upper.T, tuple(names), labels)


@pytest.fixture(scope="module")
def directory(tmp_path_factory):
    return tmp_path_factory.mktemp("matrices")


@pytest.mark.parametrize("suffix", SUFFIXES)
@given(names=st.lists(st.text(min_size=1), min_size=2, max_size=5, unique=True))
@example(names=SPECIAL_NAMES)
@example(names=["\ufeffa", " ", "\u2028", "caf\udce9", "END", "\r"])
@example(names=["a+ZeVnLIqe-b", "b"])  # Valid UTF-7.
@example(names=["a", "A", "a~2", "A~1", "\x01", "é" * 6])
def test_ids_and_values_round_trip_exactly(directory, suffix, names):
    expected = make_random_distances(names)
    path = directory / f"m{suffix}"
    write_matrix(expected, path)
    actual = read_matrix(path)
    assert read_row_count(path) == len(names)
    assert actual.ids == expected.ids
    assert np.array_equal(actual.values, expected.values)


@pytest.mark.parametrize(
    ("suffix", "text"),
    [
        (".txt", "a 0.1 0.5 2 \r\nb 1.5 0.1 3 \r\n\r\nc 2 3 0.1"),
        (".csv", ",a,b,c\na,0,1,2\nb,1,0,3\nc,2,3,-2e-16\n"),
        (".phy", "3\na\nb 1\nc 2\n  3\n"),
        (".phy", " 3\r\na 0\r\nb 1 0\r\nc 2 3 0\r\n"),
        (".dmat", "3\na;b;c;\n0.0;0.0;0.0\n1.0\n2.0;3.0;\n"),
        (".nex", "#nexus [it's [nested]] begin distances; dimensions ntax = 3; "
                 "matrix a 0 b 1 0 [2] 'c' 2 3 0; end;"),
        (".nex", "#NEXUS BEGIN TAXA; DIMENSIONS NTAX=3; TAXLABELS a b c; END; BEGIN DISTANCES; "
                 "FORMAT labels=no NODIAGONAL TRIANGLE=UPPER; MATRIX 1 2 3; END;"),
        (".csv", "sep=;\r\nTitle;;;\r\n;a;b;c;\r\na;0;1,000;2\r\nb;1;0;3\r\nc;2;3;0\r\n;;;\r\n"),
        (".csv", "id\ta\tb\tc\na\t0,0\t1,0\t2\nb\t1\t0\t3\nc\t2\t3\t0\n"),
        (".csv", 'id, a, b, c\na, 0, "1,0", 2\nb, 1, 0, 3\nc, 2, 3, 0\n,,,\n'),
        (".tsv", "\ta \tb\tc\na\t0\t1\t2\nb \t1\t0\t3\nc\t2\t3\t0\n"),
        (".txt", "\ta\tb\tc\na\t0\t1\t2\nb\t1\t0\t3\nc\t2\t3\t0\n"),
        (".txt", "a 0 1,0 2\rb 1 0 3\rc 2 3 0\r"),
        (".dmat", "3 \na;b;c \n-1;-1;-1 \n1 \n2;3 \n"),
        (".phy", "3\ra 1 2\rb 3\rc\r\r"),
        (".phy", "3\n a 0.0 1\n2\n b 0.0 3\n c 0.0\n"),
        (".nex", f"{NEXUS_HEADER} DIMENSIONS NCHAR=9; MATRIX 1 0 2 1 0 3 2 3 0; END;"),
        (".nex", f"{NEXUS_HEADER} FORMAT TRIANGLE=BOTH NODIAGONAL; MATRIX a 1 2 b 1 3 c 2 3; END;"),
        (".nex", f"{NEXUS_HEADER} FORMAT INTERLEAVE; MATRIX\na 0\nb 1 0\nc 2 3\n\nc 0\n; END;"),
    ],
)  # fmt: skip
def test_read_matrix_accepts_the_variants_of_other_programs(tmp_path, suffix, text):
    path = tmp_path / f"m{suffix}"
    path.write_bytes(text.encode())
    actual = read_matrix(path)
    assert (read_row_count(path), actual.ids, actual.labels) == (3, ("a", "b", "c"), None)
    assert np.array_equal(actual.values, VALUES_3X3)


@pytest.mark.parametrize("triangle", ["LOWER", "UPPER", "BOTH"])
@pytest.mark.parametrize("labels", ["LABELS", "NOLABELS"])
def test_read_matrix_accepts_an_interleaved_nexus_matrix(tmp_path, triangle, labels):
    expected = make_random_distances("abcde")
    lines = ["#NEXUS BEGIN TAXA; TAXLABELS a b c d e; END; BEGIN DISTANCES;"]
    lines.append(f"FORMAT TRIANGLE={triangle} {labels} INTERLEAVE; MATRIX")
    for section in ([0, 1], [2, 3], [4]):
        for row, name in enumerate(expected.ids):
            stored = {"LOWER": range(row + 1), "UPPER": range(row, 5), "BOTH": range(5)}[triangle]
            if cells := [str(expected.values[row, index]) for index in section if index in stored]:
                lines.append(" ".join([name, *cells] if labels == "LABELS" else cells))
    (tmp_path / "m.nex").write_text("\n".join([*lines, "; END;"]))
    matrix = read_matrix(tmp_path / "m.nex")
    assert matrix.ids == expected.ids
    assert np.array_equal(matrix.values, expected.values)


@pytest.mark.parametrize("suffix", SUFFIXES[1:])
def test_read_matrix_accepts_utf16_with_crlf(tmp_path, suffix):
    path = tmp_path / f"m{suffix}"
    write_matrix(Distances(VALUES_3X3, ("né", "日本", "a long name")), path)
    path.write_text(path.read_text("utf-8-sig"), "utf-16", newline="\r\n")
    matrix = read_matrix(path)
    assert (read_row_count(path), matrix.ids) == (3, ("né", "日本", "a long name"))
    assert np.array_equal(matrix.values, VALUES_3X3)


def test_phylip_labels_fill_ten_bytes_and_the_ids_follow_the_matrix(tmp_path):
    write_matrix(Distances(VALUES_3X3, ("né", "Né", "austen/emma (1).txt")), tmp_path / "m.phy")
    assert (tmp_path / "m.phy").read_text("utf-8").splitlines() == [
        "    3",
        "né~3      0.0 1.0 2.0",
        "Né~1      1.0 0.0 3.0",
        "austen/e~2 2.0 3.0 0.0",
        "",
        "# textnature ids: label, then percent-encoded id",
        "# né~3 né",
        "# Né~1 Né",
        "# austen/e~2 austen/emma%20%281%29.txt",
    ]


def test_read_matrix_accepts_relaxed_phylip_names(tmp_path):
    (tmp_path / "m.phy").write_text("    2\na%20very/long~1.txt 0.0 1.0\n#          1.0 0.0\n")
    assert read_matrix(tmp_path / "m.phy").ids == ("a very/long~1.txt", "#")


def test_dendropy_reads_nexus_ids_that_differ_in_case(tmp_path):
    write_matrix(Distances(VALUES_3X3, ("ab", "Ab", "AB~2")), tmp_path / "m.nex")
    [taxa] = dendropy.DataSet.get(path=tmp_path / "m.nex", schema="nexus").taxon_namespaces
    assert taxa.labels() == ["ab~3", "Ab", "AB~2"]


def test_read_matrix_accepts_phylip_names_of_ten_columns(tmp_path):
    (tmp_path / "m.phy").write_text("2\nHomo sapie0.0 1.0\nPan       1.0 0.0\n")
    assert read_matrix(tmp_path / "m.phy").ids == ("Homo sapie", "Pan")


def test_dmat_keeps_the_classes(tmp_path):
    write_matrix(make_random_distances("abcd", ("y", "x", None, "y")), tmp_path / "m.dmat")
    assert read_matrix(tmp_path / "m.dmat").labels == ("1", "0", None, "1")


def test_npy_ids_file_is_plain_text_and_optional(tmp_path):
    write_matrix(Distances(VALUES_3X3, ("a b", "c%20d", "e/f")), tmp_path / "m.npy")
    assert np.array_equal(np.load(tmp_path / "m.npy"), VALUES_3X3)
    assert (tmp_path / "m.ids.txt").read_text() == "a b\nc%20d\ne/f\n"
    (tmp_path / "m.ids.txt").unlink()
    assert read_matrix(tmp_path / "m.npy").ids == ("1", "2", "3")


def test_csv_escapes_formulas(tmp_path):
    write_matrix(Distances(VALUES_3X3, ("=cmd|x", "@a", "b")), tmp_path / "m.csv")
    with (tmp_path / "m.csv").open(encoding="utf-8-sig") as stream:
        assert next(csv.reader(stream)) == ["id", "'=cmd|x", "'@a", "b"]


def test_dendropy_reads_the_nexus_ids(tmp_path):
    write_matrix(make_random_distances(SPECIAL_NAMES), tmp_path / "m.nex")
    [taxa] = dendropy.DataSet.get(path=tmp_path / "m.nex", schema="nexus").taxon_namespaces
    assert taxa.labels() == SPECIAL_NAMES


@pytest.mark.parametrize(
    ("suffix", "text", "cause"),
    [
        (".txt", "a 0 1\nb 1", "1 values instead of 2 in the row of 'b'"),
        (".txt", "a 0 -1\nb 1 0", "-1.0 between 'a' and 'b'"),
        (".txt", "a 0 1\nb nan 0", "nan between 'b' and 'a'"),
        (".txt", "a 0 1e308\nb 1e308 0", "1e\\+308 between"),
        (".txt", "a 0 x\nb 1 0", "'x', which is not a number"),
        (".txt", "a 0 1\na 1 0", "2 rows named 'a'"),
        (".txt", "a 1 0.2\nb 0.2 1", "similarities"),
        (".txt", "", "fewer than two rows"),
        (".csv", ",a,b\nb,0,1\na,1,0", "different names"),
        (".csv", "id\ta\tb\na\t0\t1,234\nb\t1,234\t0", "decimals or thousands"),
        (".csv", ";a;b\na;0;1.234\nb;0,5;0", "both decimal points and commas"),
        (".nex", f"{NEXUS_HEADER} FORMAT INTERLEAVE; MATRIX\na 0\nb 1 0\nc 2 3;", "row of 'c'"),
        (".phy", "999999999\na 0", "announces 999999999 rows"),
        (".phy", "2\na 0 1\nb 1", "row of 'b'"),
        (".phy", "2\na 1e999\nb 1 0", "inf between 'a' and 'a'"),
        (".dmat", "3\na;b;c\n0;0;0\n1", "one row for each of its 3 names"),
        (".nex", "#NEXUS begin trees; end;", "no DISTANCES block"),
        (".nex", "begin distances; dimensions ntax=2; matrix a 0 b 1;", "4 entries"),
        (".nex", "begin distances; dimensions ntax=2; matrix 'a 0 b 1 0;", "never closed"),
        (".npy", "a 0 1", "not a whole NumPy array"),
    ],
)
def test_invalid_matrix_raises_a_one_line_error(tmp_path, suffix, text, cause):
    path = tmp_path / f"m{suffix}"
    path.write_text(text)
    with pytest.raises(InputError, match=cause) as error_info:
        read_matrix(path)
    assert str(path) in str(error_info.value)
    assert "\n" not in str(error_info.value)


@pytest.mark.parametrize(
    ("name", "text"), [("c.csv", "id,label,text\n1,2,three\n"), ("c.txt", "Call me at 10 30\n")]
)
def test_corpus_is_not_detected_as_a_matrix(tmp_path, name, text):
    (tmp_path / name).write_text(text)
    assert read_row_count(tmp_path / name) is None


def test_unknown_suffix_is_rejected(tmp_path):
    with pytest.raises(InputError, match=r"\.npy, \.csv"):
        check_matrix_path(tmp_path / "m.xlsx")


def test_legacy_npy_header_is_read_without_warnings(tmp_path):
    path = tmp_path / "m.npy"
    np.save(path, VALUES_3X3)
    path.write_bytes(path.read_bytes().replace(b"(3, 3), }  ", b"(3L, 3L), }"))
    assert np.array_equal(read_matrix(path).values, VALUES_3X3)


@pytest.mark.parametrize("suffix", SUFFIXES)
@given(start=st.integers(0, 250), length=st.integers(0, 30), patch=st.binary(max_size=4))
def test_corrupt_file_is_fully_read_or_rejected(directory, suffix, start, length, patch):
    path = directory / f"damaged{suffix}"
    write_matrix(make_random_distances("abc"), path)
    content = path.read_bytes()
    start %= len(content)
    path.write_bytes(content[:start] + patch + content[start + length :])
    with suppress(InputError):
        assert read_matrix(path).values.shape == (3, 3)
