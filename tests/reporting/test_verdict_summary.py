import re

from tests.invented import make_order_clusters
from tests.reporting.ticket_result import make_ticket_result
from textnature import Corpus, analyze
from textnature.reporting.page.rendering import render_report
from textnature.reporting.result import build_result


def find_verdict_headline(page):
    return re.search('id="verdict".*?<h2>(.*?)</h2>', page, re.DOTALL)[1]


def test_verdict_leads_with_accuracy_and_renders_results_without_it():
    texts, labels = make_order_clusters(cluster_size=8)
    analysis = analyze(Corpus.from_texts(texts, labels=labels))
    result = build_result(analysis)
    assert result["accuracy"] == analysis.verdict.to_dict()["accuracy"]
    page = render_report(result).decode()
    assert find_verdict_headline(page).startswith("A bag of words gets ")
    assert '<svg id="accuracy"' in page

    for key in ("accuracy", "order_structure", "order_share_sample", "required_documents"):
        del result[key]
    page = render_report(result).decode()
    assert find_verdict_headline(page) == "Word order matters here"
    assert '<svg id="order-share"' in page


def test_verdict_precedes_groups_unless_they_are_topics():
    result = make_ticket_result()
    for by, expected in (("topic", ["summary", "verdict"]), ("style", ["verdict", "summary"])):
        page = render_report(result | {"by": by}).decode()
        assert re.findall('<section id="(summary|verdict)"', page) == expected
