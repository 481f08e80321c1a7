import json
from functools import reduce
from operator import getitem
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from textnature.exceptions import InputError
from textnature.reporting.excerpts import make_excerpt, make_excerpts
from textnature.reporting.page.rendering import render_report
from textnature.reporting.redaction import redact_result
from textnature.reporting.result_file import encode_result, read_result

# Written by version 0.1. Never edit or regenerate it: users have files like it.
VERSION_1 = Path(__file__).with_name("result-version-1.json")


def test_version_1_round_trips_and_renders():
    result = read_result(VERSION_1)
    assert json.loads(encode_result(result)) == json.loads(VERSION_1.read_bytes())
    page = render_report(result).decode()
    assert "18 documents" in page
    assert result["evidence"]["example"]["shuffled"] in page
    assert all(cluster["name"] in page for cluster in result["clusters"])


def test_keys_added_later_are_ignored(tmp_path):
    stored = json.loads(VERSION_1.read_bytes())
    stored["novelty"] = stored["documents"][0]["novelty"] = [1]
    (tmp_path / "r.json").write_text(json.dumps(stored))
    assert read_result(tmp_path / "r.json") == read_result(VERSION_1)


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda text: text[:500], "damaged"),
        (lambda text: b"\xff" + text, "damaged"),
        (lambda text: b"[" * 100_000, "damaged"),
        (lambda text: b"[1, 2]", "not a result"),
        (lambda text: text.replace(b'"format_version":1', b'"format_version":3'), "upgrade"),
        (lambda text: text.replace(b'"joins":[[', b'"joins":[[0,1],['), "tree is broken"),
        (lambda text: text.replace(b'"neighbours":[', b'"neighbours":[99,'), "missing"),
        (lambda text: text.replace(b'"size":', b'"size":1'), "do not match"),
    ],
)
def test_invalid_file_raises_input_error(tmp_path, damage, cause):
    (tmp_path / "r.json").write_bytes(damage(VERSION_1.read_bytes()))
    with pytest.raises(InputError, match=f"r.json .*{cause}"):
        read_result(tmp_path / "r.json")


def iter_key_paths(value, path=()):
    """Yield the key path of every value, visiting only the first element of each list."""
    children = (
        value if isinstance(value, dict) else [0] if isinstance(value, list) and value else []
    )
    for key in children:
        yield (*path, key)
        yield from iter_key_paths(value[key], (*path, key))


@settings(max_examples=100)
@given(
    st.sampled_from(list(iter_key_paths(json.loads(VERSION_1.read_bytes())))),
    st.sampled_from([..., None, 0, -1, 1e14, 10**30, "", "x", [], {}]),
)
def test_mutated_result_is_rejected_or_rendered(tmp_path_factory, key_path, value):
    stored = json.loads(VERSION_1.read_bytes())
    parent = reduce(getitem, key_path[:-1], stored)
    parent[key_path[-1]] = value
    if value is ...:
        del parent[key_path[-1]]
    path = tmp_path_factory.getbasetemp() / "edited.json"
    path.write_text(json.dumps(stored))
    try:
        result = read_result(path)
    except InputError as error:
        assert "\n" not in str(error)
    else:
        assert render_report(result).rstrip().endswith(b"</html>")


def test_redaction_removes_all_excerpts():
    result = read_result(VERSION_1)
    quoted = [entry["excerpt"] for entry in (*result["documents"], *result["set_aside"])]
    quoted.append(result["evidence"]["example"]["original"])
    redacted = redact_result(result)
    full_bytes, redacted_bytes = (
        encode_result(entry) + render_report(entry) for entry in (result, redacted)
    )
    assert all(
        text[:30].encode() in full_bytes and text[:30].encode() not in redacted_bytes
        for text in quoted
    )


def test_excerpt_marks_truncation_with_ellipses():
    assert make_excerpt("One two\n\n three", 50) == "One two three"
    assert make_excerpt("One two three four", 12) == "One two …"
    assert make_excerpt("One two three four", 50, start=5) == "… three four"
    assert make_excerpt("日本語の文章", 10) == "日本語 …"


def test_page_of_20000_long_documents_stays_under_10_mb():
    result = read_result(VERSION_1)
    document_count = 20_000
    first = result["documents"][0]
    cluster = result["clusters"][0]
    result["documents"] += [
        first
        | {"id": f"tickets/2024/{row}.txt", "excerpt": text, "neighbours": [document_count - 1] * 6}
        for row, text in enumerate(
            make_excerpts(['Ελληνικά "words" <b>it\'s</b> ' * 50] * document_count)
        )
    ]
    cluster["size"] += document_count
    del result["tree"], result["distances"]
    assert len(render_report(result)) < 10_000_000
