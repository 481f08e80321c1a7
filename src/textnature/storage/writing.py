"""Writing output atomically, so that a full disk or a kill leaves the earlier output intact."""

import hashlib
import shutil
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path

from textnature.exceptions import InputError
from textnature.storage.destinations import check_output_directory, check_output_file
from textnature.storage.manifest import (
    MANIFEST,
    SINGLE_FILE,
    Entry,
    encode_manifest,
    hash_file,
    read_manifest,
)
from textnature.storage.staging import create_staging_directory, lock_directory


@contextmanager
def replace_file(path: Path, *, record: bool = False) -> Iterator[Path]:
    """Yield a temporary path, which is renamed to `path` if the block succeeds.

    The file is listed in its directory's manifest if there is one, or if `record` is set.
    """
    check_output_file(path)
    with _report_write_errors(path), create_staging_directory(path.parent) as staging:
        temporary = staging / f"output{path.suffix}"
        yield temporary
        if record or (path.parent / MANIFEST).is_file():
            entry = Entry(SINGLE_FILE, path.name, hash_file(temporary))
            _commit_files(staging, {entry: temporary})
        else:
            _move_file(temporary, path)


def write_file(path: Path, content: bytes) -> None:
    """Write a file and record it, so that later runs neither read it nor overwrite an edit."""
    with replace_file(path, record=True) as temporary:
        temporary.write_bytes(content)


def create_manifest(directory: Path) -> None:
    """Have every file that is later written in `directory` recorded."""
    with _report_write_errors(directory), create_staging_directory(directory) as staging:
        _commit_files(staging, {})


def write_directory(
    directory: Path,
    files: Mapping[str, bytes],
    command: str,
    inputs: Collection[Path] = (),
    merged_names: Collection[str] = (),
) -> None:
    """Write `files` (relative name to content) instead of the run that `directory` holds.

    The files of `merged_names` may have been edited, since their new content includes the edits.
    """
    obsolete_names = check_output_directory(directory, files, command, inputs, merged_names)
    with _report_write_errors(directory), create_staging_directory(directory) as staging:
        staged_files = {}
        for index, (name, content) in enumerate(files.items()):
            temporary = staging / str(index)
            temporary.write_bytes(content)
            (directory / name).parent.mkdir(parents=True, exist_ok=True)
            staged_files[Entry(command, name, hashlib.sha256(content).hexdigest())] = temporary
        _commit_files(staging, staged_files, obsolete_names)


def _commit_files(
    staging: Path, staged_files: Mapping[Entry, Path], obsolete_names: Collection[str] = ()
) -> None:
    """Move the staged files to the parent of `staging`, and delete `obsolete_names` there."""
    directory = staging.parent

    def write_manifest(entries: list[Entry]) -> None:
        (staging / MANIFEST).write_bytes(encode_manifest([*entries, *staged_files]))
        _move_file(staging / MANIFEST, directory / MANIFEST)

    with lock_directory(directory):
        entries = read_manifest(directory)
        # Both versions are listed first, so that a kill leaves no file that seems edited.
        write_manifest(entries)
        for name in obsolete_names:
            (directory / name).unlink(missing_ok=True)
        for entry, temporary in staged_files.items():
            _move_file(temporary, directory / entry.name)
        for parent in {parent for name in obsolete_names for parent in Path(name).parents[:-1]}:
            with suppress(OSError):  # It is not empty.
                (directory / parent).rmdir()
        new_names = {entry.name for entry in staged_files}
        remaining = [entry for entry in entries if (directory / entry.name).exists()]
        write_manifest([entry for entry in remaining if entry.name not in new_names])


def _move_file(source: Path, destination: Path) -> None:
    if destination.is_file():  # A private file stays private.
        shutil.copymode(destination, source)
    source.replace(destination)


@contextmanager
def _report_write_errors(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(
            f"Cannot write {path} ({error.strerror or error}); choose another output path."
        ) from error
