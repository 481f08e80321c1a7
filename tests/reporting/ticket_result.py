"""A synthetic result with dates, a facet and a coarser level, for tests of the page."""

from tests.reporting.test_result import VERSION_1
from textnature.reporting.excerpts import describe_texts
from textnature.reporting.result_file import read_result


def make_ticket_result():
    """Return 400 documents in 20 equal clusters, which form 4 coarser ones."""
    result = read_result(VERSION_1)
    del result["tree"], result["distances"], result["attribution"], result["evidence"]["example"]
    result["documents"] = [
        {
            "id": f"t{row}",
            "cluster": row % 20 + 1,
            "coarser": row % 20 // 5 + 1,
            "confidence": 0.5,
            "point": (row % 5 / 4.2 + row / 10_000, row % 20 // 5 / 3),
            "neighbours": [(row + step) % 400 for step in range(1, 7)],
            "label": "delay" if row % 2 else "lost luggage",
            "excerpt": f"Ticket about subject {row % 20 + 1}",
            "period": row // 80,
            "facet": row // 300,
        }
        for row in range(400)
    ]
    result["clusters"] = [_make_cluster("topic", index + 1, 20, index) for index in range(20)]
    result["levels"] = {
        "coarser": [_make_cluster("area", index + 1, 100, 5 * index) for index in range(4)]
    }
    result["suspects"] = [
        {"id": f"t{row}", "label": "delay", "neighbours": 4} for row in range(400)
    ]
    periods = [{"start": f"2024-0{month}-01", "size": 80} for month in range(1, 6)]
    result["timeline"] = {"column": "opened", "unit": "month", "periods": periods}
    result["facet"] = {"column": "region", "values": ["North", "South"]}
    result["trends"] = [{"cluster": 3, "direction": "rising", "periods": []}]
    result["level_trends"] = {"coarser": [{"cluster": 2, "direction": "falling", "periods": []}]}
    return result


def set_text(result, row, text):
    result["documents"][row].update(describe_texts([text], [text])[0])


def _make_cluster(prefix, number, size, typical_row):
    return {
        "cluster": number,
        "name": f"{prefix} {number}",
        "size": size,
        "keywords": ["subject"],
        "typical": [f"t{typical_row}"],
        "stability": 0.9,
    }
