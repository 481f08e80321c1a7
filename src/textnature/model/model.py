"""The one object that predicts for new texts."""

import os
import textwrap
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from textnature.classification.classifier import LinearClassifier, compute_softmax
from textnature.corpus.corpus import Corpus, as_corpus
from textnature.exceptions import InputError
from textnature.feature_extraction.encoder_source import EncoderName
from textnature.feature_extraction.encoder_vectors import VectorsLike, read_vectors
from textnature.feature_extraction.features import Features
from textnature.measures.registry import parse_measure
from textnature.measures.vectorizer import Vectorizer
from textnature.model import MODEL_FILENAME
from textnature.model.baseline import UNASSIGNED, Baseline
from textnature.model.file_format import Converter, encode_archive, read_archive
from textnature.model.novelty import KnownVocabulary
from textnature.model.predictions import Attribution, LabelAccuracy, Prediction
from textnature.model.revisions import Revision, apply_revisions
from textnature.model.table_layout import SourceColumns, TableLayout
from textnature.model.unknown_authors import MIN_PRESENCE, UnknownAuthorDetector
from textnature.preprocessing.boilerplate import Boilerplate, Preprocessor
from textnature.storage.writing import replace_file
from textnature.text.batch import TextBatch
from textnature.utils.arrays import BoolArray, Floats, Ints
from textnature.utils.parallel import limit_threads

# Texts whose dense features are in memory at once.
_BATCH_SIZE = 2000
# Flattens the probabilities of a text with unknown vocabulary, and keeps its nearest label.
_NOVEL_SCORE_SCALE = 1e-3


class Outcome(NamedTuple):
    """Each has a row for each document."""

    label_indices: Ints
    margins: Floats
    is_accepted: BoolArray
    # Both (documents, labels). The probabilities assume that one of the labels is right.
    scores: Floats
    label_probabilities: Floats
    # That the label at `label_indices` is right.
    probabilities: Floats
    # Whether a cluster that was dropped fits better than all of `labels`.
    is_dropped: BoolArray


