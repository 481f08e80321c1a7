"""The workbook that `cluster` and `analyze` write."""

from collections.abc import Iterable, Mapping, Sequence

from textnature.api.clustering_result import Clustering
from textnature.corpus.corpus import Corpus
from textnature.output.table import build_result_table
from textnature.output.workbook import SummaryRow, encode_workbook
from textnature.reporting.excerpts import make_excerpt
from textnature.stats.trends import Trend

_MAX_EXAMPLE_BYTES = 240


def encode_cluster_workbook(
    corpus: Corpus, columns: Mapping[str, Sequence[object]], summary: Sequence[SummaryRow]
) -> bytes:
    """Encode the input rows with `columns` (one value per document) appended, and `summary`."""
    numeric_columns = [
        name
        for name, values in columns.items()
        if any(isinstance(value, int | float) for value in values)
    ]
    return encode_workbook(build_result_table(corpus, columns), numeric_columns, summary)


def summarize_clusters(
    corpus: Corpus, clustering: Clustering, trends: Iterable[Trend] = ()
) -> list[SummaryRow]:
    """A row for each cluster, which quotes its typical documents without their boilerplate."""
    typical_ids = {id for cluster in clustering.groups for id in cluster.typical}
    examples = {}
    if not corpus.binary:
        typical = corpus.take(row for row, id in enumerate(corpus.ids) if id in typical_ids)
        cleaned, _ = clustering.model.preprocessor.transform(typical)
        excerpts = (make_excerpt(text, _MAX_EXAMPLE_BYTES) for text in cleaned.texts)
        examples = dict(zip(cleaned.ids, excerpts, strict=True))
    directions = {trend.cluster: trend.direction for trend in trends}
    rows = [
        SummaryRow(
            cluster.number,
            cluster.name,
            cluster.size,
            cluster.size / len(corpus),
            directions.get(cluster.number),
            [examples.get(id, id) for id in cluster.typical],
        )
        for cluster in clustering.groups
    ]
    if unassigned_count := len(corpus) - sum(row.size for row in rows):
        rows.append(
            SummaryRow(None, "unassigned", unassigned_count, unassigned_count / len(corpus))
        )
    return rows
