"""Validation of an output path, whose suffix selects the format."""

from collections.abc import Sequence
from pathlib import Path

from textnature.exceptions import InputError


def check_suffix(path: Path, suffixes: Sequence[str], content_name: str) -> None:
    if path.suffix.lower() not in suffixes:
        choices = " or ".join(filter(None, [", ".join(suffixes[:-1]), suffixes[-1]]))
        raise InputError(f"Cannot write {content_name} to {path}; end the name in {choices}.")
    if path.is_dir():
        raise InputError(f"The output path {path} is a directory; name a file.")
