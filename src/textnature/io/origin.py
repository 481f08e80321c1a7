"""The read settings of a clusters.csv, stored in a hidden file beside it for `assign`."""

import json
import os
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import asdict, dataclass, fields, replace
from pathlib import Path
from typing import Self

ORIGIN_FILE_NAME = ".textnature-origin.json"


@dataclass(frozen=True)
class Origin:
    # Only for documents, since the table of a directory lists its files without their texts.
    # They are absolute in memory, and relative to the table's directory on disk.
    paths: tuple[str, ...] = ()
    # Only for tables: the names of the columns that were used.
    text: tuple[str, ...] = ()
    id: str | None = None
    binary: bool = False
    samples: int | None = None
    keep_shared_text: bool = False
    stop_words: tuple[str, ...] = ()

    @classmethod
    def read(cls, directory: Path) -> Self:
        """A missing or corrupt file gives the defaults."""
        try:
            record = json.loads((directory / ORIGIN_FILE_NAME).read_bytes())
            # Format version 1 has absolute paths, and null or a string as `text`.
            text = [record["text"]] if isinstance(record["text"], str) else record["text"] or []
            return replace(
                cls(**{f.name: record[f.name] for f in fields(cls) if f.name in record}),
                paths=tuple(os.path.normpath(directory.resolve() / p) for p in record["paths"]),
                text=tuple(map(str, text)),
                stop_words=tuple(map(str, record.get("stop_words", ()))),
            )
        except (OSError, ValueError, TypeError, KeyError):
            return cls()

    def with_settings(self, stop_words: Iterable[str], keep_shared_text: bool) -> Self:
        return replace(self, stop_words=(*sorted(stop_words),), keep_shared_text=keep_shared_text)

    def to_files(self, directory: Path) -> dict[str, bytes]:
        """The record for a table in `directory`, by file name."""
        paths = self.paths
        with suppress(ValueError):  # On Windows, they may be on another drive.
            paths = tuple(os.path.relpath(path, directory.resolve()) for path in paths)
        return {ORIGIN_FILE_NAME: json.dumps(asdict(replace(self, paths=paths))).encode()}
