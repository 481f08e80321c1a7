import json
import shutil
import zipfile
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.invented import make_keyword_clusters
from textnature import InputError, Model, assign, cluster
from textnature.cli.app import run
from textnature.model.file_format import VERSION, encode_archive

TEXTS, LABELS = make_keyword_clusters(cluster_size=6, draw_word_count=lambda rng: 40, weight=8)
KNOWN = [row for row in range(18) if row % 6]
NEW_TEXTS = TEXTS[::6]
SAMPLES = sorted(Path(__file__).parent.glob("version-*/*.textnature"))


@pytest.fixture
def output_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("docs").mkdir()
    for row in KNOWN:
        Path(f"docs/private{row}.txt").write_text(TEXTS[row])
    Path("new.jsonl").write_text("\n".join(json.dumps({"text": text}) for text in NEW_TEXTS))
    assert run(["cluster", "docs", "--clusters", "3", "-o", "out"]) == 0
    return tmp_path / "out"


def assign_new_texts(target, capsys):
    capsys.readouterr()
    assert run(["assign", "new.jsonl", "--to", str(target), "--json"]) == 0
    return json.loads(capsys.readouterr().out)["documents"]


@pytest.mark.parametrize("path", SAMPLES, ids=lambda path: f"{path.parent.name}/{path.stem}")
def test_sample_predicts_as_when_it_was_stored(path):
    expected = json.loads(path.with_name("expected.json").read_bytes())
    predictions = Model.load(path).attribute(expected["texts"]).predictions
    labels, margins = zip(*expected["predictions"][path.name], strict=True)
    assert tuple(prediction.nearest for prediction in predictions) == labels
    assert [prediction.margin for prediction in predictions] == pytest.approx(margins, abs=0.002)


def test_assign_needs_neither_the_corpus_nor_the_location(output_directory, capsys):
    expected = assign_new_texts(output_directory, capsys)
    assert {document["nearest_label"] for document in expected} == {"1", "2", "3"}
    shutil.rmtree("docs")
    shutil.move(output_directory, "moved")
    shutil.copy("moved/model.textnature", "renamed")
    for target in ("moved", "moved/clusters.csv", "moved/model.textnature", "renamed"):
        assert assign_new_texts(target, capsys) == expected


def test_edited_table_takes_precedence_over_the_model(output_directory, capsys):
    table = output_directory / "clusters.csv"
    table.write_bytes(table.read_bytes().replace(b".txt,3,", b".txt,7,"))
    assert {row["nearest_label"] for row in assign_new_texts("out", capsys)} == {"1", "2", "7"}


def test_model_holds_no_path_or_document(output_directory):
    content = (output_directory / "model.textnature").read_bytes()
    assert b"private" not in content and b"docs" not in content
    assert not [text for text in TEXTS if text[:30].encode() in content]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"format_version": VERSION + 1}, "upgrade textnature"),
        ({"format": "other"}, "not a textnature model"),
        ({"model": {"measure": "tfidf"}}, "damaged"),
    ],
)
def test_newer_foreign_or_incomplete_model_gets_one_sentence(
    output_directory, capsys, change, message
):
    with (
        zipfile.ZipFile(output_directory / "model.textnature") as source,
        zipfile.ZipFile("changed.textnature", "w") as target,
    ):
        for name in source.namelist():
            content = source.read(name)
            is_metadata = name == "model.json"
            target.writestr(
                name, json.dumps(json.loads(content) | change) if is_metadata else content
            )
    capsys.readouterr()
    assert run(["assign", "new.jsonl", "--to", "changed.textnature"]) == 2
    [line] = capsys.readouterr().err.splitlines()
    assert message in line


@pytest.fixture(scope="module")
def model():
    return cluster([TEXTS[row] for row in KNOWN], clusters=3).model


@given(st.floats(0, 0.999), st.booleans())
def test_damage_is_refused_or_harmless(tmp_path_factory, model, position, is_truncated):
    content = bytearray(encode_archive(model))
    offset = int(position * len(content))
    content[offset] ^= 0x55
    path = tmp_path_factory.getbasetemp() / "damaged.textnature"
    path.write_bytes(content[:offset] if is_truncated else content)
    try:
        loaded = Model.load(path)
    except InputError as error:
        assert "model" in str(error)
    else:
        assert loaded.attribute(NEW_TEXTS) == model.attribute(NEW_TEXTS)


def test_table_that_is_only_saved_again_keeps_the_model(output_directory, capsys):
    expected = assign_new_texts("out", capsys)
    table = output_directory / "clusters.csv"
    table.write_text(table.read_text("utf-8-sig"))
    assert assign_new_texts("out", capsys) == expected


def test_assign_refuses_a_path_for_known(output_directory):
    with pytest.raises(InputError, match=r"Model\.load"):
        assign(NEW_TEXTS, "out")


def test_model_past_the_window_predicts_its_own_long_texts():
    long_texts = [text * 100 for text in TEXTS[::3]]
    result = cluster(long_texts, measure="deflate", past_window=True)
    assert tuple(result.model.predict(long_texts)) == result.assignments
