"""Writing texts as a directory of files that reads back with the same labels."""

import re
from collections.abc import Collection, Sequence
from pathlib import Path

from textnature.storage.writing import write_directory

# Characters that some file systems forbid, and dots that hide a file or traverse directories.
_UNSAFE = re.compile(r'[\x00-\x1f\x7f<>:"/\\|?*]|^\.|[. ]$')
_MAX_NAME_BYTES = 200


def write_documents(
    output_directory: Path,
    ids: Sequence[str],
    labels: Sequence[str | None],
    contents: Sequence[bytes],
    command: str,
    inputs: Collection[Path] = (),
) -> list[str]:
    """Write one .txt file per text, in a subdirectory for its label; return the relative paths."""
    used_names: set[str] = set()
    files = {}
    for name, label, content in zip(ids, labels, contents, strict=True):
        parts = name.removesuffix(".txt").split("/")
        if label and parts[0] != label and not parts[0].startswith(f"{label}_"):
            parts = [label, "_".join(parts)]
        # A directory name that ends in .txt could collide with a file name.
        stem = "/".join(map(_sanitize_name, parts)).replace(".txt/", "_txt/")
        name = f"{stem}.txt"
        copy_number = 1
        while name.casefold() in used_names:
            copy_number += 1
            name = f"{stem} ({copy_number}).txt"
        used_names.add(name.casefold())
        files[name] = content
    write_directory(output_directory, files, command, inputs)
    return list(files)


def _sanitize_name(part: str) -> str:
    truncated = part.encode(errors="replace")[:_MAX_NAME_BYTES].decode(errors="ignore")
    return _UNSAFE.sub("_", truncated) or "_"