@dataclass(frozen=True, eq=False, repr=False)
class Model:
    """A preprocessor, a fitted measure and a classifier of clusters or labels.

    A text's prediction never depends on the other texts that are given with it. Get a model from
    ``cluster(...).model``, from an estimator's ``model_``, or from `Model.load`.

    Attributes
    ----------
    measure : str
        The measure whose features are classified.
    labels : tuple of int or tuple of str
        The cluster numbers, or the labels. Numbers count from 1, and have gaps after edits.
    names : tuple of str
        The name of each cluster; empty for a model of labels.

    Examples
    --------
    >>> from textnature import cluster
    >>> model = cluster(["the cats purr", "the cats nap", "cold rain fell", "rain is cold"]).model
    >>> [model.names[number - 1] for number in model.predict(["more cold rain"])]
    ['cold, rain, fell']
    """

    measure: str
    labels: tuple[int | str, ...]
    names: tuple[str, ...]
    binary: bool
    preprocessor: Preprocessor
    vectorizer: Any  # A Vectorizer, whose class follows from `measure`.
    classifier: LinearClassifier
    vocabulary: KnownVocabulary
    # The sorted content hashes of the training texts that have one label, and its index, or -1.
    training_digests: Ints
    training_labels: Ints
    # The held-out accuracy of each measure that was tried, the best first.
    trials: dict[str, float]
    columns: SourceColumns
    # Of the clusters.csv that was written with the model, to detect edits.
    table_sha256: str | None = None
    # For labels of texts that differ by style. It replaces the classifier's thresholds.
    unknown_authors: UnknownAuthorDetector | None = None
    # The cluster number of each of the classifier's columns; empty if they follow `labels`.
    column_labels: tuple[int, ...] = ()
    revisions: tuple[Revision, ...] = ()
    # The highest number that a cluster had before it was removed. A new cluster gets a higher one.
    max_retired_number: int = 0
    # For clusters. It replaces the classifier's thresholds.
    baseline: Baseline | None = None
    # Of the clusters.csv that was written with the model.
    table_layout: TableLayout | None = None

    def __repr__(self) -> str:
        return (
            f"<Model: {self.measure}, {len(self.labels)} {'clusters' if self.names else 'labels'}>"
        )

    @staticmethod
    def load(path: str | os.PathLike[str]) -> "Model":
        """Read a model that `save`, ``cluster -o`` or ``analyze -o`` wrote.

        Parameters
        ----------
        path : str or path-like
            The model file, or an output directory that holds one.

        Returns
        -------
        Model

        Raises
        ------
        InputError
            If the file is missing, damaged, not a model, or from a newer textnature.
        """
        path = Path(path)
        return read_archive(path / MODEL_FILENAME if path.is_dir() else path, _build_model)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the model atomically, as JSON and arrays without a pickle.

        Parameters
        ----------
        path : str or path-like
            The file to write.

        Raises
        ------
        InputError
            If the file cannot be written, or is part of a command's output directory.
        """
        with replace_file(Path(path)) as temporary:
            temporary.write_bytes(encode_archive(self))

    @property
    def needs_vectors(self) -> bool:
        """Whether the model was fitted on the user's vectors, and so needs them to predict."""
        return self.measure == "embedding" and self.vectorizer.keywords is None

    def with_encoder(self, encoder: EncoderName) -> "Model":
        """Say where the model's encoder is. A model file stores a hub name, but no directory.

        Parameters
        ----------
        encoder : str or path-like
            A directory or a hub name.

        Returns
        -------
        Model

        Raises
        ------
        InputError
            If the model was not fitted with this encoder.
        """
        if self.measure != "embedding" or self.vectorizer.fingerprint is None:
            raise InputError("The model was not fitted with a named encoder; omit `encoder`.")
        return replace(self, vectorizer=self.vectorizer.with_encoder(encoder))

    @property
    def name_by_number(self) -> dict[int, str]:
        """The name of each cluster; empty for a model of labels."""
        return {int(label): name for label, name in zip(self.labels, self.names, strict=False)}

    @property
    def next_number(self) -> int:
        """The number that a new cluster gets, which no cluster of this model has had."""
        return max(self.max_retired_number, *self.name_by_number) + 1

    def rename_cluster(self, number: int, name: str) -> "Model":
        """Give a cluster another name.

        Parameters
        ----------
        number : int
            The cluster.
        name : str
            Its new name.

        Returns
        -------
        Model
            A new model; this one is unchanged.

        Raises
        ------
        InputError
            If there is no such cluster, or `name` is empty.
        """
        self.check_clusters([number])
        if not isinstance(name, str) or not name.strip():
            raise InputError(f"The new name of cluster {number} is {name!r}; give some text.")
        return replace(self, names=tuple((self.name_by_number | {number: name.strip()}).values()))

    def merge_clusters(self, *numbers: int | Sequence[int]) -> "Model":
        """Merge clusters into the first of them, which keeps its number and name.

        Parameters
        ----------
        *numbers : int or sequence of int
            Two or more clusters.

        Returns
        -------
        Model
            A new model; this one is unchanged.

        Raises
        ------
        InputError
            If there is no such cluster, or fewer than two are given.
        """
        distinct = list(dict.fromkeys(n for entry in numbers for n in np.ravel(entry).tolist()))
        self.check_clusters(distinct)
        if len(distinct) < 2:
            raise InputError(f"A merge takes two or more different clusters, got {distinct}.")
        model = self
        for source in distinct[1:]:
            model = model._remove_cluster(source, distinct[0])
        return model

    def drop_cluster(self, number: int) -> "Model":
        """Remove a cluster. Its texts, and new ones like them, are left unassigned.

        Parameters
        ----------
        number : int
            The cluster.

        Returns
        -------
        Model
            A new model; this one is unchanged.

        Raises
        ------
        InputError
            If there is no such cluster, or it is the only one.
        """
        self.check_clusters([number])
        if len(self.labels) == 1:
            raise InputError(f"Cluster {number} is the last one, so it cannot be dropped.")
        return self._remove_cluster(int(number), UNASSIGNED)

    def split_cluster(
        self,
        number: int,
        texts: Corpus | Iterable[str | None],
        *,
        vectors: VectorsLike | None = None,
        stop_words: Iterable[str] = (),
        seed: int = 0,
        jobs: int | None = None,
    ) -> "Model":
        """Divide a cluster in two. The larger part keeps its number; the other gets a new one.

        Parameters
        ----------
        number : int
            The cluster.
        texts : Corpus or iterable of str
            The corpus, since a model holds no documents. Its texts of that cluster are divided.
        vectors : array-like or path-like, optional
            A row for each text, if the model was fitted on vectors.
        stop_words : iterable of str
            Words to keep out of the two names.
        seed : int
            The seed of all random choices.
        jobs : int, optional
            The number of cores to use; all by default.

        Returns
        -------
        Model
            A new model; this one is unchanged.

        Raises
        ------
        InputError
            If there is no such cluster, or `texts` has no two members of it that differ.
        """
        # This imports the clustering algorithms, which prediction does not need.
        from textnature.model.splitting import fit_split, name_parts

        self.check_clusters([number])
        corpus = as_corpus(texts)
        index = self.labels.index(number)
        batch, _ = self.preprocess(corpus)
        array = self.read_vectors(vectors, corpus)
        with limit_threads(jobs):
            outcome = self.classify(batch, array)
            rows = np.flatnonzero((outcome.label_indices == index) & ~outcome.is_dropped)
            members = batch.take(rows)
            vectorize = partial(self.vectorize, members, None if array is None else array[rows])
            split = fit_split(corpus.take(rows), members, vectorize, seed)
        if split is None:
            raise InputError(
                f"Cluster {number} has no two texts that {self.measure} tells apart, so it cannot "
                "be split."
            )
        targets = int(number), self.next_number
        names = name_parts(batch, rows, split.labels, self.names[index], stop_words)
        name_by_number = self.name_by_number | dict(zip(targets, names, strict=True))
        is_moved = np.isin(self.training_digests, members.digests[split.labels == 1])
        shares = dict(zip(targets, (1 - split.smaller_share, split.smaller_share), strict=True))
        return replace(
            self._append_revision(Revision(targets[0], targets, split.classifier), shares),
            labels=tuple(name_by_number),
            names=tuple(name_by_number.values()),
            training_labels=np.where(is_moved, len(self.labels), self.training_labels),
        )

    def check_clusters(self, numbers: Iterable[object]) -> None:
        """Raise `InputError` unless each of `numbers` is the number of a cluster."""
        if not self.names:
            raise InputError("This is a model of labels; only a model of clusters can be edited.")
        for number in numbers:
            if number not in self.labels:
                choices = textwrap.shorten(", ".join(map(str, self.labels)), 200, placeholder=" …")
                raise InputError(f"There is no cluster {number!r}; the clusters are {choices}.")

    def _remove_cluster(self, source: int, target: int) -> "Model":
        names = self.name_by_number
        del names[source]
        index_by_number = {number: index for index, number in enumerate(names)}
        new_indices = [
            index_by_number.get(target if n == source else int(n), -1) for n in self.labels
        ]
        return replace(
            self._append_revision(Revision(source, (target,)), {target: 1}),
            labels=tuple(names),
            names=tuple(names.values()),
            training_labels=np.array([*new_indices, -1], np.int32)[self.training_labels],
            max_retired_number=max(self.max_retired_number, source),
        )

    def _append_revision(self, revision: Revision, shares: dict[int, float]) -> "Model":
        return replace(
            self,
            column_labels=self.column_labels or tuple(self.name_by_number),
            revisions=(*self.revisions, revision),
            baseline=self.baseline and self.baseline.divide(revision.source, shares),
        )

    def predict(
        self,
        texts: Corpus | Iterable[str | None],
        jobs: int | None = None,
        *,
        vectors: VectorsLike | None = None,
    ) -> list[Any]:
        """Find the nearest cluster or label of each text.

        Parameters
        ----------
        texts : Corpus or iterable of str
            The texts. For a Corpus, the result follows its ``ids``.
        jobs : int, optional
            The number of cores to use; all by default.
        vectors : array-like or path-like, optional
            A row for each text, if the model was fitted on vectors.

        Returns
        -------
        list
            An element of `labels` for each text, or None for an empty one or one of a dropped
            cluster. This is the ``nearest`` of `attribute`, which also says where no label fits.

        Raises
        ------
        InputError
            If `texts` are not strings, or only one of them and the model is binary.
        """
        corpus = as_corpus(texts)
        outcome, _ = self.compute_outcome(corpus, jobs, vectors)
        pairs = zip(outcome.label_indices.tolist(), outcome.is_dropped.tolist(), strict=True)
        labels = [None if is_dropped else self.labels[index] for index, is_dropped in pairs]
        if isinstance(texts, Corpus):
            return labels
        label_by_id = dict(zip(corpus.ids, labels, strict=True))
        return [label_by_id.get(str(row)) for row in range(len(corpus) + len(corpus.skipped))]

    def attribute(
        self,
        texts: Corpus | Iterable[str],
        jobs: int | None = None,
        *,
        vectors: VectorsLike | None = None,
    ) -> Attribution:
        """Predict with a probability, and reject texts that are unlike every cluster or label.

        Parameters
        ----------
        texts : Corpus or iterable of str
            The texts. Empty ones are skipped.
        jobs : int, optional
            The number of cores to use; all by default.
        vectors : array-like or path-like, optional
            A row for each text, if the model was fitted on vectors.

        Returns
        -------
        Attribution
            As `assign` gives it; cluster numbers are strings there.

        Raises
        ------
        InputError
            If `texts` are not strings, or only one of them and the model is binary.
        """
        corpus = as_corpus(texts)
        return self.describe_outcome(corpus.ids, *self.compute_outcome(corpus, jobs, vectors))

    def describe_outcome(
        self, ids: Sequence[str], outcome: Outcome, boilerplate: tuple[Boilerplate, ...]
    ) -> Attribution:
        """The `outcome` of the documents with `ids`, as `attribute` returns it."""
        validation = self.classifier.validation
        predictions = (
            Prediction(
                id,
                str(self.labels[index]) if outcome.is_accepted[row] else None,
                str(self.labels[index]),
                round(float(outcome.margins[row]), 3),
                round(float(outcome.probabilities[row]), 3) if validation else None,
            )
            for row, (id, index) in enumerate(zip(ids, outcome.label_indices, strict=True))
        )
        return Attribution(
            predictions=tuple(predictions),
            measure=self.measure,
            accuracy=validation.accuracy if validation else None,
            tested=validation.example_count if validation else 0,
            trials=self.trials,
            detects_strangers=self.classifier.thresholds is not None,
            set_aside=boilerplate,
            accuracy_by_label=self._summarize_validation(),
        )

    def _summarize_validation(self) -> dict[str, LabelAccuracy]:
        validation = self.classifier.validation
        if validation is None:
            return {str(label): LabelAccuracy(None, 0) for label in self.labels}
        # Clusters beyond the classifier's limit, and all labels of an older file, have no counts.
        labels = self.column_labels or self.labels
        rows = zip(labels, validation.correct_counts, validation.tested_counts, strict=False)
        revised = {number for entry in self.revisions for number in (entry.source, *entry.targets)}
        return {
            str(label): LabelAccuracy(correct_count / count if count else None, count)
            for label, correct_count, count in rows
            if label != UNASSIGNED and label not in revised
        }

    def estimate_probabilities(self, corpus: Corpus, jobs: int | None = None) -> Floats:
        """(documents, labels), for `TextClassifier.predict_proba`."""
        return self.compute_outcome(corpus, jobs)[0].label_probabilities

    def read_vectors(self, vectors: VectorsLike | None, corpus: Corpus) -> Floats | None:
        """The `vectors` argument of `vectorize` and `classify`."""
        if vectors is not None and not self.needs_vectors:
            raise InputError("The model was not fitted on vectors; omit `vectors`.")
        return None if vectors is None else read_vectors(vectors, corpus)

    def vectorize(self, texts: TextBatch, vectors: Floats | None) -> Features:
        """The features of preprocessed `texts`, or of their `vectors`."""
        features: Features = (
            self.vectorizer.transform(texts)
            if vectors is None
            else self.vectorizer.transform_vectors(vectors)
        )
        return features

    def assess_vocabulary(
        self, texts: TextBatch, is_held_out: bool = False
    ) -> tuple[Floats, BoolArray]:
        """`KnownVocabulary.compute_coverages`, as far as words bear on this model's features."""
        if self.needs_vectors:
            return np.ones(len(texts)), np.zeros(len(texts), bool)
        coverages, is_novel = self.vocabulary.compute_coverages(texts, is_held_out)
        return np.ones(len(texts)) if self.binary else coverages, is_novel

    def recall_labels(self, texts: TextBatch) -> dict[int, int | str | None]:
        """By row, the label of each of `texts` that is a training text; None if it was dropped."""
        labels = (*self.labels, None)
        rows, indices = self._look_up_training_labels(texts)
        return dict(zip(rows.tolist(), (labels[index] for index in indices), strict=True))

    def _look_up_training_labels(self, texts: TextBatch) -> tuple[Ints, Ints]:
        """The rows that are training texts, and the index of each one's label; -1 if dropped."""
        rows = np.flatnonzero(np.isin(texts.digests, self.training_digests))
        positions = np.searchsorted(self.training_digests, texts.digests[rows])
        return rows, self.training_labels[positions]

    def compute_outcome(
        self, corpus: Corpus, jobs: int | None, vectors: VectorsLike | None = None
    ) -> tuple[Outcome, tuple[Boilerplate, ...]]:
        """The arrays behind `attribute`, and the boilerplate that was removed from `corpus`."""
        texts, boilerplate = self.preprocess(corpus)
        array = self.read_vectors(vectors, corpus)
        with limit_threads(jobs):
            return self.classify(texts, array), boilerplate

    def preprocess(self, corpus: Corpus) -> tuple[TextBatch, tuple[Boilerplate, ...]]:
        """The texts as the measure reads them, and the boilerplate that was removed."""
        if corpus.binary != self.binary:
            raise InputError(
                f"Only one of {corpus.name} and the known texts was read as bytes; "
                "use `binary=True` for both."
            )
        corpus, boilerplate = self.preprocessor.transform(corpus)
        return self.preprocessor.make_batch(corpus), boilerplate

    def classify(self, texts: TextBatch, vectors: Floats | None = None) -> Outcome:
        """`compute_outcome` after preprocessing."""
        scores, label_probabilities, is_accepted, is_novel = self._score_texts(texts, vectors)
        label_indices = scores.argmax(axis=1)
        is_dropped = np.zeros(len(texts), bool)
        if self.column_labels:  # The last column is that of the dropped clusters.
            is_dropped = (label_indices == len(self.labels)) & ~is_novel
            scores = scores[:, :-1]
            label_probabilities = label_probabilities[:, :-1]
            label_indices = scores.argmax(axis=1)
        top_two = np.sort(scores, axis=1)[:, -2:]
        margins = np.where(is_novel, 0, top_two[:, -1] - top_two[:, 0])
        probabilities = label_probabilities[np.arange(len(texts)), label_indices]
        if self.unknown_authors:
            presence = self.unknown_authors.estimate_presence(scores)
            probabilities *= presence
            is_accepted = presence >= MIN_PRESENCE
        is_accepted &= ~is_novel
        # A duplicate of a training text has that text's label.
        rows, training_labels = self._look_up_training_labels(texts)
        is_dropped[rows] = training_labels < 0
        copies = rows[training_labels >= 0]
        label_indices[copies] = training_labels[training_labels >= 0]
        scores[copies] = label_indices[copies, None] == np.arange(scores.shape[1])
        label_probabilities[copies] = compute_softmax(scores[copies] / self.classifier.temperature)
        margins[copies] = 1
        probabilities[copies] = 1
        is_accepted[copies] = True
        is_accepted &= ~is_dropped
        return Outcome(
            label_indices,
            margins,
            is_accepted,
            scores,
            label_probabilities,
            probabilities,
            is_dropped,
        )

    def _score_texts(
        self, texts: TextBatch, vectors: Floats | None
    ) -> tuple[Floats, Floats, BoolArray, BoolArray]:
        """Scores and probabilities by label, and whether each text is accepted and is novel."""
        numbers = (*self.name_by_number, UNASSIGNED)
        column_count = len(numbers if self.column_labels else self.classifier.intercepts)
        scores = np.zeros((len(texts), column_count))
        probabilities = np.zeros_like(scores)
        is_accepted = np.zeros(len(texts), bool)
        if not texts.strings:
            return scores, probabilities, is_accepted, is_accepted
        features = self.vectorize(texts, vectors)
        coverages, is_novel = self.assess_vocabulary(texts)
        for start in range(0, len(texts), _BATCH_SIZE):
            rows = np.arange(start, min(start + _BATCH_SIZE, len(texts)))
            matrix = features.to_matrix(rows)
            batch_scores, is_accepted[rows] = self.classifier.decide(matrix)
            if self.baseline:
                is_accepted[rows] = self.baseline.accept(batch_scores, coverages[rows])
            is_novel[rows] |= matrix.find_zero_rows()
            batch_scores[is_novel[rows]] *= _NOVEL_SCORE_SCALE
            batch = batch_scores, compute_softmax(batch_scores / self.classifier.temperature)
            if self.column_labels:
                batch = apply_revisions(self.revisions, matrix, *batch, self.column_labels, numbers)
            scores[rows], probabilities[rows] = batch
        return scores, probabilities, is_accepted, is_novel


def _build_model(fields: Any, convert: Converter) -> Model:
    model: Model = convert(fields, Model)
    vectorizer: Vectorizer = convert(
        model.vectorizer, parse_measure(model.measure).vectorizer_class
    )
    column_labels = model.column_labels or model.labels
    if (
        len(model.classifier.intercepts) > len(column_labels)
        or model.training_labels.max(initial=0) >= len(model.labels)
        or len(model.names) not in (0, len(model.labels))
    ):
        raise ValueError("the labels do not match the classifier")
    return replace(model, vectorizer=vectorizer)
