"""The `textnature` command. A command's module is imported only when it runs."""

import errno
import gc
import logging
import os
import re
import sys
from collections.abc import Sequence

from cyclopts import App, CycloptsError, Parameter

from textnature.cli.streams import guard_standard_streams
from textnature.cli.terminal import print_notes
from textnature.exceptions import InputError

_COMMANDS = {
    "analyze": "The main job: the verdict, named groups, and a report to explore them in.",
    "nature": "Say whether word order or keywords tell the texts apart.",
    "cluster": "Group the documents, and name the groups.",
    "compare": "Rank measures and algorithms by how well they recover the labels.",
    "distance": "Write the matrix of distances between all documents.",
    "tree": "Build the quartet tree of a corpus or a distance matrix.",
    "map": "Project a corpus or a distance matrix onto a plane.",
    "assign": "Place new texts among labelled ones, or in earlier groups.",
    "revise": "Rename, merge, split or drop groups, or take back an edited table.",
    "verify": "Say whether the author of known texts wrote the questioned ones.",
    "contrast": "List the words, phrases and character n-grams that separate two labels.",
    "frequencies": "Write the table of the most frequent words' rates.",
    "distort": "Write the texts with frequent words masked, and words shuffled.",
    "generate": "Write groups of texts from a probabilistic grammar.",
    "score": "Score predicted groups against true ones.",
    "report": "Rebuild the report from a result.json.",
}

app = App(
    name="textnature",
    help="Find out whether word order or keywords tell your texts apart, and group them.",
    help_format="plaintext",
    default_parameter=Parameter(negative=()),
    result_action="return_value",
    suppress_keyboard_interrupt=False,
)
for index, (name, summary) in enumerate(_COMMANDS.items()):
    app.command(f"textnature.cli.{name}:{name}", name=name, help=summary, sort_key=index)
app.register_install_completion_command(help="Set up tab completion in bash, zsh or fish.")


def run(arguments: Sequence[str]) -> int:
    """Run a command and return its exit status: 0, 2 for invalid input, or 130 on interrupt."""
    try:
        app(list(arguments), print_error=False, exit_on_error=False)
    except InputError as error:
        print_notes(_replace_parameter_names(str(error)))
        return 2
    except CycloptsError as error:
        error.verbose = False
        print_notes(f"{' '.join(str(error).split()).rstrip('.')} (see textnature --help).")
        return 2
    except MemoryError:
        print_notes("This needs more memory than is free; use fewer or shorter documents.")
        return 2
    except KeyboardInterrupt:
        print_notes("Interrupted.")
        return 130
    return 0


def _replace_parameter_names(message: str) -> str:
    """Replace the Python parameters in an `InputError` message by the command's options."""

    def format_option(match: re.Match[str]) -> str:
        # "from" is a keyword in Python.
        option = "--" + match["name"].replace("from_table", "from").replace("_", "-")
        value = match["value"]
        return option if value in (None, "True") else f"{option} {value.strip(chr(34))}"

    return re.sub(r"`(?P<name>[a-z_]+)(?:=(?P<value>[^`]+))?`", format_option, message)


def main() -> None:
    # Imports allocate millions of long-lived objects, which makes frequent collection slow.
    gc.set_threshold(200_000)
    # This logger prints tracebacks before the InputError for a lost scheduler.
    logging.getLogger("distributed.client").disabled = True
    stdout, stderr = guard_standard_streams()
    status = run(sys.argv[1:])
    stdout.flush()
    if stdout.error:
        cause = "it is not open for writing" if stdout.error.errno == errno.EBADF else None
        print_notes(
            f"Cannot write to standard output ({cause or stdout.error.strerror}); "
            "redirect it to a writable file on a disk with free space."
        )
    stderr.flush()
    if stdout.error or stderr.error:
        status = status or 2
    if status == 130:  # A normal exit would wait for the worker threads.
        os._exit(status)
    gc.freeze()
    sys.exit(status)
