"""The parameters that `cluster` and `analyze` share."""

from dataclasses import dataclass, replace

from textnature.api.adjustment_options import Adjustment
from textnature.api.category_options import Categories, CategoriesLike
from textnature.api.embedding_options import resolve_measure
from textnature.clustering.algorithms import check_algorithm
from textnature.corpus.columns import ColumnLike
from textnature.corpus.corpus import Corpus
from textnature.feature_extraction.encoder_source import EmbeddingSource, EncoderName
from textnature.feature_extraction.encoder_vectors import VectorsLike, read_vectors
from textnature.measures.registry import parse_measure
from textnature.measures.vectorizer import FitOptions
from textnature.model.training import TrainingSet
from textnature.model_selection.measure_selection import check_intent
from textnature.utils.seeds import check_seed


@dataclass(frozen=True)
class ClusterSettings:
    """The parameters of `cluster`, checked on construction."""

    by: str
    measure: str | None
    algorithm: str
    cluster_count: int | None
    options: FitOptions
    seed: int
    categories: Categories | None = None
    adjustment: Adjustment | None = None

    def __post_init__(self) -> None:
        check_seed(self.seed)
        check_intent(self.by)
        check_algorithm(self.algorithm, self.cluster_count)
        if self.measure is not None:
            parse_measure(self.measure)

    def with_embeddings(
        self, data: TrainingSet, encoder: EncoderName | None, vectors: VectorsLike | None
    ) -> "ClusterSettings":
        """The settings with one source of embeddings, which all fits on `data` share."""
        measure = resolve_measure(self.measure, encoder, vectors)
        if vectors is not None:
            source = EmbeddingSource.from_vectors(
                data.texts.strings, read_vectors(vectors, data.corpus)
            )
        else:
            source = EmbeddingSource() if encoder is None else EmbeddingSource.from_encoder(encoder)
        return replace(self, measure=measure, options=replace(self.options, embeddings=source))

    def with_constraints(
        self, corpus: Corpus, categories: CategoriesLike | None, adjust_for: ColumnLike | None
    ) -> "ClusterSettings":
        """The settings with `categories` and `adjust_for`, read and checked for `corpus`."""
        return replace(
            self,
            categories=None if categories is None else Categories.read(categories, corpus.binary),
            adjustment=None if adjust_for is None else Adjustment.read(corpus, adjust_for),
        )

    def describe_constraints(self) -> dict[str, str | int]:
        """The number of categories and the adjusted column's name, each only if it was given."""
        entries: dict[str, str | int] = {}
        if self.categories:
            entries["categories"] = len(self.categories.texts_by_name)
        if self.adjustment:
            entries["adjust_for"] = self.adjustment.name
        return entries
