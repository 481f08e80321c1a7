"""Encoders' files, which are downloaded once into Hugging Face's cache."""

import errno
import hashlib
import os
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from textnature.exceptions import InputError

MODEL = "Xenova/all-MiniLM-L6-v2"
_REVISION = "751bff37182d3f1213fa05d7196b954e230abad9"
# Damaged weights usually still load, and give wrong vectors.
_SHA256 = {
    "tokenizer.json": "da0e79933b9ed51798a3ae27893d3c5fa4a201126cef75586296df9b4d2c62a0",
    "onnx/model.onnx": "759c3cd2b7fe7e93933ad23c4c9181b7396442a2ed746ec7c1d46192c469c46e",
}
# No code and no pickles, nor the same weights in other formats.
_SNAPSHOT_PATTERNS = ["*.json", "*.txt", "*.model", "*.jinja", "*.safetensors", "README.md"]
_WRITE_ERRNOS = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG, errno.EROFS, errno.EACCES, errno.ENOTDIR)


def fetch_model_file(name: str) -> str:
    """The verified path of the default model's file `name`. A cached file needs no network."""
    from huggingface_hub import try_to_load_from_cache

    try:
        cached_path = try_to_load_from_cache(MODEL, name, revision=_REVISION)
        path = Path(cached_path if isinstance(cached_path, str) else _download_file(name))
        with path.open("rb") as stream:
            digest = hashlib.file_digest(stream, "sha256").hexdigest()
    except OSError as error:
        raise InputError(
            f"Cannot read {error.filename or name} ({error.strerror}); "
            "check its permissions, or set HF_HUB_CACHE to another directory."
        ) from error
    if digest != _SHA256[name]:
        # The resolved path, since Hugging Face would only link to the same damaged blob again.
        raise InputError(
            f"The embedding model's {name} is truncated or damaged; "
            f"delete {path.resolve()} and run again to download it."
        )
    return str(path)


def find_cached_snapshot(model: str) -> Path | None:
    """The directory of the hub model `model`, if it is cached. It uses no network."""
    from huggingface_hub import snapshot_download

    try:
        return Path(
            snapshot_download(model, allow_patterns=_SNAPSHOT_PATTERNS, local_files_only=True)
        )
    except (OSError, ValueError):
        return None


def download_snapshot(model: str) -> Path:
    """Download the hub model `model`, and return its directory."""
    from huggingface_hub import snapshot_download

    with _convert_download_errors(model, "check the name and the connection, or name a directory"):
        return Path(snapshot_download(model, allow_patterns=_SNAPSHOT_PATTERNS))


def _download_file(name: str) -> str:
    from huggingface_hub import hf_hub_download

    with _convert_download_errors(MODEL, 'check the connection, or use `measure="tfidf"`'):
        return hf_hub_download(MODEL, name, revision=_REVISION)


@contextmanager
def _convert_download_errors(model: str, remedy: str) -> Iterator[None]:
    from huggingface_hub import constants

    # The environment variable has no effect if the caller imported the library first.
    constants.HF_HUB_DISABLE_TELEMETRY = True
    try:
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Not enough free disk space")
            yield
    except Exception as error:  # Each of its transports has errors of its own.
        # By message, because the Xet transport's errors have no `errno`.
        for cause in map(os.strerror, _WRITE_ERRNOS):
            if cause in str(error):
                raise InputError(
                    f"Cannot save {model} in {constants.HF_HUB_CACHE} ({cause}); "
                    "set HF_HUB_CACHE to a writable directory with room for the model."
                ) from error
        raise InputError(
            f"Cannot download {model} from Hugging Face ({type(error).__name__}); {remedy}."
        ) from error
