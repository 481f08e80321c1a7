"""Install commands for the optional dependencies."""

import re
from importlib.metadata import requires


def format_install_command(extra: str) -> str:
    """The pip command that installs the dependencies of `extra`, from any directory.

    It lists them by name because textnature is not on PyPI, where pip would look for it.
    """
    marker = re.compile(rf"extra == ['\"]{extra}['\"]")
    requirements = (entry.partition(";") for entry in requires("textnature") or ())
    specifiers = (
        f'"{name.strip()}"' for name, _, condition in requirements if marker.search(condition)
    )
    return f"pip install {' '.join(specifiers)}"
