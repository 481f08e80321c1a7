"""Distance matrices in the formats of other tools; the suffix of a file names its format."""

from textnature.output.matrices.files import (
    check_matrix_path,
    read_matrix,
    read_row_count,
    write_matrix,
)

__all__ = ["check_matrix_path", "read_matrix", "read_row_count", "write_matrix"]
