import numpy as np
import pytest

from textnature import InputError
from textnature.revision.hierarchy import Hierarchy, Level
from textnature.revision.table_edits import EditedRow, interpret_edits, restore_name

OLD = Level(np.array([1, 1, 2, 2, 0]), {1: "a", 2: "b"})


def interpret(cells):
    rows = {
        index: EditedRow(str(index), *cell.split(":"))
        for index, cell in enumerate(cells.split())
        if cell != "-"
    }
    level = interpret_edits(OLD, rows, next_number=4)
    return level.numbers.tolist(), level.names


@pytest.mark.parametrize(
    ("cells", "numbers", "names"),
    [
        ("1:a 1.0:a 2:b 2: :", [1, 1, 2, 2, 0], {1: "a", 2: "b"}),
        ("1:a 2:a 2:b 2:b 1:", [1, 2, 2, 2, 1], {1: "a", 2: "b"}),
        ("1:a 1:B 2:b :b :a", [1, 2, 2, 0, 1], {1: "a", 2: "b"}),
        ("1:A 1:A 2:b 2:b :", [1, 1, 2, 2, 0], {1: "A", 2: "b"}),
        ("1:x - - - -", [4, 1, 2, 2, 0], {1: "a", 2: "b", 4: "x"}),
        ("1:x 1:a 2:x 2:b :", [4, 1, 4, 2, 0], {1: "a", 2: "b", 4: "x"}),
        ("1:x 1:x 2:x 2:x :", [1, 1, 1, 1, 0], {1: "x"}),
        ("1:b 1:b 2:b 2:b :", [2, 2, 2, 2, 0], {2: "b"}),
        ("1:b 1:b 2:a 2:a :", [1, 1, 2, 2, 0], {1: "b", 2: "a"}),
        ("1:x 1:x 1:x 2:b :", [1, 1, 1, 2, 0], {1: "x", 2: "b"}),
        ("1:y 1:a 7:y 8:b :", [7, 1, 7, 8, 0], {1: "a", 7: "y", 8: ""}),
        ("z:a 1:a b:b 2:b :", [4, 1, 2, 2, 0], {1: "a", 2: "b", 4: "z"}),
    ],
)
def test_cells_are_interpreted(cells, numbers, names):
    assert interpret(cells) == (numbers, names)


def test_contradictory_number_and_name_are_refused():
    with pytest.raises(InputError, match="'1' was moved to cluster 2 but named 'x'"):
        interpret("1:a 2:x 2:b 2:b :")


def test_name_damaged_by_a_legacy_encoding_is_restored():
    known_names = ["café, 😀", "why"]
    assert [restore_name(name, known_names) for name in ("café, ??", "why?")] == [
        "café, 😀",
        "why?",
    ]


def test_levels_stay_nested():
    def make_level(numbers):
        return Level.from_numbers(np.array(numbers), {n: str(n) for n in numbers})

    levels = {"coarser": make_level([1, 1, 1, 2, 2, 2]), "finer": make_level([1, 2, 3, 4, 4, 5])}
    old = Hierarchy(make_level([1, 1, 2, 3, 3, 3]), levels)
    main = make_level([1, 3, 0, 3, 4, 3])
    new = old.replace_main(main, main.numbers != old.main.numbers)
    assert new.levels["coarser"].numbers.tolist() == [1, 2, 0, 2, 2, 2]
    assert new.levels["finer"].numbers.tolist() == [1, 6, 0, 4, 7, 5]
