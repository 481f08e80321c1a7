"""Write docs/replication.md. Each of SECTIONS is a module with a `render_section` function."""

import argparse
from pathlib import Path

from benchmarks.replication import first_paper, second_paper
from benchmarks.replication.markdown import join_blocks, wrap_paragraph
from textnature.utils.parallel import limit_threads

SECTIONS = [first_paper, second_paper]
PAGE_PATH = Path(__file__).parents[2] / "docs" / "replication.md"
INTRODUCTION = """
    `python -m benchmarks.replication DATA` writes this page, where `DATA` is the folder of corpora.
    Every figure of ours, and every yes or no, is computed by that command. It keeps finished
    experiments in `build/replication`; delete that folder after changing the code.
"""


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.replication")
    parser.add_argument("data", type=Path, help="the directory of corpora")
    parser.add_argument("--jobs", type=int, help="cores to use; all by default")
    arguments = parser.parse_args()
    with limit_threads(arguments.jobs):
        sections = [module.render_section(arguments.data) for module in SECTIONS]
    PAGE_PATH.write_bytes(
        (join_blocks("# Replication", wrap_paragraph(INTRODUCTION), *sections) + "\n").encode()
    )


if __name__ == "__main__":
    main()
