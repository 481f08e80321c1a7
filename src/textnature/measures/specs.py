"""The table of measures. It imports no numerical library, so `--help` can read it."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class MeasureSpec:
    name: str
    # What clusters by this measure reflect.
    intent: Literal["topic", "style", "order"]
    # What it compares; completes "Texts were compared by ...".
    description: str
    # "module:class" of its `Vectorizer`, relative to this package. It is imported on first use.
    vectorizer: str
    # "module:name" in textnature.compression: a compressor, or a function of the context order.
    compressor: str | None = None
    # The lowest context order, for a compressor that has one.
    min_order: int | None = None
    # Whether `compare` tries it by default.
    is_compared: bool = True
    # Whether its name may give the number of frequent words and the culling.
    selects_words: bool = False

    @property
    def usage(self) -> str:
        if self.selects_words:
            return f"{self.name}[:WORDS[:CULLING]]"
        return self.name if self.min_order is None else f"{self.name}[:ORDER]"


def _describe_compressor(name: str, compressor: str, min_order: int | None = None) -> MeasureSpec:
    description = "how well they compress together"
    return MeasureSpec(name, "order", description, "ncd:NcdVectorizer", compressor, min_order)


_SPECS = (
    _describe_compressor("ppm", "ppm.lengths:create_ppm_compressor", min_order=1),
    _describe_compressor("ppmd", "libraries:create_ppmd_compressor", min_order=2),
    _describe_compressor("lzma", "libraries:LZMA"),
    _describe_compressor("bzip2", "libraries:BZIP2"),
    _describe_compressor("deflate", "libraries:DEFLATE"),
    MeasureSpec("tfidf", "topic", "shared keywords", "tfidf:TfidfVectorizer"),
    MeasureSpec(
        "delta", "style", "rates of common words", "delta:DeltaVectorizer", selects_words=True
    ),
    MeasureSpec(
        "burrows", "style", "rates of common words", "burrows:BurrowsVectorizer", selects_words=True
    ),
    MeasureSpec("chars", "style", "character sequences", "chars:CharVectorizer"),
    MeasureSpec(
        "delta+chars",
        "style",
        "rates of common words and character sequences",
        "style:StyleVectorizer",
    ),
    MeasureSpec("pairs", "order", "which word follows which", "pairs:PairVectorizer"),
    MeasureSpec(
        "ngrams",
        "topic",
        "shared words and word pairs",
        "ngrams:NgramVectorizer",
        is_compared=False,
    ),
    MeasureSpec(
        "blend",
        "topic",
        "style, keywords and word pairs",
        "blend:BlendVectorizer",
        is_compared=False,
    ),
    MeasureSpec(
        "embedding",
        "topic",
        "a language model's embeddings",
        "embedding:EmbeddingVectorizer",
        is_compared=False,
    ),
)
MEASURE_SPECS = {spec.name: spec for spec in _SPECS}
