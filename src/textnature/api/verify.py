"""Authorship verification: did the author of the known texts write the questioned one?"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import lru_cache

import numpy as np

from textnature.api.verification_result import (
    CASE_THRESHOLD,
    Verification,
    VerifiedDocument,
)
from textnature.authorship.overlap import (
    MAX_EVIDENCE_SHARE,
    SAME_WORK_SHARE,
    Overlap,
    compute_overlaps,
    select_distinct_works,
)
from textnature.authorship.verification import (
    MIN_COHORT_SIZE,
    MIN_TOKEN_COUNT,
    Problem,
    Verifier,
    verify_without_background,
)
from textnature.corpus.corpus import Corpus, as_corpus
from textnature.exceptions import InputError
from textnature.preprocessing.boilerplate import Preprocessor
from textnature.text.batch import TextBatch
from textnature.text.words import TokenizedTexts
from textnature.utils.arrays import BoolArray, Ints
from textnature.utils.parallel import limit_threads
from textnature.utils.seeds import check_seed

_MAX_BACKGROUND_SIZE = 1000
_MAX_KNOWN_COUNT = 1000


def verify_authorship(
    questioned: Corpus | Iterable[str],
    known: Corpus | Iterable[str],
    background: Corpus | Iterable[str] | None = None,
    *,
    keep_shared_text: bool = False,
    seed: int = 0,
    jobs: int | None = None,
) -> Verification:
    """Estimate, for each questioned text, the probability that the known author wrote it.

    Parameters
    ----------
    questioned : Corpus or iterable of str
        The texts to verify. Their labels are ignored.
    known : Corpus or iterable of str
        Texts by one author.
    background : Corpus or iterable of str, optional
        Texts of the same kind by other authors, preferably labelled by author. Copies of the
        other texts, and texts by the known author, are left out. Without a background,
        probabilities stay between 0.15 and 0.85.
    keep_shared_text : bool
        Whether to keep licenses, mail headers and templates.
    seed : int
        The seed of all random choices.
    jobs : int, optional
        The number of cores to use; all by default.

    Returns
    -------
    Verification
        ``documents`` has a ``probability``, an ``answer`` ("same", "different" or "undecided"),
        a ``basis`` and the known texts that it ``overlaps``, for each questioned text.

    Raises
    ------
    InputError
        If a corpus is empty or binary, or `known` has several labels or over 1,000 texts.

    Examples
    --------
    >>> verify_authorship(["Too short to tell."], ["Much too short."]).documents[0].answer
    'undecided'
    """
    check_seed(seed)
    questioned = as_corpus(questioned)
    known = as_corpus(known)
    background = None if background is None else as_corpus(background)
    _check_corpora(questioned, known, background)
    works = _join_chunks(known)
    others = Corpus((), (), ()) if background is None else _join_chunks(background)
    notes = []
    if len(others) > _MAX_BACKGROUND_SIZE:
        notes.append(f"Used a sample of {_MAX_BACKGROUND_SIZE:,} background texts.")
        others = others.take(TextBatch.from_corpus(others).canonical_order[:_MAX_BACKGROUND_SIZE])
    with limit_threads(jobs):
        preprocessor, references, boilerplate = Preprocessor.fit_transform(
            Corpus.from_texts(works.texts + others.texts), keep_shared_text
        )
        cleaned, questioned_boilerplate = preprocessor.transform(questioned)
        preprocessor, reference_texts = preprocessor.fit_batch(references)
        texts = _concatenate_batches(reference_texts, preprocessor.make_batch(cleaned))
        shares = compute_overlaps(texts, np.arange(len(references)))
        for index, row in _find_sibling_chunks(questioned, known, works):
            shares[len(references) + index, row] = 1
        is_same_work = shares >= SAME_WORK_SHARE
        known_rows = select_distinct_works(texts, is_same_work, np.arange(len(works)))
        if copy_count := len(works) - len(known_rows):
            notes.append(f"Known texts that repeat another, and count once: {copy_count:,}.")
        labels = works.labels + others.labels
        cohort_rows = _select_cohort(texts, is_same_work, labels, len(works))
        is_questioned = is_same_work[len(references) :, cohort_rows].any(axis=0)
        if excluded_count := len(others) - np.count_nonzero(~is_questioned):
            notes.append(
                "Background texts that are left out, since they are too short, repeat another text "
                f"or are by the known author: {excluded_count:,}."
            )
        if background is not None and len(cohort_rows) < MIN_COHORT_SIZE:
            notes.append(
                f"The background is not used: it has {len(cohort_rows)} usable texts, "
                f"and needs {MIN_COHORT_SIZE}."
            )

        @lru_cache(maxsize=2)
        def fit_verifier(excluded_rows: tuple[int, ...]) -> Verifier | None:
            rows = cohort_rows[~np.isin(cohort_rows, excluded_rows)]
            if len(rows) < MIN_COHORT_SIZE:
                return None
            authors = _encode_authors([labels[row] for row in rows])
            return Verifier(texts, known_rows, rows, authors, seed)

        documents = []
        for row, id in enumerate(questioned.ids, len(references)):
            problem = Problem(row, known_rows[shares[row, known_rows] < MAX_EVIDENCE_SHARE])
            # Only its own copies leave the cohort, so that other questioned texts have no effect.
            if verifier := fit_verifier(tuple(cohort_rows[is_same_work[row, cohort_rows]])):
                estimate = verifier.verify_problem(problem)
            else:
                estimate = verify_without_background(texts, problem)
            overlaps = (
                Overlap(works.ids[index], float(shares[row, index]))
                for index in np.flatnonzero(shares[row, : len(works)])
            )
            documents.append(VerifiedDocument.from_estimate(id, estimate, overlaps, CASE_THRESHOLD))
    return Verification(tuple(documents), tuple(notes), (*boilerplate, *questioned_boilerplate))


def _check_corpora(questioned: Corpus, known: Corpus, background: Corpus | None) -> None:
    for corpus in (questioned, known) if background is None else (questioned, known, background):
        corpus.require_documents(1, "verification")
        if corpus.binary:
            raise InputError("Verification compares words, which binary files lack; omit `binary`.")
    labels = sorted(set(filter(None, known.labels)))
    if len(labels) > 1:
        raise InputError(
            f"The known texts have {len(labels)} labels, such as {labels[0]!r} and {labels[1]!r}; "
            "give one author's texts, or read them with `no_labels=True`."
        )
    work_count = len({known.source_id_by_chunk.get(id, id) for id in known.ids})
    if work_count > _MAX_KNOWN_COUNT:
        raise InputError(
            f"There are {work_count:,} known texts; join them into at most {_MAX_KNOWN_COUNT:,}."
        )


def _join_chunks(corpus: Corpus) -> Corpus:
    """One document for each source text, since its chunks are not independent evidence."""
    rows_by_source = defaultdict(list)
    for row, id in enumerate(corpus.ids):
        rows_by_source[corpus.source_id_by_chunk.get(id, id)].append(row)
    groups = rows_by_source.values()
    return Corpus(
        tuple(" ".join(sorted(corpus.texts[row] for row in rows)) for rows in groups),
        tuple(rows_by_source),
        tuple(corpus.labels[rows[0]] for rows in groups),
    )


def _concatenate_batches(first: TextBatch, second: TextBatch) -> TextBatch:
    """The texts of both, without tokenizing them again."""
    head = first.words
    tail = second.words
    texts = TextBatch(first.strings + second.strings, extended_tokens=first.extended_tokens)
    texts.words = TokenizedTexts.from_types(
        np.append(head.token_ids, tail.token_ids + len(head.token_strings)),
        np.append(head.starts[:-1], tail.starts + len(head.token_ids)),
        head.token_strings + tail.token_strings,
        np.append(head.is_word, tail.is_word),
    )
    return texts


def _find_sibling_chunks(questioned: Corpus, known: Corpus, works: Corpus) -> list[tuple[int, int]]:
    """(row of `questioned`, row of `works`) for each chunk whose source also has known chunks."""
    if not set(questioned.ids).isdisjoint(known.ids):  # The corpora number their own texts.
        return []
    row_by_source = {id: row for row, id in enumerate(works.ids) if id not in known.ids}
    sources = map(questioned.source_id_by_chunk.get, questioned.ids)
    return [(row, row_by_source[id]) for row, id in enumerate(sources) if id in row_by_source]


def _select_cohort(
    texts: TextBatch, is_same_work: BoolArray, labels: Sequence[str | None], known_count: int
) -> Ints:
    """The rows of the background's distinct works by other authors.

    `texts` has the known, the background and the questioned texts, and `labels` the first two.
    """
    is_known = is_same_work[:known_count].any(axis=0)
    known_labels = {labels[row] for row in np.flatnonzero(is_known).tolist()} - {None}
    is_excluded = is_known | (np.diff(texts.words.starts)[: len(labels)] < MIN_TOKEN_COUNT)
    is_excluded |= np.array([label in known_labels for label in labels])
    return select_distinct_works(texts, is_same_work, np.flatnonzero(~is_excluded))


def _encode_authors(labels: Sequence[str | None]) -> Ints:
    """Codes in order of first occurrence. A text without a label is an author of its own."""
    codes: dict[str | int, int] = {}
    keys = (row if label is None else label for row, label in enumerate(labels))
    return np.array([codes.setdefault(key, len(codes)) for key in keys])
