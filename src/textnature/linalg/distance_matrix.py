"""A square distance matrix with document ids."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from textnature.exceptions import InputError
from textnature.utils.arrays import Floats
from textnature.utils.frames import FrameLibrary, build_data_frame


@dataclass(frozen=True, eq=False)
class Distances:
    """A square matrix of pairwise distances between documents.

    Parameters
    ----------
    values : ndarray of shape (n, n)
        Symmetric, finite and non-negative, with a zero diagonal.
    ids : tuple of str
        The document id of each row.
    labels : tuple of (str or None), optional
        The label of each row.
    measure : str, optional
        The measure that produced `values`.
    length_corrected : bool, default=False
        Whether length correction was applied.
    past_window : bool, default=False
        Whether some pairs exceeded the compressor's window, which makes their distances unreliable.

    Raises
    ------
    InputError
        If `values` violates these conditions, or its shape does not match `ids`.
    """

    values: Floats
    ids: tuple[str, ...] = field(repr=False)
    labels: tuple[str | None, ...] | None = field(default=None, repr=False)
    measure: str | None = None
    length_corrected: bool = False
    past_window: bool = False

    def __post_init__(self) -> None:
        id_count = len(self.ids)
        if self.values.shape != (id_count, id_count):
            raise InputError(
                f"{id_count} names need a {id_count} x {id_count} matrix, not {self.values.shape}."
            )
        if not np.isfinite(self.values).all() or (self.values < 0).any():
            raise InputError("Distances must be finite numbers of 0 or more.")
        if self.values.diagonal().any() or not np.array_equal(self.values, self.values.T):
            raise InputError("Distances must be symmetric, with zeros on the diagonal.")

    def __len__(self) -> int:
        return len(self.ids)

    def to_frame(self, library: FrameLibrary = "pandas") -> Any:
        """Convert to a data frame with one row per unordered pair.

        Parameters
        ----------
        library : {"pandas", "polars"}, default="pandas"
            The data frame library.

        Returns
        -------
        DataFrame
            With the columns `id`, `other` and `distance`.

        Raises
        ------
        InputError
            If `library` is not installed.
        """
        rows, columns = np.triu_indices(len(self), 1)
        ids = np.array(self.ids, object)
        pairs = {"id": ids[rows].tolist(), "other": ids[columns].tolist()}
        return build_data_frame({**pairs, "distance": self.values[rows, columns]}, library)

    def to_linkage(self, method: str = "average") -> Floats:
        """Compute SciPy's hierarchical clustering, for `dendrogram` and `fcluster`.

        Parameters
        ----------
        method : str, default="average"
            A method of `scipy.cluster.hierarchy.linkage`.

        Returns
        -------
        ndarray of shape (n - 1, 4)
            The linkage matrix.

        Raises
        ------
        ValueError
            If `method` is unknown, or there are fewer than two documents.
        """
        from scipy.cluster.hierarchy import linkage

        linkage_matrix: Floats = linkage(self.values[np.triu_indices(len(self), 1)], method)
        return linkage_matrix

    def get_provenance(self) -> dict[str, str | bool | None]:
        """Return `measure`, `length_corrected` and `past_window` as a dict, for JSON results."""
        return {
            "measure": self.measure,
            "length_corrected": self.length_corrected,
            "past_window": self.past_window,
        }

    def describe(self) -> str:
        """Return the measure and its settings as a phrase, for captions."""
        return describe_measure(self.measure, self.length_corrected, self.past_window)


def describe_measure(measure: str | None, length_corrected: bool, past_window: bool) -> str:
    correction_note = ", length-corrected" if length_corrected else ""
    window_note = ", with pairs past its window" if past_window else ""
    return f"{measure or 'given distances'}{correction_note}{window_note}"
