"""The main clusters of a run with their coarser and finer levels, which stay nested."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from textnature.exceptions import InputError
from textnature.model.baseline import UNASSIGNED
from textnature.utils.arrays import BoolArray, Ints

LEVEL_NAMES = ("coarser", "finer")


@dataclass(frozen=True, eq=False)
class Level:
    # (documents,): a key of `names`, or UNASSIGNED.
    numbers: Ints
    names: dict[int, str]

    @classmethod
    def from_numbers(cls, numbers: Ints, names: Mapping[int, str]) -> "Level":
        """Keep the names of the clusters that have a member."""
        used = np.unique(numbers[numbers != UNASSIGNED]).tolist()
        return cls(numbers, {number: names[number] for number in used})


@dataclass(frozen=True, eq=False)
class Hierarchy:
    main: Level
    # By an element of LEVEL_NAMES.
    levels: dict[str, Level]

    def replace_main(self, main: Level, is_regrouped: BoolArray) -> "Hierarchy":
        """Nest the levels with `main`. The `is_regrouped` documents leave their finer clusters."""
        levels = {}
        if coarser := self.levels.get("coarser"):
            levels["coarser"] = _nest_coarser(coarser, self.main, main)
        if finer := self.levels.get("finer"):
            levels["finer"] = _nest_finer(finer, main, is_regrouped)
        return Hierarchy(main, levels)

    def change_level(self, level_name: str) -> "Hierarchy":
        """Make a level the main one, with its own numbers. The opposite change undoes that."""
        if level_name not in LEVEL_NAMES:
            raise InputError(f"`level` must be coarser or finer, got {level_name!r}.")
        opposite, edit = ("finer", "merge") if level_name == "coarser" else ("coarser", "split")
        if level_name not in self.levels:
            raise InputError(f"These clusters have no {level_name} level; use `{edit}` instead.")
        return Hierarchy(self.levels[level_name], {opposite: self.main})


def _nest_coarser(coarser: Level, old_main: Level, main: Level) -> Level:
    """A cluster keeps its parent. A new one gets that of most of its members, or its own."""
    numbers = np.full_like(main.numbers, UNASSIGNED)
    names = dict(coarser.names)
    for number, name in main.names.items():
        reference = old_main if number in old_main.names else main
        votes = coarser.numbers[(reference.numbers == number) & (coarser.numbers != UNASSIGNED)]
        parent = int(np.bincount(votes).argmax()) if len(votes) else max(names) + 1
        names.setdefault(parent, name)
        numbers[main.numbers == number] = parent
    return Level.from_numbers(numbers, names)


def _nest_finer(finer: Level, main: Level, is_regrouped: BoolArray) -> Level:
    """The regrouped members of each main cluster form one new child."""
    numbers = np.where(main.numbers == UNASSIGNED, UNASSIGNED, finer.numbers)
    names = dict(finer.names)
    for number, name in main.names.items():
        rows = np.flatnonzero(is_regrouped & (main.numbers == number))
        if len(rows):
            child = max(names) + 1
            names[child] = name
            numbers[rows] = child
    return Level.from_numbers(numbers, names)
