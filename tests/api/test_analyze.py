import numpy as np
import pytest

from tests.invented import make_keyword_clusters
from textnature.api.analysis_views import NEIGHBOR_COUNT
from textnature.api.analyze import analyze
from textnature.api.cluster import cluster
from textnature.api.nature import nature
from textnature.corpus.corpus import Corpus
from textnature.reporting.result import build_result


def make_corpus(cluster_size=8, word_count=60):
    texts, labels = make_keyword_clusters(
        cluster_size=cluster_size, draw_word_count=lambda rng: word_count
    )
    labels[0] = labels[-1]
    return Corpus.from_texts(texts, labels=labels)


@pytest.fixture(scope="module")
def analysis():
    return analyze(make_corpus(), seed=3, jobs=1)


def test_analyze_matches_nature_and_cluster(analysis):
    assert analysis.verdict == nature(make_corpus(), seed=3)
    assert analysis.clustering == cluster(make_corpus(), seed=3)


def test_neighbor_indices_match_smallest_distances(analysis):
    distances = analysis.views.distances.values
    neighbor_distances = np.take_along_axis(distances, analysis.views.neighbor_indices, axis=1)
    assert np.allclose(neighbor_distances, np.sort(distances)[:, 1 : 1 + NEIGHBOR_COUNT], atol=1e-5)


def test_mislabeled_document_is_reported(analysis):
    assert [(label_error.row, label_error.label) for label_error in analysis.suspects] == [(0, "0")]


def test_analyze_ignores_input_order_and_jobs(analysis):
    permutation = np.random.default_rng(0).permutation(len(analysis.corpus))
    permuted = analyze(make_corpus().take(permutation), seed=3, jobs=2)
    assert np.array_equal(permuted.views.points, analysis.views.points[permutation])
    assert np.array_equal(
        permutation[permuted.views.neighbor_indices], analysis.views.neighbor_indices[permutation]
    )
    assert permuted.views.tree.newick == analysis.views.tree.newick
    results = build_result(analysis), build_result(permuted)
    for key in ("corpus", "order_share", "clusters", "evidence", "suspects"):
        assert results[0][key] == results[1][key]


def test_large_corpus_has_map_and_no_tree():
    analysis = analyze(make_corpus(cluster_size=34, word_count=20))
    assert (analysis.views.tree, analysis.views.distances) == (None, None)
    map_distances = np.linalg.norm(analysis.views.points[:, None] - analysis.views.points, axis=2)
    cluster_labels = np.array(analysis.clustering.assignments)
    assert np.mean(cluster_labels[map_distances.argsort()[:, 1]] == cluster_labels) > 0.9


def test_shared_preamble_is_removed_unless_keep_shared_text():
    [preamble], _ = make_keyword_clusters(
        cluster_count=1, cluster_size=1, draw_word_count=lambda rng: 400, seed=9
    )
    bodies, _ = make_keyword_clusters(cluster_count=2, cluster_size=2)
    texts = [f"{preamble}\n{body}" for body in bodies]
    analysis = analyze(texts)
    assert [passage["documents"] for passage in build_result(analysis)["set_aside"]] == [4]
    assert analysis.clustering.assignments in ((1, 1, 2, 2), (2, 2, 1, 1))
    assert not any(
        preamble[:40] in document["excerpt"] for document in build_result(analysis)["documents"]
    )
    assert analysis.corpus.texts == analyze(texts, keep_shared_text=True).texts == tuple(texts)


def test_analyze_clusters_books_by_author(data):
    analysis = analyze(Corpus.read(data / "books"))
    assert len(analysis.clustering.groups) == 6
    assert analysis.clustering.agreement.ami == 1


@pytest.mark.xfail(strict=True, reason="Style joins Poe's poem and tale too weakly for the tree.")
def test_default_tree_of_books_has_zero_clustering_error(data):
    assert analyze(Corpus.read(data / "books")).views.tree.clustering_error == 0


def test_duplicate_representative_ignores_input_order():
    texts = make_keyword_clusters(cluster_size=5)[0] * 2
    corpus = Corpus.from_texts(texts, ids=[f"d{row}" for row in range(len(texts))])

    def get_clusters_and_neighbors(input_corpus):
        result = analyze(input_corpus)
        neighbor_ids = [
            [input_corpus.ids[row] for row in rows] for rows in result.views.neighbor_indices
        ]
        return result.clustering.groups, dict(zip(input_corpus.ids, neighbor_ids, strict=True))

    assert get_clusters_and_neighbors(
        corpus.take(reversed(range(len(corpus))))
    ) == get_clusters_and_neighbors(corpus)
