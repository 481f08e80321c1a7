import subprocess
import sys
from collections import Counter

from textnature.datasets.demo import SUBPACKAGES, load_demo_corpus


def test_demo_corpus_has_prose_from_every_subpackage():
    corpus = load_demo_corpus()
    label_counts = Counter(corpus.labels)
    assert set(label_counts) == set(SUBPACKAGES)
    assert min(label_counts.values()) >= 20
    text = corpus.texts[corpus.ids.index("scipy.linalg.det")]
    assert "determinant" in text
    assert ">>>" not in text


def test_demo_corpus_does_not_import_the_libraries():
    script = (
        "import sys; from textnature.datasets.demo import load_demo_corpus; load_demo_corpus()\n"
        "sys.exit('sklearn' in sys.modules or 'scipy' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0
