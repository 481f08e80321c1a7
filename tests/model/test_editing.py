import pytest

from tests.tickets import make_tickets
from textnature import InputError, Model, assign, cluster

COUNTS = {"billing": 60, "login": 50, "delivery": 40, "printer": 30}
TOPICS, TEXTS = zip(*make_tickets(COUNTS), strict=True)
NEW_TOPICS, NEW_TEXTS = zip(*make_tickets(COUNTS, seed=1), strict=True)
NUMBER_BY_TOPIC = {topic: number for number, topic in enumerate(COUNTS, 1)}


@pytest.fixture(scope="module")
def model():
    model = cluster(TEXTS, clusters=4).model
    assert model.predict(NEW_TEXTS) == [NUMBER_BY_TOPIC[topic] for topic in NEW_TOPICS]
    return model


def test_rename_changes_one_name_of_a_new_model(model):
    renamed = model.rename_cluster(2, " Login ")
    assert renamed.name_by_number == model.name_by_number | {2: "Login"} != model.name_by_number


@pytest.mark.parametrize("texts", [TEXTS, NEW_TEXTS])
def test_merge_and_drop_change_only_their_own_predictions(model, texts):
    edited = model.merge_clusters(3, 1).drop_cluster(2)
    assert edited.labels == (3, 4)
    expected = [{1: 3, 2: None}.get(number, number) for number in model.predict(texts)]
    assert edited.predict(texts) == expected
    assert edited.baseline.size == model.baseline.size


def test_split_recovers_merged_topics_under_a_new_number(model, tmp_path):
    merged = model.merge_clusters([1, 4]).rename_cluster(1, "Office")
    merged.split_cluster(1, TEXTS).save(tmp_path / "model.textnature")
    split = Model.load(tmp_path)
    assert split.labels == (1, 2, 3, 5)
    assert all(split.name_by_number[number].startswith("Office: ") for number in (1, 5))
    for texts in (TEXTS, NEW_TEXTS):
        assert split.predict(texts) == [{4: 5}.get(n, n) for n in model.predict(texts)]


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        (lambda model: model.rename_cluster(9, "a"), "no cluster 9"),
        (lambda model: model.rename_cluster(1, " "), "give some text"),
        (lambda model: model.merge_clusters(1, 1), "two or more"),
        (lambda model: model.merge_clusters(1, 2, 3, 4).drop_cluster(1), "last one"),
        (lambda model: model.split_cluster(1, TEXTS[:1]), "cannot be split"),
    ],
)
def test_invalid_edit_is_refused(model, edit, message):
    with pytest.raises(InputError, match=message):
        edit(model)


def test_same_distribution_has_no_trend_and_no_new_cluster(model):
    result = assign(NEW_TEXTS, model)
    assert (result.trends, result.new_clusters) == ((), ())
    assert result.assignments.count(None) < 0.1 * len(NEW_TEXTS)


def test_grown_cluster_is_a_trend_and_not_a_new_cluster(model):
    texts = [text for _, text in make_tickets(COUNTS | {"printer": 150}, seed=2)]
    result = assign(texts, model)
    assert [entry.number for entry in result.trends if entry.direction == "rising"] == [4]
    assert result.new_clusters == ()


def test_new_topic_is_unassigned_and_proposed(model):
    topics, texts = zip(
        *make_tickets({t: 3 * n for t, n in COUNTS.items()} | {"network": 90}, 3), strict=True
    )
    result = assign(texts, model)
    rows = [row for row, topic in enumerate(topics) if topic == "network"]
    [proposed] = result.new_clusters
    assert proposed.ids == tuple(map(str, rows))
    assert {result.assignments[row] for row in rows} == {None}


def test_one_known_word_among_unknown_ones_is_unassigned(model):
    text = "the invoice of my zebra and giraffe safari with our elephant today"
    assert assign([text], model).assignments == (None,)
