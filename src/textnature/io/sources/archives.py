"""The files inside zip and tar archives, read in memory."""

import io
import lzma
import stat
import struct
import tarfile
import zipfile
import zlib
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from posixpath import basename, commonpath, dirname, splitext

from textnature.io.sources import limits
from textnature.io.sources.decoding import UnreadableError, detect_name_encoding, normalize_text
from textnature.io.sources.directories import list_output_names
from textnature.io.sources.files import File, is_hidden
from textnature.io.tables.table import deduplicate_names
from textnature.storage.manifest import MANIFEST, parse_manifest

ARCHIVE_SUFFIXES = {".zip", ".tar"}
_ENCRYPTED_FLAG = 0x1
_UTF8_NAME_FLAG = 0x800
_UNICODE_PATH_FIELD = 0x7075
_MAX_LINK_COUNT = 40  # In one path, as on Linux.
_MAX_LINK_BYTES = 4096
_ZIP_ERRORS = (
    zipfile.BadZipFile,
    zlib.error,
    lzma.LZMAError,
    OSError,
    EOFError,
    NotImplementedError,
    ValueError,
)


@dataclass(frozen=True)
class _Entry:
    """A file or symbolic link. A name of type `bytes` is in an undeclared encoding."""

    name: str | bytes
    size: int
    read: Callable[[], bytes]
    link_target: str | bytes | None = None


def list_members(archive: File) -> list[File]:
    """The files by id, as in the extracted directory; duplicate ids are numbered."""
    data = archive.read_bytes()
    list_entries = _list_zip_entries if archive.suffix == ".zip" else _list_tar_entries
    files = _resolve_entries(list_entries(archive.id, data))
    limits.check_expansion(archive.id, len(data), sum(file.size for file in files))
    visible_files = _drop_hidden_files(files)
    output_ids: set[str] = set()
    for manifest in (file for file in files if basename(file.id) == MANIFEST):
        directory = manifest.id.removesuffix(MANIFEST)
        is_corpus = all(file.id.startswith(directory) for file in visible_files)
        names = list_output_names(parse_manifest(manifest.read_raw()), is_corpus)
        output_ids.update(directory + normalize_text(name) for name in names)
    files = [file for file in visible_files if file.id not in output_ids]
    files.sort(key=lambda file: file.id)
    root = commonpath([dirname(file.id) for file in files] or [""])
    ids = deduplicate_names([file.id.removeprefix(f"{root}/") for file in files])
    return [replace(file, id=id) for file, id in zip(files, ids, strict=True)]


def open_zip(name: str, data: bytes) -> zipfile.ZipFile:
    """Open a zip archive, such as a Word or Excel file, after checking its decompressed size."""
    try:
        archive = zipfile.ZipFile(io.BytesIO(data))
    except _ZIP_ERRORS as error:
        raise UnreadableError("damaged, or protected by a password") from error
    limits.check_expansion(name, len(data), sum(entry.file_size for entry in archive.infolist()))
    return archive


def _drop_hidden_files(files: list[File]) -> list[File]:
    paths = [tuple(file.id.split("/")) for file in files]
    directories = {path[:depth] for path in paths for depth in range(len(path))}

    def is_directory(parent: tuple[str, ...], relative_path: str) -> bool:
        return (*parent, *relative_path.split("/")) in directories

    return [
        file
        for file, path in zip(files, paths, strict=True)
        if not any(
            is_hidden(name, partial(is_directory, path[:depth])) for depth, name in enumerate(path)
        )
    ]


def _resolve_entries(entries: list[_Entry]) -> list[File]:
    """Decode all names in one encoding, and give each symbolic link its target's content."""
    encoded_names = [entry.name for entry in entries if isinstance(entry.name, bytes)]
    stems = (splitext(part)[0] for name in encoded_names for part in name.split(b"/"))
    encoding = detect_name_encoding(stem for stem in stems if not stem.isascii())

    def decode_path(path: str | bytes) -> str:
        text = path if isinstance(path, str) else path.decode(encoding, "replace")
        return normalize_text(text).replace("\\", "/")

    paths = [
        "/".join(part for part in decode_path(entry.name).split("/") if part not in ("", ".", ".."))
        for entry in entries
    ]
    entry_by_path = dict(zip(paths, entries, strict=True))
    link_targets = {
        path: decode_path(entry.link_target)
        for path, entry in entry_by_path.items()
        if entry.link_target is not None
    }
    files = []
    for path, entry in zip(paths, entries, strict=True):
        if entry.link_target is None:
            files.append(File.from_reader(path, entry.size, entry.read))
        elif target := entry_by_path.get(_resolve_links(path, link_targets) or "/"):
            files.append(File.from_reader(path, target.size, target.read))
        else:
            reason = f"a link to {decode_path(entry.link_target)}, not to a file in the archive"
            files.append(File.from_reader(path, 0, partial(_raise_unreadable, reason)))
    return files


