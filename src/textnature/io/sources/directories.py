"""Listing the files at the input paths.

`os.path` is used where pathlib would raise on a symlink loop or an unreadable directory.
"""

# ruff: noqa: PTH100, PTH112, PTH113, PTH202

import io
import os
import sys
from collections.abc import Iterator, Sequence
from functools import cache, partial
from os.path import abspath, commonpath, getsize, isdir, isfile, lexists, realpath
from pathlib import Path
from stat import S_ISDIR, S_ISREG
from typing import BinaryIO

from textnature.exceptions import InputError
from textnature.io.sources import limits
from textnature.io.sources.decoding import UnreadableError, normalize_text
from textnature.io.sources.files import File, is_hidden
from textnature.storage.manifest import MANIFEST, Entry, read_manifest

STANDARD_INPUT = Path("-")
# Commands whose output is itself a corpus.
_CORPUS_COMMANDS = ("distort", "generate")


def find_files(paths: Sequence[Path]) -> tuple[list[File], list[Path], list[str]]:
    """The files, their resolved paths, and notes. The files of each directory are sorted by id.

    Ids are relative to the deepest common directory.
    """
    if list(paths) == [STANDARD_INPUT]:
        return [_read_standard_input()], [], []
    for path in paths:
        if not lexists(path):
            raise InputError(f"{path} does not exist; check the path.")
    # Ids use the names of symbolic links, not of their targets.
    absolute_paths = [Path(abspath(path)) for path in paths]
    base = commonpath([path if isdir(path) else path.parent for path in absolute_paths])
    output_ids: list[str] = []
    list_outputs = cache(partial(_list_outputs, is_corpus=True))
    locations: dict[tuple[str, Path], None] = {}
    pipe_files = {}
    for path in absolute_paths:
        id = normalize_text("/".join(path.relative_to(base).parts))
        real_path = Path(realpath(path))
        if isdir(path):
            locations |= dict.fromkeys(
                sorted(_walk_directory(real_path, id, (), set(), output_ids))
            )
        elif (
            len(paths) > 1 and path.suffix != ".csv" and real_path in list_outputs(real_path.parent)
        ):
            output_ids.append(id)  # Matched by a shell glob. A clusters.csv is a valid input.
        else:
            locations[id, real_path] = None
            if os.access(path, os.R_OK) and path.is_fifo():
                with path.open("rb") as stream:
                    pipe_files[real_path] = File.from_bytes(
                        id, _read_stream(id, stream), path.suffix.lower()
                    )
    files = [
        pipe_files.get(real_path)
        or File.from_reader(
            id, getsize(real_path) if isfile(real_path) else 0, partial(_read_file, real_path)
        )
        for id, real_path in locations
    ]
    notes = (
        [f"Left out textnature's earlier output: {summarize_ids(output_ids)}."]
        if output_ids
        else []
    )
    return files, [real_path for _, real_path in locations], notes


def summarize_ids(ids: Sequence[str]) -> str:
    return f"{ids[0]} and {len(ids) - 1:,} more" if ids[1:] else ids[0]


def _walk_directory(
    directory: Path,
    id: str,
    ancestors: tuple[Path, ...],
    recorded: set[Path],
    output_ids: list[str],
) -> Iterator[tuple[str, Path]]:
    """(id, resolved path) of each file under the resolved path `directory`.

    Files in `recorded` are not yielded; their ids are appended to `output_ids`.
    """
    try:
        entries = {entry.name: entry for entry in os.scandir(directory)}
    except OSError:
        yield id or directory.name, directory  # Reading it raises the skip reason.
        return
    if MANIFEST in entries:
        recorded = recorded | _list_outputs(directory, is_corpus=not ancestors)
    ancestors = (*ancestors, directory)
    for name, entry in sorted(entries.items()):
        if is_hidden(name, lambda relative_path: isdir(directory / relative_path)):
            continue
        path = Path(realpath(entry)) if entry.is_symlink() else directory / name
        child_id = normalize_text(f"{id}/{name}" if id else name)
        if path in recorded:
            output_ids.append(child_id)
        elif not isdir(path):
            yield child_id, path
        elif not entry.is_symlink() or not _overlaps_ancestor(path, ancestors):
            yield from _walk_directory(path, child_id, ancestors, recorded, output_ids)


def _overlaps_ancestor(target: Path, ancestors: tuple[Path, ...]) -> bool:
    """Whether a symlink target is inside a directory that is being walked, or contains one."""
    return any(target.is_relative_to(other) or other.is_relative_to(target) for other in ancestors)


def _list_outputs(directory: Path, is_corpus: bool) -> set[Path]:
    return {directory / name for name in list_output_names(read_manifest(directory), is_corpus)}


def list_output_names(manifest: list[Entry], is_corpus: bool) -> set[str]:
    """The files that textnature wrote, except the documents of a corpus that is being read."""
    return {
        name
        for command, name, _ in manifest
        if not (is_corpus and command in _CORPUS_COMMANDS and name.endswith(".txt"))
    }


def _read_file(path: Path) -> bytes:
    try:
        if not S_ISREG(mode := path.stat().st_mode) and not S_ISDIR(mode):
            raise UnreadableError("not an ordinary file")  # A pipe or device may never end.
        return path.read_bytes()
    except OSError as error:
        raise UnreadableError(str(error.strerror).lower()) from error


def _read_standard_input() -> File:
    if sys.stdin is None or sys.stdin.isatty():
        raise InputError("Standard input is closed or a terminal; pipe texts in or pass a path.")
    return File.from_bytes("stdin", _read_stream("Standard input", sys.stdin.buffer), "")


def _read_stream(name: str, stream: BinaryIO) -> bytes:
    data = io.BytesIO()
    while chunk := stream.read(limits.MEGABYTE):
        data.write(chunk)
        limits.check_corpus_size(name, data.tell())
    return data.getvalue()
