"""File formats for matrices, trees, maps and tables."""

# The files that `analyze` writes.
REPORT_FILENAME = "report.html"
RESULT_FILENAME = "result.json"
# How a predicted label of None is shown.
NO_LABEL = "none of these"
