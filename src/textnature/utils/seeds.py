"""Validation of random seeds, which would otherwise fail inside a library."""

from numbers import Integral

from textnature.exceptions import InputError


def check_seed(seed: object) -> None:
    if not (isinstance(seed, Integral) and int(seed) >= 0):
        raise InputError(f"`seed` must be an integer, 0 or more, got {seed!r}.")
