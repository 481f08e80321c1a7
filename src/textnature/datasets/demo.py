"""A corpus of real text that needs no download: docstrings of SciPy and scikit-learn."""

import ast
import re
from collections.abc import Iterator
from dataclasses import replace
from importlib.util import find_spec
from pathlib import Path

from textnature.corpus.corpus import Corpus
from textnature.exceptions import InputError

SUBPACKAGES = (
    "scipy.interpolate",
    "scipy.linalg",
    "scipy.optimize",
    "scipy.signal",
    "sklearn.datasets",
    "sklearn.metrics",
)
_MIN_WORDS = 60
# After the first of these headings, a docstring holds only citations and code.
_END_OF_PROSE = re.compile(r"^(References|Examples)\n-+$", re.MULTILINE)


def load_demo_corpus() -> Corpus:
    """The docstring of each public function and class in SUBPACKAGES, labelled by subpackage."""
    documents = {
        f"{subpackage}.{name}": (text, subpackage)
        for subpackage in SUBPACKAGES
        for name, text in _iter_docstrings(_find_package_directory(subpackage))
    }
    if not documents:
        raise InputError("SciPy and scikit-learn are installed without source; pass a corpus.")
    texts, labels = zip(*documents.values(), strict=True)
    corpus = Corpus.from_texts(texts, documents, labels)
    return replace(corpus, name="SciPy and scikit-learn docstrings", label_source="subpackages")


def _find_package_directory(subpackage: str) -> Path:
    # Looking up the dotted name would import the package.
    package, _, name = subpackage.partition(".")
    spec = find_spec(package)
    assert spec and spec.origin, "SciPy and scikit-learn are dependencies"
    return Path(spec.origin).with_name(name)


def _iter_docstrings(directory: Path) -> Iterator[tuple[str, str]]:
    for path in sorted(directory.glob("*.py")):
        for node in ast.parse(path.read_bytes()).body:
            if isinstance(node, ast.FunctionDef | ast.ClassDef) and not node.name.startswith("_"):
                prose = _END_OF_PROSE.split(ast.get_docstring(node) or "")[0].strip()
                if len(prose.split()) >= _MIN_WORDS:
                    yield node.name, prose
