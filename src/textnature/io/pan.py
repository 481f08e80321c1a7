"""The layouts of PAN's author-clustering and author-verification tasks.

A clustering collection has `problemNNN/` directories of documents and, if the answers are known,
`truth/problemNNN/clustering.json` and `ranking.json`. Answers have the layout of `truth`.

A verification collection has a directory for each problem, with `unknown.txt` and `knownNN.txt`,
and may have `truth.txt`. That file and `answers.txt` have a line for each problem: its name, then
Y or N, or a probability.
"""

import json
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from textnature.exceptions import InputError

CLUSTERING_FILE_NAME = "clustering.json"
RANKING_FILE_NAME = "ranking.json"
TRUTH_FILE_NAME = "truth.txt"
ANSWERS_FILE_NAME = "answers.txt"
QUESTIONED_FILE_NAME = "unknown.txt"
_KNOWN_FILE_PATTERN = "known*.txt"


def list_problems(directory: Path) -> list[Path]:
    """The sorted problem directories of a collection, of its `truth`, or of a set of answers."""
    return sorted(
        path
        for path in directory.glob("problem*")
        if re.fullmatch(r"problem\d+", path.name) and path.is_dir()
    )


def is_collection(directory: Path) -> bool:
    """Whether `directory` contains problems, with PAN's index file or PAN's document names."""
    problem_directories = list_problems(directory)
    return bool(problem_directories) and (
        (directory / "info.json").is_file()
        or (directory / "truth").is_dir()
        or all(any(problem.glob("document*.txt")) for problem in problem_directories)
    )


def find_truth_directory(problem: Path) -> Path | None:
    """The directory with a problem's true clustering, if its collection has one."""
    problem = problem.resolve()
    directory = problem.parent / "truth" / problem.name
    return directory if (directory / CLUSTERING_FILE_NAME).is_file() else None


def read_clustering(directory: Path) -> dict[str, str]:
    """Each document's cluster, from `clustering.json`; clusters are numbered from 1."""
    path = directory / CLUSTERING_FILE_NAME
    with _convert_read_errors(path, 'a list of lists of {"document": NAME}'):
        members = [
            (str(member["document"]), str(number))
            for number, cluster in enumerate(json.loads(path.read_bytes()), 1)
            for member in cluster
        ]
    cluster_by_document = dict(members)
    for document, cluster in members:
        if cluster_by_document[document] != cluster:
            raise InputError(f"{path} assigns {document} to two clusters; remove one.")
    return cluster_by_document


def read_ranking(directory: Path) -> list[tuple[str, str, float]]:
    """(document, document, score) for each link in `ranking.json`, in file order."""
    path = directory / RANKING_FILE_NAME
    with _convert_read_errors(
        path, 'a list of {"document1": NAME, "document2": NAME, "score": NUMBER}'
    ):
        return [
            (str(link["document1"]), str(link["document2"]), float(link["score"]))
            for link in json.loads(path.read_bytes())
        ]


def list_verification_problems(directory: Path) -> dict[str, list[Path]]:
    """The files of each problem by its name, sorted: the questioned text, then the known texts."""
    problems = {}
    for problem in sorted(path.parent for path in directory.glob(f"*/{QUESTIONED_FILE_NAME}")):
        problems[problem.name] = [problem / QUESTIONED_FILE_NAME]
        problems[problem.name] += sorted(problem.glob(_KNOWN_FILE_PATTERN))
    for path in directory.glob(f"*/{_KNOWN_FILE_PATTERN}") if problems else ():
        if path.parent.name not in problems:
            raise InputError(f"{path.parent} has no {QUESTIONED_FILE_NAME}; add it.")
    return problems


def read_problem_text(path: Path) -> str:
    from textnature.io.sources.decoding import decode_bytes, normalize_text, require_readable

    with _convert_read_errors(path, "text"), require_readable(str(path)):
        return normalize_text(decode_bytes(path.read_bytes())[0])


def is_verification_truth(path: Path) -> bool:
    """Whether `path` is a file whose first line is a problem's name and Y or N."""
    if path.suffix.lower() != ".txt" or not path.is_file():
        return False
    with _convert_read_errors(path, "text"), path.open("rb") as file:
        return re.fullmatch(rb"[^,;\t]+ [YN]\s*", file.readline()) is not None


def read_verification_truth(path: Path) -> dict[str, bool]:
    """Whether each problem has one author."""
    with _convert_read_errors(path, "one line for each problem, with its name and Y or N"):
        return {name: {"Y": True, "N": False}[value] for name, value in _read_values(path).items()}


def read_verification_answers(path: Path) -> dict[str, float]:
    """The probability that each problem has one author."""
    with _convert_read_errors(path, "one line for each problem, with its name and a probability"):
        answers = {name: float(value) for name, value in _read_values(path).items()}
        if not all(0 <= probability <= 1 for probability in answers.values()):
            raise ValueError
        return answers


def _read_values(path: Path) -> dict[str, str]:
    lines = [line.strip() for line in path.read_text("utf-8-sig").splitlines() if line.strip()]
    values = dict(line.rsplit(maxsplit=1) for line in lines)
    if len(values) < len(lines):
        raise ValueError
    return values


@contextmanager
def _convert_read_errors(path: Path, schema: str) -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except OSError as error:
        raise InputError(f"Cannot read {path} ({error.strerror}); check the path.") from error
    except (ValueError, TypeError, KeyError, RecursionError) as error:
        raise InputError(f"{path} is not in PAN's format; it must be {schema}.") from error
