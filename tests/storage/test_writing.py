import json

import pytest

from textnature.exceptions import InputError
from textnature.storage.destinations import check_output_directory
from textnature.storage.manifest import MANIFEST
from textnature.storage.writing import replace_file, write_directory, write_file


def read_contents(directory):
    return {path.name: path.read_bytes() for path in directory.iterdir() if path.name != MANIFEST}


def test_failed_write_preserves_existing_file(tmp_path):
    write_file(tmp_path / "a.txt", b"old")
    with pytest.raises(InputError, match="No space left"), replace_file(tmp_path / "a.txt") as path:
        path.write_bytes(b"ne")
        raise OSError(28, "No space left on device")
    assert read_contents(tmp_path) == {"a.txt": b"old"}


def test_failed_directory_write_is_atomic_and_retryable(tmp_path):
    write_directory(tmp_path, {"a": b"1", "b": b"1"}, "analyze")
    (tmp_path / "blocked").write_bytes(b"mine")
    with pytest.raises(InputError, match="Cannot write"):
        write_directory(tmp_path, {"a": b"2", "blocked/b": b"2"}, "analyze")
    assert read_contents(tmp_path) == {"a": b"1", "b": b"1", "blocked": b"mine"}
    write_directory(tmp_path, {"a": b"3", "b": b"3"}, "analyze")
    assert read_contents(tmp_path) == {"a": b"3", "b": b"3", "blocked": b"mine"}


def test_run_replaces_the_earlier_run_and_keeps_other_files(tmp_path):
    write_directory(tmp_path, {"label/stale": b"1", "same": b"1"}, "distort")
    write_file(tmp_path / "tree", b"1")
    (tmp_path / "notes").write_bytes(b"mine")
    write_directory(tmp_path, {"same": b"2"}, "distort")
    assert read_contents(tmp_path) == {"tree": b"1", "notes": b"mine", "same": b"2"}


def test_modified_output_file_blocks_next_run(tmp_path):
    write_directory(tmp_path, {"stale": b"1", "edited": b"1"}, "distort")
    (tmp_path / "edited").write_bytes(b"mine")
    with pytest.raises(InputError, match="edited exists"):
        write_directory(tmp_path, {"new": b"2"}, "distort")
    assert read_contents(tmp_path) == {"stale": b"1", "edited": b"mine"}


def test_output_of_an_unrelated_command_is_rejected(tmp_path):
    write_directory(tmp_path, {"report": b"1"}, "analyze")
    with pytest.raises(InputError, match="another run, of textnature analyze"):
        write_directory(tmp_path, {"new": b"2"}, "distort")


@pytest.mark.parametrize("written_before", [False, True])
def test_user_file_is_never_overwritten(tmp_path, written_before):
    if written_before:
        write_directory(tmp_path, {"clusters.csv": b"ours"}, "cluster")
    (tmp_path / "clusters.csv").write_bytes(b"mine")
    with pytest.raises(InputError, match=r"clusters\.csv exists"):
        write_directory(tmp_path, {"other": b"", "clusters.csv": b"new"}, "cluster")
    assert read_contents(tmp_path) == {"clusters.csv": b"mine"}


def test_manifest_entries_outside_directory_are_ignored(tmp_path):
    write_directory(tmp_path / "out", {"a": b"same"}, "distort")
    (tmp_path / "outside").write_bytes(b"same")
    manifest = tmp_path / "out" / MANIFEST
    [[command, _, digest]] = json.loads(manifest.read_bytes())
    manifest.write_text(json.dumps([[command, "../outside", digest]]))
    write_directory(tmp_path / "out", {"b": b""}, "distort")
    assert (tmp_path / "outside").exists()


def test_file_mode_is_preserved(tmp_path):
    (tmp_path / "a").touch(mode=0o600)
    write_file(tmp_path / "a", b"new")
    assert (tmp_path / "a").stat().st_mode & 0o777 == 0o600


def test_directory_below_a_file_is_rejected_early(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(InputError, match="not a writable directory"):
        check_output_directory(tmp_path / "file" / "out", ["a"], "cluster")
