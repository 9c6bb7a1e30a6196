import numpy as np
import pytest
from matplotlib.figure import Figure
from scipy.cluster import hierarchy
from scipy.spatial.distance import cdist

from symcore.grouping.linkage import cut, linkage
from symcore.grouping.scores import corrected_rand
from symcore.report import dendrogram

TRIANGLE = np.array([[0, 0], [2, 0], [1, 1.8]])


def test_centroid_heights_fall_and_the_cut_follows_the_merges():
    distances = cdist(TRIANGLE, TRIANGLE)
    tree = linkage(distances, "centroid")
    assert tree[:, 2] == pytest.approx([2, 1.8])
    assert linkage(distances, "average")[:, 2] == pytest.approx([2, 2.059126], abs=1e-6)
    assert [cut(tree, clusters).tolist() for clusters in (1, 2, 3)] == [[0, 0, 0], [0, 0, 1], [0, 1, 2]]


@pytest.mark.parametrize("method", ["single", "complete", "average", "weighted", "ward"])
def test_where_heights_rise_the_cut_is_the_cut_by_height(method):
    points = np.random.default_rng(0).normal(size=(40, 3))
    tree = linkage(cdist(points, points), method)
    for clusters in (2, 7, 39):
        assert corrected_rand(cut(tree, clusters), hierarchy.fcluster(tree, clusters, "maxclust")) == 1


def test_tied_heights_still_give_the_clusters_asked_for():
    assert len(set(cut(linkage(1 - np.eye(6)), 4))) == 4


def test_the_drawing_lists_the_leaves_as_scipy_does():
    points = np.random.default_rng(1).normal(size=(6, 2))
    tree, names = linkage(cdist(points, points)), list("abcdef")
    axes = Figure().subplots()
    places = dendrogram.draw(axes, tree, names)
    drawn = [text.get_text() for text in axes.get_yticklabels()]
    assert drawn == hierarchy.dendrogram(tree, labels=names, no_plot=True)["ivl"]
    assert places[6:, 0].tolist() == tree[:, 2].tolist()


def test_a_long_chain_can_be_drawn():
    points = np.arange(1500.0)[:, None] ** 2
    places = dendrogram.draw(Figure().subplots(), linkage(cdist(points, points), "single"), None)
    assert sorted(places[:1500, 1]) == list(range(1500))
