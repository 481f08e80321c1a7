"""The one exception that users are meant to see."""


class InputError(ValueError):
    """Invalid input. The message is one sentence with the cause and the remedy.

    It names Python parameters in backticks, with or without a value: `clusters`, `text="line"`,
    `binary=True`. The command line prints these as --clusters, --text line and --binary.
    """
