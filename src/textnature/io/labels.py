"""Inferring labels from paths, and masking a label."""

from collections import Counter
from collections.abc import Sequence
from itertools import takewhile

from textnature.exceptions import InputError
from textnature.io.sources.maildir import map_to_mail_folders
from textnature.io.tables.cells import is_address, is_date_or_amount


def infer_path_labels(paths: Sequence[str], usable: Sequence[bool]) -> tuple[list[str | None], str]:
    """A label for each relative path, and their source. Only `usable` paths select the source."""
    split_paths = [path.split("/") for path in map_to_mail_folders(paths)]
    usable_paths = [parts for index, parts in enumerate(split_paths) if usable[index]]
    names_by_depth = zip(*(parts[:-1] for parts in usable_paths), strict=False)
    depth = len(list(takewhile(lambda names: len(set(names)) == 1, names_by_depth)))
    if any(len(parts) > depth + 1 for parts in usable_paths):
        labels = [parts[depth] if len(parts) > depth + 1 else None for parts in split_paths]
        return labels, "folder names"
    counts = Counter(_parse_prefix(parts[-1]) for parts in usable_paths)
    shared_prefix_count = sum(count for count in counts.values() if count > 1)
    if None in counts or len(counts) < 2 or shared_prefix_count <= len(usable_paths) / 2:
        return [None] * len(paths), "nowhere"
    return [_parse_prefix(parts[-1]) for parts in split_paths], "file-name prefixes"


def _parse_prefix(name: str) -> str | None:
    prefix, _, rest = name.partition("_")
    # Mail clients save the subject "RE: Refund" as "RE_ Refund".
    is_label = prefix and rest and not rest.startswith(" ")
    return prefix if is_label and not (is_address(prefix) or is_date_or_amount(prefix)) else None


def mask_label(name: str, labels: Sequence[str | None], unlabelled: str) -> tuple[str | None, ...]:
    """Replace the label `unlabelled` with None; match case-insensitively if no label equals it."""
    classes = sorted({label for label in labels if label is not None})
    if not classes:
        raise InputError(f'{name} has no labels; omit `unlabelled="{unlabelled}"`.')
    variants = {label for label in classes if label.casefold() == unlabelled.casefold()}
    if not variants:
        raise InputError(
            f"{name} has no label '{unlabelled}'; set `unlabelled` to one of "
            f"{', '.join(classes[:12])}{' and so on' if len(classes) > 12 else ''}."
        )
    masked_labels = {unlabelled} & variants or variants
    return tuple(None if label in masked_labels else label for label in labels)
