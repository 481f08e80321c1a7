"""Clustering options shared by `cluster` and `analyze`."""

from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Annotated, Any

from cyclopts import Parameter

from textnature.cli.options import MEASURES_HELP, LengthCorrection, PastWindow, ReadOptions

Encoder = Annotated[
    str | None, Parameter(help="A sentence encoder's hub name or directory, to embed the texts.")
]
Vectors = Annotated[
    Path | None, Parameter(help="A .npy file of your own embeddings, a row for each input row.")
]


@Parameter(name="*", group="Grouping")
@dataclass(frozen=True, kw_only=True)
class ClusterOptions:
    by: Annotated[str, Parameter(help="auto, topic or style.")] = "auto"
    measure: Annotated[str | None, Parameter(help=f"{MEASURES_HELP}; overrides --by.")] = None
    encoder: Encoder = None
    vectors: Vectors = None
    algorithm: Annotated[
        str, Parameter(help="auto, affinity, kmeans, spectral, hierarchical or leiden.")
    ] = "auto"
    clusters: Annotated[
        int | None, Parameter(help="The number of groups; found from the texts by default.")
    ] = None
    categories: Annotated[
        Path | None,
        Parameter(help="A table of your categories: a label, and keywords or examples as text."),
    ] = None
    adjust_for: Annotated[
        str | None, Parameter(help="A column whose effect to remove before grouping.")
    ] = None
    length_correction: LengthCorrection = None
    stop_words: Annotated[Path | None, Parameter(help="A file of further words to ignore.")] = None
    past_window: PastWindow = False

    def list_paths(self) -> list[Path]:
        """Return the files that these options read."""
        return [path for path in (self.stop_words, self.vectors, self.categories) if path]

    def to_kwargs(self, reading: ReadOptions) -> dict[str, Any]:
        """Return the keyword arguments for `textnature.cluster` and `textnature.analyze`."""
        from textnature.text.stop_words import read_stop_words

        stop_words = read_stop_words(self.stop_words) if self.stop_words else ()
        return asdict(self) | {
            "stop_words": stop_words,
            "keep_shared_text": reading.keep_shared_text,
        }


DEFAULT_CLUSTER_OPTIONS = ClusterOptions()
