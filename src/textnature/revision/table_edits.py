"""What the user meant by the cells that they changed in the columns of numbers and names."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from textnature.exceptions import InputError
from textnature.model.baseline import UNASSIGNED
from textnature.revision.cluster_table import parse_number
from textnature.revision.hierarchy import Level


@dataclass(frozen=True)
class EditedRow:
    """The cells of `cluster` and `cluster_name`, and the id by which errors name the row."""

    id: str
    number: str
    name: str


def interpret_edits(old: Level, rows: Mapping[int, EditedRow], next_number: int) -> Level:
    """`rows` is by document index. Other documents keep their cluster.

    Another number moves a row, and an empty one unassigns it. Another cluster's name moves it too.
    A new name renames a cluster if all its rows have it; otherwise its rows form a new one.
    A new cluster with no typed name gets the name "".
    """
    numbers = old.numbers.copy()
    typed_names: dict[int, str] = {}
    for index, row in rows.items():
        old_name = old.names.get(int(old.numbers[index]), "")
        number = parse_number(row.number)
        if number is None:  # A name in the column of numbers.
            typed_names[index] = row.number
            continue
        numbers[index] = number
        if row.name.split() not in ([], old_name.split()):
            typed_names[index] = row.name
    is_moved = numbers != old.numbers
    staying_rows = np.flatnonzero(~is_moved).tolist()
    names = dict(old.names) | _find_renames(old, staying_rows, typed_names)
    for number in np.unique(numbers[numbers != UNASSIGNED]).tolist():
        names.setdefault(number, "")
    next_number = max(next_number, max(names) + 1)
    number_by_name = {fold_cluster_name(name): number for number, name in reversed(names.items())}
    # A name beside a new number comes first, since other rows may refer to it.
    for index in sorted(typed_names, key=lambda index: names.get(int(numbers[index])) != ""):
        name = typed_names[index]
        number = int(numbers[index])
        named_number = number_by_name.get(fold_cluster_name(name))
        if is_moved[index] and number != UNASSIGNED:
            if not names[number] and named_number is None:
                names[number] = name
                number_by_name[fold_cluster_name(name)] = number
            elif fold_cluster_name(name) not in map(
                fold_cluster_name, (names[number], old.names.get(number, ""))
            ):
                raise InputError(
                    f"The row '{rows[index].id}' was moved to cluster {number} but named "
                    f"'{name}', which is not that cluster's name; change only one of the two."
                )
            continue
        if named_number is None:
            named_number = number_by_name[fold_cluster_name(name)] = next_number
            names[next_number] = name
            next_number += 1
        numbers[index] = named_number
    return Level.from_numbers(numbers, names)


def _find_renames(
    old: Level, staying_rows: Sequence[int], typed_names: Mapping[int, str]
) -> dict[int, str]:
    """A name that another cluster keeps, or took first, is a merge and no rename."""
    names_by_number = defaultdict(list)
    for index in staying_rows:
        names_by_number[int(old.numbers[index])].append(typed_names.get(index, ""))
    candidates = {
        number: names[0]
        for number, names in sorted(names_by_number.items())
        if number != UNASSIGNED and names[0] and len(set(map(fold_cluster_name, names))) == 1
    }
    used_names = {fold_cluster_name(name) for n, name in old.names.items() if n not in candidates}
    renames = {}
    for number, name in candidates.items():
        if fold_cluster_name(name) not in used_names:
            used_names.add(fold_cluster_name(name))
            renames[number] = name
    return renames


def restore_name(name: str, known_names: Iterable[str]) -> str:
    """Undo a save in a legacy encoding, which turns the characters that it lacks into "?"."""
    if "?" not in name or name in (known_names := sorted(known_names)):
        return name
    pattern = re.compile("[^\x00-\x7f]+".join(map(re.escape, re.split(r"\?+", name))))
    return next(filter(pattern.fullmatch, known_names), name)


def fold_cluster_name(name: str) -> str:
    return " ".join(name.split()).casefold()
