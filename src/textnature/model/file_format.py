"""The container of a model file: a zip archive of JSON and of NumPy arrays, with no pickle.

`model.json` has "format", "format_version", and under "model" the fields of nested dataclasses.
An array is the name of its .npy member. Renaming, removing or reinterpreting a field of a stored
dataclass takes a new version, and code that upgrades the earlier one.
"""

import io
import json
import zipfile
import zlib
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any, TypeAlias, TypeVar

import msgspec
import numpy as np

from textnature.exceptions import InputError

FORMAT = "textnature-model"
# Versions 2 and 3 add fields, whose defaults are the behavior of the versions before.
VERSION = 3
_METADATA_MEMBER = "model.json"
_FIRST_MEMBER = b"0.npy"
_ZIP_HEADER_BYTES = 30

T = TypeVar("T")
# Converts decoded JSON to an instance of a type.
Converter: TypeAlias = Callable[[Any, Any], Any]


def encode_archive(model: object) -> bytes:
    """The same model gives the same bytes."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:

        def write_array(array: Any) -> str:
            name = f"{len(archive.filelist)}.npy"
            with archive.open(zipfile.ZipInfo(name), "w", force_zip64=True) as member:
                np.save(member, array, allow_pickle=False)
            return name

        fields = msgspec.to_builtins(model, enc_hook=write_array)
        metadata = json.dumps({"format": FORMAT, "format_version": VERSION, "model": fields})
        archive.writestr(zipfile.ZipInfo(_METADATA_MEMBER), metadata)
    return buffer.getvalue()


def has_model_signature(path: Path) -> bool:
    """Whether `path` is a file that starts as a model does, whatever follows."""
    with suppress(OSError):
        if path.is_file():
            with path.open("rb") as file:
                start = file.read(_ZIP_HEADER_BYTES + len(_FIRST_MEMBER))
            return start.startswith(b"PK\x03\x04") and start.endswith(_FIRST_MEMBER)
    return False


def read_archive(path: Path, build_model: Callable[[Any, Converter], T]) -> T:
    """Call `build_model` with the stored fields, and a converter that loads their arrays."""
    is_model = has_model_signature(path)
    try:
        with path.open("rb") as file:
            archive = zipfile.ZipFile(file)
            # Members are stored, not compressed, so none can be larger than the file.
            if any(member.compress_type != zipfile.ZIP_STORED for member in archive.filelist):
                raise ValueError("a member is compressed")

            def read_array(_: type, name: str) -> Any:
                return np.load(io.BytesIO(archive.read(name)), allow_pickle=False)

            metadata = json.loads(archive.read(_METADATA_MEMBER))
            if not (is_model := metadata["format"] == FORMAT):
                raise ValueError("the format is another")
            if (version := metadata["format_version"]) <= VERSION:
                return build_model(
                    metadata["model"],
                    partial(msgspec.convert, str_keys=True, dec_hook=read_array),
                )
    except (FileNotFoundError, IsADirectoryError, PermissionError) as error:
        raise InputError(f"Cannot read {path} ({error.strerror}); name a model file.") from error
    except _DAMAGE_ERRORS as error:
        cause = "is a damaged model" if is_model else "is not a textnature model"
        raise InputError(f"{path} {cause}; fit the model again, or name another file.") from error
    raise InputError(
        f"{path} has model format version {version} and this textnature reads up to {VERSION}; "
        "upgrade textnature."
    )


_DAMAGE_ERRORS = (
    zipfile.BadZipFile,
    zlib.error,
    msgspec.MsgspecError,
    EOFError,
    LookupError,
    MemoryError,
    OSError,
    RuntimeError,
    TypeError,
    ValueError,
)
