"""The format of result.json, which every later release must still open.

Keys may be added within a version, as `NotRequired`; readers ignore those they do not know.
Removing a key or changing its meaning takes a new version, and code that upgrades the old one.
A "row" is an index into `documents`.
"""

from typing import Annotated, Literal, NotRequired, TypeAlias, TypedDict

from msgspec import Meta

FORMAT = "textnature-result"
# In version 2, a document's `cluster` may be null. A file has the lowest version that holds it.
BASE_VERSION = 1
VERSION = 2

Count: TypeAlias = Annotated[int, Meta(ge=0, le=2**53)]
RowIndex: TypeAlias = Count
Number: TypeAlias = Annotated[float, Meta(ge=-1e15, le=1e15)]
Fraction: TypeAlias = Annotated[float, Meta(ge=0, le=1)]


class CorpusMetadata(TypedDict):
    name: str | None
    words: Count
    language: str | None
    label_source: str | None
    fingerprint: str
    # Whether the ids are paths or cells that the user did not choose to show; true if missing.
    private_ids: NotRequired[bool]
    # The numbers, from 1, of the rows of clusters.csv that `skipped` lists.
    skipped_rows: NotRequired[list[Count]]


class RunMetadata(TypedDict):
    versions: dict[str, str]
    seed: int
    settings: dict[str, str | int | bool | None]


class Interval(TypedDict):
    estimate: Number | None
    low: Number | None
    high: Number | None


class Gain(TypedDict):
    estimate: Fraction
    low: Fraction
    high: Fraction


class Accuracy(TypedDict):
    chance: Fraction
    bag_of_words: Fraction
    shuffled: Fraction
    with_order: Fraction
    gain: Gain


class OrderStructure(TypedDict):
    with_order: Number
    bag_of_words: Number


class Signal(TypedDict):
    original: Number | None
    shuffled: Number | None


class Sample(TypedDict):
    documents: Count
    of: Count
    words: Count


class Cluster(TypedDict):
    cluster: int
    name: str
    size: Count
    keywords: list[str]
    typical: list[str]
    stability: Number | None


class Overlap(TypedDict):
    id: str
    share: Fraction


class FeatureEvidence(TypedDict):
    feature: str
    # Per 1,000 words: in the document, in its nearest label, and in the other labels.
    rates: tuple[Number, Number, Number]
    context: tuple[str, str, str] | None


class Document(TypedDict):
    id: str
    # None if its cluster was dropped.
    cluster: int | None
    confidence: Number
    point: tuple[Fraction, Fraction]
    neighbours: list[RowIndex]
    coarser: NotRequired[int]
    finer: NotRequired[int]
    label: NotRequired[str]
    predicted_label: NotRequired[str | None]
    nearest_label: NotRequired[str]
    margin: NotRequired[Number]
    probability: NotRequired[Fraction | None]
    overlaps: NotRequired[list[Overlap]]
    features: NotRequired[list[FeatureEvidence]]
    excerpt: NotRequired[str]
    # The text as it was read, where that differs from `excerpt`.
    text: NotRequired[str]
    # The length of the whole text, where a size limit cut it.
    text_length: NotRequired[Count]
    # Indices into the timeline's `periods` and the facet's `values`.
    period: NotRequired[Count]
    facet: NotRequired[Count]
    # The first row that is a copy of it or a chunk of the same text. Trends count such a set once.
    counted_with: NotRequired[RowIndex]


class Period(TypedDict):
    start: str
    size: Count


class Timeline(TypedDict):
    column: str
    # Whether the column was found, instead of being named by the user; true if missing.
    inferred: NotRequired[bool]
    unit: Literal["hour", "day", "week", "month", "quarter", "year"]
    # Consecutive, with the number of documents in each.
    periods: list[Period]


class PeriodShare(Period):
    # The cluster's fraction of the period's `size` documents.
    share: Fraction


class Trend(TypedDict):
    cluster: int
    direction: Literal["rising", "falling"]
    periods: list[PeriodShare]


class Facet(TypedDict):
    column: str
    # The commonest first. If there are too many, the last stands for all the others.
    values: list[str]


class Skipped(TypedDict):
    id: str
    reason: str


class Passage(TypedDict):
    documents: Count
    characters: Count
    excerpt: NotRequired[str]


class Tree(TypedDict):
    """For n documents, node n + k has the children `joins[k]` and the support `support[k]`."""

    joins: list[tuple[Count, Count]]
    score: Number
    support: NotRequired[list[Fraction]]


class Example(TypedDict):
    id: str
    level: Fraction
    original: str
    masked: str
    shuffled: str


class MaskedSignal(Signal):
    level: Fraction


class Phrases(TypedDict):
    of: str
    phrases: list[str]


class Evidence(TypedDict):
    signal_by_level: list[MaskedSignal]
    phrases: list[Phrases]
    example: NotRequired[Example]


class LabelError(TypedDict):
    id: str
    label: str
    neighbours: Count


class Agreement(TypedDict):
    ami: Number
    documents: Count
    labels: Count


class LabelAccuracy(TypedDict):
    accuracy: Fraction | None
    tested: Count


class Attribution(TypedDict):
    measure: str
    accuracy: Fraction | None
    tested: Count
    trials: dict[str, Fraction]
    detects_strangers: bool
    baseline: NotRequired[Fraction | None]
    accuracy_by_label: NotRequired[dict[str, LabelAccuracy]]
    untested_labels: NotRequired[list[str]]


class Result(TypedDict):
    format: str
    format_version: int
    corpus: CorpusMetadata
    run: RunMetadata
    skipped: list[Skipped]
    set_aside: list[Passage]
    # The keys of `nature --json`.
    verdict: Literal["structural", "keyword", "inconclusive"]
    accuracy: NotRequired[Accuracy | None]
    order_structure: NotRequired[OrderStructure | None]
    order_share: Interval
    finding: str
    threshold: Number
    basis: str
    compressor: str
    explanation: str
    advice: str
    signal: Signal
    sample: Sample
    order_share_sample: NotRequired[Sample]
    required_documents: NotRequired[Count | None]
    signal_by_order: dict[str, Number]
    best_order: int | None
    # The keys of `cluster --json`.
    measure: str
    by: str
    reason: str
    algorithm: str
    length_corrected: bool
    clusters: list[Cluster]
    levels: dict[str, list[Cluster]]
    documents: list[Document]
    duplicates: list[list[str]]
    structure: NotRequired[Literal["clear", "weak", "none"]]
    near_duplicates: NotRequired[list[list[str]]]
    agreement: Agreement | None
    notes: list[str]
    # The keys that only `analyze` writes.
    evidence: Evidence
    suspects: list[LabelError]
    attribution: NotRequired[Attribution]
    timeline: NotRequired[Timeline]
    trends: NotRequired[list[Trend]]
    # The trends of the clusters in `levels`.
    level_trends: NotRequired[dict[str, list[Trend]]]
    facet: NotRequired[Facet]
    tree: NotRequired[Tree]
    # The lower triangle: row i has its distances to rows 0 to i - 1.
    distances: NotRequired[list[list[Number]]]