def _resolve_links(path: str, link_targets: dict[str, str]) -> str | None:
    """`realpath` within the archive; None for a link that loops or leaves it."""
    resolved_parts: list[str] = []
    pending_parts = path.split("/")[::-1]
    link_count = 0
    while pending_parts:
        part = pending_parts.pop()
        if part == "..":
            if not resolved_parts:
                return None
            resolved_parts.pop()
        elif (target := link_targets.get("/".join([*resolved_parts, part]))) is not None:
            link_count += 1
            if link_count > _MAX_LINK_COUNT or target.startswith("/"):
                return None
            pending_parts += target.split("/")[::-1]
        elif part not in ("", "."):
            resolved_parts.append(part)
    return "/".join(resolved_parts)


def _raise_unreadable(reason: str) -> bytes:
    raise UnreadableError(reason)


def _list_zip_entries(name: str, data: bytes) -> list[_Entry]:
    archive = open_zip(name, data)
    entries = []
    for info in archive.infolist():
        if info.filename.endswith("/") or (info.filename.endswith("\\") and not info.file_size):
            continue
        read = partial(_read_zip_entry, archive, info)
        is_link = stat.S_ISLNK(info.external_attr >> 16) and info.file_size <= _MAX_LINK_BYTES
        link_target = read() if is_link else None
        entries.append(_Entry(_get_zip_name(info), info.file_size, read, link_target))
    return entries


def _get_zip_name(info: zipfile.ZipInfo) -> str | bytes:
    if info.flag_bits & _UTF8_NAME_FLAG:
        return info.filename
    # zipfile assumes code page 437, but macOS writes UTF-8 and Windows its local code page.
    encoded_name = info.orig_filename.encode("cp437")
    # Info-ZIP's field has a version and the CRC of the name that it translates, then UTF-8.
    expected_prefix = struct.pack("<BL", 1, zlib.crc32(encoded_name))
    extra = info.extra
    while len(extra) >= 4:
        field_id, byte_count = struct.unpack_from("<HH", extra)
        field = extra[4 : 4 + byte_count]
        extra = extra[4 + byte_count :]
        if field_id == _UNICODE_PATH_FIELD and field.startswith(expected_prefix) and field[5:]:
            return field[5:].decode(errors="replace")
    return encoded_name


def _read_zip_entry(archive: zipfile.ZipFile, info: zipfile.ZipInfo) -> bytes:
    if info.flag_bits & _ENCRYPTED_FLAG:
        raise UnreadableError("protected by a password")
    try:
        with archive.open(info) as stream:
            return stream.read(info.file_size + 1)  # Bounded, in case the stated size is false.
    except _ZIP_ERRORS as error:
        raise UnreadableError("damaged, or packed by an unsupported method") from error


def _list_tar_entries(name: str, data: bytes) -> list[_Entry]:
    entries = []
    entry_by_name: dict[str, _Entry] = {}
    try:
        with tarfile.open(fileobj=io.BytesIO(data), mode="r:", encoding="utf-8") as archive:
            infos = [info for info in archive if not info.isdir()]
            # tarfile takes a corrupt header for the end of the archive, which is a block of zeros.
            if any(data[archive.offset : archive.offset + tarfile.BLOCKSIZE]):
                raise UnreadableError("a damaged archive")
            limits.check_expansion(name, len(data), sum(info.size for info in infos))
            for info in infos:
                entry = _read_tar_entry(archive, info, entry_by_name)
                entry_by_name[info.name.removeprefix("./")] = entry
                entries.append(entry)
    except (tarfile.TarError, ValueError) as error:
        raise UnreadableError("a damaged archive") from error
    return entries


def _read_tar_entry(
    archive: tarfile.TarFile, info: tarfile.TarInfo, earlier_entries: dict[str, _Entry]
) -> _Entry:
    name = info.name.encode(errors="surrogateescape")
    if info.isfile() and (stream := archive.extractfile(info)):
        return _Entry(name, info.size, partial(bytes, stream.read()))
    if info.issym():
        return _Entry(name, 0, bytes, info.linkname.encode(errors="surrogateescape"))
    if info.islnk() and (target := earlier_entries.get(info.linkname.removeprefix("./"))):
        return replace(target, name=name)
    reason = (
        "a link to a file that is not in the archive" if info.islnk() else "not an ordinary file"
    )
    return _Entry(name, 0, partial(_raise_unreadable, reason))
