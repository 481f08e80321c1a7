import zipfile

import pytest

from textnature import Corpus, InputError
from textnature.io.sources import directories, limits
from textnature.utils.memory import get_memory_limit


@pytest.fixture
def small_memory(monkeypatch):
    monkeypatch.setattr(limits, "get_memory_limit", lambda: 500 * limits.MEGABYTE)


@pytest.mark.usefixtures("small_memory")
@pytest.mark.parametrize("name", ["t.txt", "t.csv"])
def test_file_over_memory_limit_is_rejected_before_reading(tmp_path, monkeypatch, name):
    monkeypatch.setattr(directories, "_read_file", lambda path: pytest.fail("read the file"))
    with (tmp_path / name).open("wb") as file:
        file.truncate(50 * limits.MEGABYTE)
    with pytest.raises(InputError, match=r"about 1\.0 GB of memory .* limit here is 0\.5 GB"):
        Corpus.read(tmp_path / name)


@pytest.mark.usefixtures("small_memory")
def test_short_words_need_more_memory_than_long_ones():
    assert len(Corpus.from_texts(["word " * 1_200_000])) == 1
    with pytest.raises(InputError, match="GB of memory"):
        Corpus.from_texts(["a " * 3_000_000])


def test_highly_compressed_archive_is_rejected(tmp_path):
    with zipfile.ZipFile(tmp_path / "t.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("a.txt", "a " * 6_000_000)
    with pytest.raises(InputError, match="decompresses to over"):
        Corpus.read(tmp_path / "t.zip")


def test_memory_limit_follows_the_process_limit(monkeypatch):
    resource = pytest.importorskip("resource")
    monkeypatch.setattr(resource, "getrlimit", lambda kind: (12_345, resource.RLIM_INFINITY))
    assert get_memory_limit.__wrapped__() == 12_345
