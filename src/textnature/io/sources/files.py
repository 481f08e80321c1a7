"""An input file: on disk, in an archive or on standard input."""

import bz2
import gzip
import io
import lzma
import re
import zlib
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import PurePosixPath

from textnature.io.sources import limits, maildir
from textnature.io.sources.decoding import UnreadableError, decode_bytes

_COMPRESSED_SUFFIX = re.compile(r"\.(gz|bz2|xz)$")
_TAR_SUFFIX = re.compile(r"\.(tgz|tbz2?|txz)$")
# bzip2's magic numbers are printable, so its pattern extends past the block's CRC to the high
# byte of the BWT origin pointer, which is not.
_SIGNATURE = re.compile(
    rb"(?P<gzip>\x1f\x8b\x08)|(?P<xz>\xfd7zXZ\x00)"
    rb"|(?P<bzip2>BZh[1-9](?:1AY&SY.{4}[\x00-\x06\x80-\x86]|\x17rE8P\x90))",
    re.DOTALL,
)
_SYSTEM_NAMES = {"__macosx", "__pycache__", "thumbs.db", "desktop.ini", "icon\r"}


@dataclass
class File:
    """Reading raises UnreadableError for a file that is damaged, locked or not text."""

    id: str
    size: int
    read_raw: Callable[[], bytes]
    # The suffix that determines the format: `.csv` for `a.CSV.gz`, `.tar` for `a.tgz`.
    suffix: str
    # Set by `read_text` if the bytes were in a legacy code page, which can only be guessed.
    guessed_encoding: str | None = None

    @staticmethod
    def from_reader(id: str, size: int, read_raw: Callable[[], bytes]) -> "File":
        if maildir.is_message_path(id):  # Its name ends in a host name, not in a suffix.
            return File(id, size, read_raw, ".eml")
        name = _TAR_SUFFIX.sub(".tar", _COMPRESSED_SUFFIX.sub("", id.lower()))
        return File(id, size, read_raw, PurePosixPath(name).suffix)

    @staticmethod
    def from_bytes(id: str, data: bytes, suffix: str) -> "File":
        return File(id, len(data), lambda: data, suffix)

    def read_bytes(self) -> bytes:
        """The bytes, decompressed if they are gzip, bzip2 or xz data."""
        return _decompress(self.id, self.read_raw())

    def read_text(self) -> str:
        text, encoding = decode_bytes(self.read_bytes())
        if not text.isascii() and not encoding.startswith("utf"):
            self.guessed_encoding = encoding
        return text


def is_hidden(name: str, is_directory: Callable[[str], bool]) -> bool:
    """Whether a file or directory is system or mail server metadata, a lock file or a backup.

    `is_directory` tests a path relative to the parent of `name`, to recognize a Maildir.
    """
    if name.startswith("."):
        return not maildir.is_subfolder(name, is_directory)
    if name.startswith("~$") or name.endswith("~") or name.lower() in _SYSTEM_NAMES:
        return True
    return maildir.is_index(name, is_directory)


def _decompress(name: str, data: bytes) -> bytes:
    """Decompress `data` according to its signature; return it unchanged if it has none."""
    signature = _SIGNATURE.match(data)
    if signature is None:
        return data
    source = io.BytesIO(data)
    output = io.BytesIO()
    module = gzip if signature["gzip"] else lzma if signature["xz"] else bz2
    try:
        with module.open(source) as stream:
            while chunk := stream.read(limits.MEGABYTE):
                output.write(chunk)
                limits.check_expansion(name, source.tell(), output.tell())
    except (OSError, EOFError, zlib.error, lzma.LZMAError) as error:
        raise UnreadableError(f"a damaged {signature.lastgroup} file") from error
    return output.getvalue()
