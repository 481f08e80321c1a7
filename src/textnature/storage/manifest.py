"""The hidden file that lists what textnature wrote in a directory."""

import hashlib
import json
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

MANIFEST = ".textnature"
# The `command` of a file that was the output path itself, and so is not part of a run's directory.
SINGLE_FILE = "file"


class Entry(NamedTuple):
    command: str
    # Relative to the manifest's directory, with forward slashes.
    name: str
    sha256: str


def read_manifest(directory: Path) -> list[Entry]:
    """The entries that lie inside `directory`; none if the manifest is missing or damaged."""
    try:
        entries = parse_manifest((directory / MANIFEST).read_bytes())
        root = directory.resolve()
        return [entry for entry in entries if (root / entry.name).resolve().is_relative_to(root)]
    except (OSError, ValueError):
        return []


def parse_manifest(data: bytes) -> list[Entry]:
    try:
        return [Entry(*map(str, fields)) for fields in json.loads(data)]
    except (ValueError, TypeError):
        return []


def encode_manifest(entries: Iterable[Entry]) -> bytes:
    return json.dumps(list(entries)).encode()


def hash_file(path: Path) -> str:
    """The SHA-256 of the content; empty, and so equal to no entry's, if it cannot be read."""
    try:
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError:
        return ""
