"""Removing text that many documents share but that is not their own.

Each step sees what the previous one left: Project Gutenberg's license, markup, mail headers, links,
passages that many documents have verbatim, the fields and fixed lines of a form, and signatures.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain, groupby
from typing import NamedTuple

from textnature.corpus.corpus import Corpus
from textnature.preprocessing.form_fields import (
    MAX_FORM_LENGTH,
    find_form_fields,
    split_form_fields,
)
from textnature.preprocessing.headers_and_licenses import split_gutenberg_license, split_mail_header
from textnature.preprocessing.markup import split_links, split_markup
from textnature.preprocessing.normalization import Normalizer
from textnature.preprocessing.passages import CommonShingles, Passage, Shingles
from textnature.preprocessing.replies import split_reply_headers
from textnature.preprocessing.signatures import find_signature_lines, split_signature
from textnature.preprocessing.templates import find_template_passages
from textnature.text.batch import TextBatch

_EXCERPT_LENGTH = 100
# Documents with more than this in common are editions of one work.
_MAX_SHARED_BYTES = 40_000
# So are documents with only scattered differences: the longest segment that remains must have this
# many words for each passage that is removed.
_MIN_WORDS_PER_PASSAGE = 5
_MIN_FORM_LINE_COUNT = 3
_MIN_FORM_SHARE = 0.1


@dataclass(frozen=True)
class Boilerplate:
    """One removed text: its start, its number of documents, and its size in all of them."""

    excerpt: str
    documents: int
    characters: int


@dataclass(frozen=True, eq=False)
class Preprocessor:
    """The boilerplate and spelling of a training corpus, which can be applied to any text.

    `transform` removes text and gives what is displayed; `make_batch` respells that for measures.
    No document is emptied, duplicates stay duplicates, and the order of documents has no effect.
    """

    # None if nothing is removed.
    shingles: CommonShingles | None
    # The number of training documents with each fixed line of a form.
    form_lines: dict[str, int]
    # Whether only licenses, leading headers, passages and form lines are removed. The defaults from
    # here on are the behavior of models that lack these fields.
    basic: bool = True
    # Whether the values of each field are free text.
    form_fields: dict[str, bool] = field(default_factory=dict)
    signature_hashes: tuple[int, ...] = ()
    normalizer: Normalizer | None = None

    @classmethod
    def fit_transform(
        cls, corpus: Corpus, keep_shared_text: bool = False, basic: bool = False
    ) -> tuple["Preprocessor", Corpus, tuple[Boilerplate, ...]]:
        """The preprocessor, and the result of its `transform` on `corpus`."""
        if keep_shared_text or corpus.binary or not corpus.texts:
            return cls(None, {}), corpus, ()
        return _remove_boilerplate(corpus, None, basic)

    def transform(self, corpus: Corpus) -> tuple[Corpus, tuple[Boilerplate, ...]]:
        """The corpus without boilerplate, and what was removed, largest first."""
        if self.shingles is None or not corpus.texts:
            return corpus, ()
        return _remove_boilerplate(corpus, self, self.basic)[1:]

    def fit_batch(self, corpus: Corpus) -> tuple["Preprocessor", TextBatch]:
        """A copy with the spelling of the transformed `corpus`, and its `make_batch` of that."""
        if corpus.binary or not corpus.texts:
            return self, TextBatch.from_corpus(corpus)
        normalizer, texts = Normalizer.fit_transform(corpus.texts)
        return replace(self, normalizer=normalizer), texts

    def make_batch(self, corpus: Corpus) -> TextBatch:
        """The texts of a transformed `corpus`, normalized and tokenized as in training."""
        if self.normalizer is None or not corpus.texts:
            return TextBatch.from_corpus(corpus)
        return self.normalizer.transform(corpus.texts)


class _Removal(NamedTuple):
    text_index: int
    remainder: str
    # Each removed part, with a key that its copies in other documents share.
    parts: list[tuple[Hashable, str]]


def remove_boilerplate(
    corpus: Corpus, keep: bool = False, basic: bool = False
) -> tuple[Corpus, tuple[Boilerplate, ...]]:
    """`Preprocessor.fit_transform` for a caller that has no new texts.

    Compression distances use the `basic` rules, so that they stay comparable across versions.
    """
    return Preprocessor.fit_transform(corpus, keep, basic)[1:]


def make_normalized_batch(corpus: Corpus) -> TextBatch:
    """`Preprocessor.fit_batch` for a caller that has no new texts."""
    return Preprocessor(None, {}).fit_batch(corpus)[1]


def describe_boilerplate(character_counts: Iterable[int]) -> list[str]:
    """A sentence for the user, or none if nothing was removed."""
    total = sum(character_counts)
    sentence = (
        f"Set aside {total:,} characters of shared text, such as licences and mail headers; "
        "--keep-shared-text keeps it."
    )
    return [sentence] if total else []


def _remove_boilerplate(
    corpus: Corpus, fitted: Preprocessor | None, basic: bool
) -> tuple[Preprocessor, Corpus, tuple[Boilerplate, ...]]:
    """Without `fitted`, each step learns from the texts that it sees."""
    texts = corpus.texts
    copy_counts = Counter(texts)
    removed: list[Boilerplate] = []

    def apply(removals: Iterable[_Removal]) -> None:
        nonlocal texts, copy_counts
        unique_texts = list(copy_counts)
        removals = [removal for removal in removals if removal.remainder]
        if removals:
            removed.extend(_summarize_removals(removals, list(copy_counts.values())))
            remainders = {unique_texts[index]: remainder for index, remainder, _ in removals}
            texts = tuple(remainders.get(text, text) for text in texts)
            copy_counts = Counter(texts)

    apply(_remove_by_rule(copy_counts, split_gutenberg_license))
    for split in [split_mail_header] if basic else [split_markup, split_reply_headers, split_links]:
        apply(_remove_by_rule(copy_counts, split))
    encoded = [text.encode() for text in copy_counts]
    shingles = Shingles(encoded, skip_quotes=basic)
    common = fitted and fitted.shingles
    common = common or CommonShingles.fit(shingles, _get_min_document_count(len(copy_counts)))
    passages = common.find_passages(shingles)
    templates = [] if fitted or basic else find_template_passages(encoded, passages)
    if templates:
        common = common.exclude_passages(shingles, templates)
        passages = common.find_passages(shingles)
    apply(_remove_passages(encoded, passages))
    template_lines = {
        line
        for x in templates
        for line in encoded[x.text_index][x.start : x.end].decode().split("\n")
    }
    forms = {
        index: text
        for index, text in enumerate(copy_counts)
        if len(text) <= MAX_FORM_LENGTH and text.count("\n") >= _MIN_FORM_LINE_COUNT
    }
    lines = fitted.form_lines if fitted else _find_form_lines(forms.values(), len(copy_counts))
    lines = {line: count for line, count in lines.items() if line not in template_lines}
    apply(_remove_form_lines(forms, lines))
    preprocessor = Preprocessor(common, lines, basic)
    if not basic:
        min_count = _get_min_document_count(len(copy_counts))
        fields = fitted.form_fields if fitted else find_form_fields(copy_counts, min_count)
        if fields:
            apply(_remove_by_rule(copy_counts, lambda text: split_form_fields(text, fields)))
        hashes = set(
            fitted.signature_hashes if fitted else find_signature_lines(copy_counts, template_lines)
        )
        apply(_remove_by_rule(copy_counts, lambda text: split_signature(text, hashes)))
        preprocessor = replace(
            preprocessor, form_fields=fields, signature_hashes=(*sorted(hashes),)
        )
    removed.sort(key=lambda entry: (-entry.characters, entry.excerpt, entry.documents))
    return preprocessor, replace(corpus, texts=texts), tuple(removed)


def _get_min_document_count(text_count: int) -> int:
    """How many of `text_count` unique texts must share a passage or a line."""
    return max(3, math.ceil(math.sqrt(text_count)))


def _remove_by_rule(
    texts: Iterable[str], split: Callable[[str], tuple[str, str]]
) -> Iterator[_Removal]:
    for index, text in enumerate(texts):
        part, remainder = split(text)
        if part:
            yield _Removal(index, remainder.strip(), [(None, part)])


def _remove_passages(texts: Sequence[bytes], passages: list[Passage]) -> Iterator[_Removal]:
    for index, own_passages in groupby(passages, lambda passage: passage.text_index):
        data = texts[index]
        segments = []
        parts: list[tuple[Hashable, str]] = []
        offset = 0
        for passage in own_passages:  # They may overlap.
            segments.append(data[offset : passage.start])
            parts.append((passage.key, data[max(offset, passage.start) : passage.end].decode()))
            offset = passage.end
        segments.append(data[offset:])
        if len(data) - sum(map(len, segments)) > _MAX_SHARED_BYTES:
            continue
        remainders = [segment.decode() for segment in segments if segment.strip()]
        gap_count = max(1, len(remainders) - 1)
        if max(map(_count_words, remainders), default=0) >= _MIN_WORDS_PER_PASSAGE * gap_count:
            yield _Removal(index, "".join(remainders).strip(), parts)


def _find_form_lines(forms: Iterable[str], text_count: int) -> dict[str, int]:
    counts = Counter(chain.from_iterable(set(form.split("\n")) for form in forms))
    min_count = _get_min_document_count(text_count)
    lines = (line for line, count in counts.items() if count >= min_count and _is_prompt(line))
    return {line: counts[line] for line in sorted(lines)}


def _remove_form_lines(forms: Mapping[int, str], counts: Mapping[str, int]) -> Iterator[_Removal]:
    for index, form in forms.items() if counts else ():
        lines = form.split("\n")
        fixed_lines = [line for line in lines if line in counts]
        if len(set(fixed_lines)) < _MIN_FORM_LINE_COUNT:
            continue
        remainder = "\n".join(line for line in lines if line not in counts).strip()
        is_large = sum(map(len, fixed_lines)) >= _MIN_FORM_SHARE * len(form)
        if is_large and _count_words(remainder) >= _MIN_WORDS_PER_PASSAGE:
            key = max(fixed_lines, key=lambda line: (counts[line], line))
            yield _Removal(index, remainder, [(key, "\n".join(fixed_lines))])


def _is_prompt(line: str) -> bool:
    """Whether a line could be part of a form, unlike a quotation, a rule or a single word."""
    line = line.strip()
    has_words = any(map(str.isalpha, line)) and (" " in line or line.endswith((":", "：")))
    return has_words and not line.startswith(">")


def _count_words(text: str) -> int:
    """Words between spaces; for scripts without spaces, one for every three characters."""
    return max(len(text.split()), (len(text.encode()) - len(text)) // 6)


def _summarize_removals(removals: list[_Removal], copy_counts: list[int]) -> Iterator[Boilerplate]:
    text_indices: defaultdict[Hashable, set[int]] = defaultdict(set)
    character_counts: Counter[Hashable] = Counter()
    excerpts: defaultdict[Hashable, Counter[str]] = defaultdict(Counter)
    for index, _, parts in removals:
        for key, part in parts:
            text_indices[key].add(index)
            character_counts[key] += len(part) * copy_counts[index]
            excerpts[key][" ".join(part[: 2 * _EXCERPT_LENGTH].split())] += 1
    for key, indices in text_indices.items():
        excerpt = min(excerpts[key], key=lambda start: (-excerpts[key][start], start))
        if len(excerpt) > _EXCERPT_LENGTH:
            excerpt = f"{excerpt[: _EXCERPT_LENGTH - 1]}…"
        yield Boilerplate(excerpt, sum(copy_counts[i] for i in indices), character_counts[key])
