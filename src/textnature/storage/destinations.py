"""Rejecting an output path that would destroy an input, an edited file or another run's output."""

import os
from collections.abc import Collection, Iterable
from contextlib import suppress
from pathlib import Path

from textnature.exceptions import InputError
from textnature.storage.manifest import SINGLE_FILE, Entry, hash_file, read_manifest

# A new clustering makes an earlier table, result and page obsolete, whichever command wrote them.
_SUPERSEDED_COMMANDS = dict.fromkeys(("analyze", "cluster"), ("analyze", "cluster", "report"))
_STANDARD_INPUT = 0


def check_output_file(path: Path, inputs: Iterable[Path] = ()) -> None:
    """Reject a `path` that is an input, or earlier output that is edited or part of a run."""
    if not path.exists():
        return
    _check_not_inputs([path], inputs)
    entries = [entry for entry in read_manifest(path.parent) if entry.name == path.name]
    if not entries:
        return
    _check_unmodified(path.parent, [path.name], entries)
    if entries[-1].command != SINGLE_FILE:
        raise InputError(
            f"{path} is part of the output of textnature {entries[-1].command}; "
            "choose another output path."
        )


def check_replaceable(directory: Path, names: Iterable[str]) -> None:
    """The part of `check_output_directory` that can run before the inputs are known."""
    _check_writable(directory)
    existing_names = [name for name in names if (directory / name).exists()]
    _check_unmodified(directory, existing_names, read_manifest(directory))


def check_output_directory(
    directory: Path,
    names: Collection[str],
    command: str,
    inputs: Collection[Path] = (),
    merged_names: Collection[str] = (),
) -> set[str]:
    """Reject a directory in which `command` cannot write `names` without loss or mixing runs.

    Returns the names of the earlier run's other files, which are to be deleted.
    """
    _check_writable(directory)
    entries = [entry for entry in read_manifest(directory) if (directory / entry.name).exists()]
    superseded = _SUPERSEDED_COMMANDS.get(command, (command,))
    obsolete_names = {entry.name for entry in entries if entry.command in superseded} - set(names)
    affected_names = sorted(obsolete_names.union(n for n in names if (directory / n).exists()))
    _check_not_inputs([directory / name for name in affected_names], inputs)
    _check_unmodified(directory, (n for n in affected_names if n not in merged_names), entries)
    other_commands = {entry.command for entry in entries} - {*superseded, SINGLE_FILE}
    # A run may add to the output that it reads, as `report` does.
    paths = [directory / entry.name for entry in entries if entry.command in other_commands]
    if other_commands and _find_input(paths, inputs) is None:
        raise InputError(
            f"{directory} contains the output of another run, of textnature {min(other_commands)}; "
            "choose another output path."
        )
    return obsolete_names


def _check_writable(directory: Path) -> None:
    if directory.exists() and not directory.is_dir():
        raise InputError(f"{directory} is a file; the output path must be a directory.")
    ancestor = next(filter(os.path.lexists, (directory, *directory.absolute().parents)))
    if not (ancestor.is_dir() and os.access(ancestor, os.W_OK)):
        raise InputError(f"{ancestor} is not a writable directory; choose another output path.")


def _check_not_inputs(paths: Collection[Path], inputs: Iterable[Path]) -> None:
    if path := _find_input(paths, inputs):
        raise InputError(
            f"{path} is read by this run and would be lost; choose another output path."
        )


def _check_unmodified(directory: Path, names: Iterable[str], entries: Iterable[Entry]) -> None:
    recorded = {(entry.name, entry.sha256) for entry in entries}
    for name in names:
        if (name, hash_file(directory / name)) not in recorded:
            raise InputError(
                f"{directory / name} exists and is not as textnature wrote it; "
                "move it or choose another output path."
            )


def _find_input(paths: Collection[Path], inputs: Iterable[Path]) -> Path | None:
    """The first of `paths` that is, under any name, one of `inputs` or standard input."""
    if not paths:
        return None
    input_keys = {_get_file_key(_STANDARD_INPUT), *map(_get_file_key, inputs)} - {None}
    return next((path for path in paths if _get_file_key(path) in input_keys), None)


def _get_file_key(file: Path | int) -> tuple[int, int] | None:
    with suppress(OSError):
        status = os.stat(file)  # noqa: PTH116
        return status.st_dev, status.st_ino
    return None
