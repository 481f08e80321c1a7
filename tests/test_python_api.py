import subprocess
import sys

import pandas as pd
import polars as pl
import pytest
from scipy.cluster import hierarchy

import textnature
from tests.invented import make_keyword_clusters
from textnature.api.earlier_clusters import read_earlier_clusters
from textnature.cli.app import run

TEXTS, LABELS = make_keyword_clusters(cluster_size=6)


def get_partition(assignments):
    return {
        frozenset(row for row, row_label in enumerate(assignments) if row_label == label)
        for label in assignments
    }


@pytest.mark.parametrize("column", [list, pd.Series, pl.Series])
def test_cluster_accepts_series_and_returns_frames(column):
    result = textnature.cluster(column([None, *TEXTS]), clusters=3)
    for library in ("pandas", "polars"):
        frame = result.to_frame(library)
        assert list(frame["id"]) == [str(row + 1) for row in range(len(TEXTS))]
        assert get_partition(list(frame["cluster"])) == get_partition(LABELS)


def test_matrices_and_trees_convert_to_frame_and_linkage():
    matrix = textnature.distances(TEXTS, length_correction=True)
    pairs = matrix.to_frame().set_index(["id", "other"])
    assert pairs.loc[("2", "11"), "distance"] == matrix.values[2, 11]
    for linkage in (matrix.to_linkage(), textnature.quartet_tree(matrix).to_linkage()):
        assert hierarchy.is_valid_linkage(linkage)
        assert get_partition(hierarchy.fcluster(linkage, 3, "maxclust")) == get_partition(LABELS)


def test_analysis_renders_and_saves_without_console_output(tmp_path, capfd):
    analysis = textnature.analyze(TEXTS)
    report_path = textnature.write_analysis(analysis, tmp_path)
    assert capfd.readouterr() == ("", "")
    for html in (report_path.read_text(), analysis._repr_html_()):
        assert analysis.clustering.groups[0].name in html
    assert analysis.to_frame().shape[0] == len(TEXTS)


def test_saved_analysis_references_its_source_directory(tmp_path):
    for name, texts in (("earlier", TEXTS[::-1]), ("later", TEXTS)):
        (tmp_path / name).mkdir()
        for index, text in enumerate(texts):
            (tmp_path / name / f"{index:03}.txt").write_text(text)
    assert run(["cluster", str(tmp_path / "earlier"), "-o", str(tmp_path / "out")]) == 0
    corpus = textnature.Corpus.read(tmp_path / "later")
    textnature.write_analysis(textnature.analyze(corpus), tmp_path / "out")
    assert read_earlier_clusters(tmp_path / "out").corpus.texts == corpus.texts


def test_boilerplate_does_not_affect_clusters_or_verdict():
    preamble = " ".join(make_keyword_clusters(1, 1, lambda rng: 400, seed=9)[0])
    texts = [f"{preamble}\n\n{text}" if row % 2 else text for row, text in enumerate(TEXTS)]
    assert get_partition(textnature.cluster(texts).assignments) == get_partition(LABELS)
    assert textnature.nature(texts).order_share == textnature.nature(TEXTS).order_share
    assert textnature.nature(texts).set_aside[0].documents == len(TEXTS) // 2
    assert textnature.cluster(texts).confidences == textnature.cluster(TEXTS).confidences
    assert not textnature.cluster(texts, keep_shared_text=True).set_aside


@pytest.mark.parametrize("seed", [-1, 1.5, None])
def test_invalid_seed_error_names_parameter(seed):
    known = textnature.Corpus.from_texts(TEXTS, labels=LABELS)
    for function, *arguments in (
        (textnature.analyze, TEXTS),
        (textnature.cluster, TEXTS),
        (textnature.nature, TEXTS),
        (textnature.assign, TEXTS[:1], known),
        (textnature.quartet_tree, textnature.distances(TEXTS)),
    ):
        with pytest.raises(textnature.InputError, match="seed"):
            function(*arguments, seed=seed)


@pytest.mark.parametrize("algorithm", ["kmeans", "spectral", "affinity", "leiden"])
def test_seed_may_exceed_64_bits(algorithm):
    result = textnature.cluster(TEXTS, algorithm=algorithm, clusters=3, seed=2**70)
    assert get_partition(result.assignments) == get_partition(LABELS)


def test_import_does_not_load_numpy():
    script = "import sys, textnature; sys.exit('numpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0
