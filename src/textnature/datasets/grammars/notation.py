"""The grammar parser: rules as `probability HEAD : body`, and parameters as `v = 1/4, 1/5`."""

import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from textnature.exceptions import InputError
from textnature.io.sources.decoding import UnreadableError, decode_bytes, normalize_text

MAX_FILE_BYTES = 2_000_000
_NAME = r"[^\W\d]\w*"
_NUMBER = re.compile(r"([0-9]+(?:\.[0-9]*)?|\.[0-9]+)(?:/([1-9][0-9]*))?")
_PARAMETER = re.compile(rf"(1-)?({_NAME})")
_SETTING = re.compile(rf"\s*({_NAME})\s*=([^#]*)(?:#.*)?")
_TOKEN = re.compile(r'"(?:[^"\\]|\\.)*"|#.*|[:"]|[^\s:"]+')


@dataclass(frozen=True)
class Rule:
    """Its probability is `constant`, plus `sign` times the value of `parameter` if it has one.

    Symbols keep their source form, so a quoted symbol is never a head.
    """

    head: str
    body: tuple[str, ...]
    constant: float
    parameter: str | None = None
    sign: int = 1


@dataclass(frozen=True)
class Grammar:
    """The start symbol is the first rule's head. A parameter has one value, or one per group."""

    name: str
    rules: tuple[Rule, ...]
    values: dict[str, tuple[float, ...]]

    @property
    def parameters(self) -> list[str]:
        return sorted({rule.parameter for rule in self.rules if rule.parameter})

    def with_settings(self, settings: Sequence[str]) -> "Grammar":
        """Replace the values of parameters; each setting reads like `v=1/4,1/5`."""
        values = dict(_parse_setting(setting, f"The setting {setting!r}") for setting in settings)
        return replace(self, values=self.values | values)


def read_grammar(path: Path) -> Grammar:
    try:
        with path.open("rb") as stream:
            data = stream.read(MAX_FILE_BYTES + 1)
        if len(data) > MAX_FILE_BYTES:
            raise InputError(
                f"{path} exceeds the size limit of {MAX_FILE_BYTES:,} bytes; use fewer rules."
            )
        text = normalize_text(decode_bytes(data)[0])
    except (OSError, UnreadableError) as error:
        raise InputError(f"Cannot read {path} as text; pass a file of grammar rules.") from error
    return parse_grammar(text, str(path))


def parse_grammar(text: str, name: str = "the grammar") -> Grammar:
    """A line holds a setting, or any number of rules side by side; `#` starts a comment.

    >>> parse_grammar("v = 1/4, 1/2 \\n v S : a S \\n 1-v S : b").values
    {'v': (0.25, 0.5)}
    """
    rules: list[Rule] = []
    settings = []
    for line_number, line in enumerate(text.split("\n"), 1):
        location = f"Line {line_number} of {name}"
        if _SETTING.fullmatch(line):
            settings.append(_parse_setting(line, location))
        else:
            rules += _parse_rules(line, location)
    if not rules:
        raise InputError(f"There is no rule in {name}; write one on each line, as in 0.5 S : a B.")
    return Grammar(name, tuple(rules), dict(settings))


def encode_terminal(terminal: str) -> bytes:
    """The bytes that a terminal emits. Within quotes, JSON's escapes apply."""
    text: str = json.loads(terminal, strict=False) if terminal.startswith('"') else terminal
    return text.encode()


def _parse_rules(line: str, location: str) -> Iterator[Rule]:
    tokens = [token for token in _TOKEN.findall(line) if not token.startswith("#")]
    if not tokens:
        return
    try:
        for token in tokens:
            encode_terminal(token)
    except ValueError as error:
        raise InputError(
            f"{location} has an open quote or an unknown escape; "
            'write terminals such as " " or "\\n".'
        ) from error
    syntax_error = InputError(
        f"{location} is not a rule; write a probability, a name, a colon and symbols, "
        'as in 0.5 S : a B, with ":" for a colon in the text.'
    )
    starts = [index - 2 for index, token in enumerate(tokens) if token == ":"]
    if starts[:1] != [0]:
        raise syntax_error
    for start, stop in zip(starts, [*starts[1:], len(tokens)], strict=True):
        if stop - start < 3 or tokens[start + 1].startswith('"'):
            raise syntax_error
        probability, head, _, *body = tokens[start:stop]
        if match := _PARAMETER.fullmatch(probability):
            constant, sign = (1.0, -1) if match[1] else (0.0, 1)
            yield Rule(head, tuple(body), constant, match[2], sign)
        else:
            yield Rule(head, tuple(body), _parse_probability(probability, location))


def _parse_setting(text: str, location: str) -> tuple[str, tuple[float, ...]]:
    setting = _SETTING.fullmatch(text)
    if not setting:
        raise InputError(f"{location} is not a name and its values; write it as v=1/4,1/5,1/6.")
    values = (_parse_probability(value.strip(), location) for value in setting[2].split(","))
    return setting[1], tuple(values)


def _parse_probability(text: str, location: str) -> float:
    match = _NUMBER.fullmatch(text)
    if match and 0 <= (value := float(match[1]) / float(match[2] or 1)) <= 1:
        return value
    raise InputError(
        f"{location} has {text[:40]!r} for a probability; "
        "it must be from 0 to 1, such as 0.25 or 1/4."
    )
