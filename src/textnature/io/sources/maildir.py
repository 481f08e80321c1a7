"""The Maildir layout: messages in `cur`, `new` and `tmp`, and Maildir++ folders such as `.Sent`."""

import re
from collections.abc import Callable, Sequence

_STATE_DIRECTORIES = ("cur", "new", "tmp")
_INDEX_NAME = re.compile(
    r"dovecot[-.].*|courier(imap|pop3).*|maildir(folder|size)|subscriptions", re.DOTALL
)
_DOCUMENT_SUFFIX = r"\.(txt|md|x?html?|xml|tei|pdf|docx|rtf|csv|tsv|jsonl?)(\.gz|\.xz|\.bz2)?$"
# TIME.UNIQUE.HOST, or any name with the flags `:2,S`; Windows has `;` or `!` for the colon.
_MESSAGE_PATH = re.compile(
    rf"(^|/)(cur|new|tmp)/(?![^/]*{_DOCUMENT_SUFFIX})"
    r"(\d{6,}(_\d+)?\.[^./]+\.[^/]+|[^/]+[:;!]2,[A-Za-z]*)$",
    re.IGNORECASE,
)
_CUR_PATH = re.compile(rf"(^|/)cur/(?![^/]*{_DOCUMENT_SUFFIX})[^/]+$", re.IGNORECASE)


def is_message_path(path: str) -> bool:
    return _MESSAGE_PATH.search(path) is not None


def is_subfolder(name: str, is_directory: Callable[[str], bool]) -> bool:
    """Whether the dot-prefixed `name` is a Maildir++ folder."""
    return is_directory(f"{name}/cur") or is_directory(f"{name}/new")


def is_index(name: str, is_directory: Callable[[str], bool]) -> bool:
    """Whether `name` is a mail server's metadata, beside `cur` or `new`."""
    if not _INDEX_NAME.fullmatch(name):
        return False
    if name == "subscriptions" and is_directory(name):
        return False
    return is_directory("cur") or is_directory("new")


def map_to_mail_folders(paths: Sequence[str]) -> list[str]:
    """Replace each message's path by that of its mail folder, with a trailing slash.

    Paths are unchanged unless some are from a Maildir, since `new` is also an ordinary label.
    """
    if not any(is_message_path(path) or _CUR_PATH.search(path) for path in paths):
        return list(paths)
    split_paths = [path.split("/") for path in paths]
    folders = {
        index: parts[:-2]
        for index, parts in enumerate(split_paths)
        if len(parts) > 1 and parts[-2] in _STATE_DIRECTORIES
    }
    roots = {tuple(parts[:-1]) for parts in folders.values() if parts and parts[-1][:1] == "."}
    mapped_paths = list(paths)
    for index, parts in folders.items():
        # The root of a Maildir++ tree is itself a folder, which IMAP calls INBOX.
        names = [*parts, "INBOX"] if tuple(parts) in roots else parts
        mapped_paths[index] = "".join(f"{name.removeprefix('.')}/" for name in names)
    return mapped_paths
