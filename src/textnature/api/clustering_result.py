"""The result of clustering a corpus."""

from collections.abc import Callable
from dataclasses import asdict, dataclass, field
from functools import cached_property
from typing import Any

from textnature.clustering.text_clusters import Structure
from textnature.measures.pairwise import PairwiseDistance
from textnature.model.model import Model
from textnature.model_selection.measure_selection import MeasureChoice
from textnature.preprocessing.boilerplate import Boilerplate
from textnature.utils.frames import (
    FrameLibrary,
    build_data_frame,
    format_html_paragraph,
    format_html_table,
)


@dataclass(frozen=True)
class Cluster:
    """Clusters are numbered from 1, the largest first."""

    number: int
    name: str
    size: int
    keywords: tuple[str, ...]
    # The ids of the documents nearest to its centroid.
    typical: tuple[str, ...]
    # From 0 to 1: its mean Jaccard overlap with clusters of subsamples. None where untested.
    stability: float | None

    def to_dict(self) -> dict[str, Any]:
        return {
            "cluster": self.number,
            "name": self.name,
            "size": self.size,
            "keywords": list(self.keywords),
            "typical": list(self.typical),
            "stability": self.stability,
        }


@dataclass(frozen=True)
class ClusterLevel:
    """A partition: each document's cluster number, in input order, and the clusters."""

    assignments: tuple[int, ...] = field(repr=False)
    groups: tuple[Cluster, ...]

    @property
    def names(self) -> list[str]:
        """The name of each document's cluster."""
        return [self.groups[number - 1].name for number in self.assignments]


@dataclass(frozen=True)
class Agreement:
    """Adjusted mutual information with the labels, over the `documents` that have one."""

    ami: float
    documents: int
    labels: int


@dataclass(frozen=True)
class Clustering(ClusterLevel):
    """The clusters of a corpus, with the method that found them and their reliability."""

    ids: tuple[str, ...] = field(repr=False)
    # From 0 to 1: each document's silhouette.
    confidences: tuple[float, ...] = field(repr=False)
    # "clear" if most texts are in stable clusters; "none", with one cluster, if the texts pass for
    # a random deal of their words; otherwise "weak".
    structure: Structure
    choice: MeasureChoice
    algorithm: str
    length_corrected: bool
    # "coarser" and "finer", where the texts support them. Each nests with the main clusters.
    levels: dict[str, ClusterLevel]
    # The ids of each set of identical texts.
    duplicates: tuple[tuple[str, ...], ...]
    # The ids of each set of identical or nearly identical texts.
    near_duplicates: tuple[tuple[str, ...], ...]
    agreement: Agreement | None
    # Sentences for the user, such as that an algorithm saw only a sample.
    notes: tuple[str, ...]
    # Among the documents in input order, for trees, maps and neighbors. It is not pickled.
    distance: PairwiseDistance = field(repr=False, compare=False)
    fit_model: Callable[[], Model] = field(repr=False, compare=False)
    set_aside: tuple[Boilerplate, ...] = field(default=(), repr=False)
    # Each document's category, or None where none fits. None without categories.
    predicted_labels: tuple[str | None, ...] | None = field(default=None, repr=False)

    @cached_property
    def model(self) -> Model:
        """The model that assigns new texts to these clusters. It is fitted on first use."""
        return self.fit_model()

    def __getstate__(self) -> dict[str, Any]:
        """Keep the model instead of the texts and features from which it is fitted."""
        return vars(self) | {"model": self.model, "fit_model": None, "distance": None}

    def to_frame(self, library: FrameLibrary = "pandas") -> Any:
        """A "pandas" or "polars" frame with a row for each document that was not skipped."""
        return build_data_frame({"id": list(self.ids), **self.to_columns()}, library)

    def _repr_html_(self) -> str:
        rows = ((group.number, group.size, group.name) for group in self.groups)
        heading = format_html_paragraph(f"Grouped by {self.choice.by}.", self.choice.reason)
        return heading + format_html_table(("Group", "Size", "Name"), rows)

    def list_members(self) -> list[list[str]]:
        """The ids in each cluster."""
        members: list[list[str]] = [[] for _ in self.groups]
        for id, number in zip(self.ids, self.assignments, strict=True):
            members[number - 1].append(id)
        return members

    def to_columns(self) -> dict[str, list[Any]]:
        """The result columns of a table of the documents, by column name."""
        columns: dict[str, list[Any]] = {
            "cluster": list(self.assignments),
            "cluster_name": self.names,
            "confidence": list(self.confidences),
        }
        if self.predicted_labels is not None:
            columns["predicted_label"] = list(self.predicted_labels)
        for name, level in self.levels.items():
            columns[f"{name}_cluster"] = list(level.assignments)
            columns[f"{name}_cluster_name"] = level.names
        if self.duplicates:
            first = {copy: copies[0] for copies in self.duplicates for copy in copies[1:]}
            columns["duplicate_of"] = [first.get(id) for id in self.ids]
        return columns

    def to_dict(self) -> dict[str, Any]:
        documents = [
            {"id": id, "cluster": number, "confidence": confidence}
            for id, number, confidence in zip(
                self.ids, self.assignments, self.confidences, strict=True
            )
        ]
        if self.predicted_labels is not None:
            for document, label in zip(documents, self.predicted_labels, strict=True):
                document["predicted_label"] = label
        for name, level in self.levels.items():
            for document, number in zip(documents, level.assignments, strict=True):
                document[name] = number
        return {
            **asdict(self.choice),
            "structure": self.structure,
            "algorithm": self.algorithm,
            "length_corrected": self.length_corrected,
            "clusters": [group.to_dict() for group in self.groups],
            "levels": {
                name: [group.to_dict() for group in level.groups]
                for name, level in self.levels.items()
            },
            "documents": documents,
            "duplicates": [list(copies) for copies in self.duplicates],
            "near_duplicates": [list(copies) for copies in self.near_duplicates],
            "agreement": asdict(self.agreement) if self.agreement else None,
            "notes": list(self.notes),
            "set_aside": [asdict(shared) for shared in self.set_aside],
        }
