"""The visible text of RTF.

striprtf decodes the text but ignores character formatting and drops notes and text boxes, so a
pass over the tokens first removes what is hidden and moves those to the end.
"""

import re
from dataclasses import dataclass, replace

from textnature.io.sources.decoding import UnreadableError, decode_charset, require_extra

_TOKEN = re.compile(
    r"\\(?P<word>[a-zA-Z]+)(?P<argument>-?\d{1,10})? ?|\\'[0-9a-fA-F]{2}|\\.|[{}]|[^\\{}]+",
    re.DOTALL,
)
_BINARY_HEADER = re.compile(rb"\\\\|\\bin(\d{1,10}) ?")
_CODE_PAGE = re.compile(rb"\\ansicpg(\d{1,5})")
# The second byte of a Shift-JIS, GBK or Big5 character may be a literal, as in `\'83e`.
_TRAIL_BYTE = re.compile(r"(?<=\\'[89a-fA-F][0-9a-fA-F])[@-\[\]-z|~]")
_CHARACTER_WORDS = {
    *("u", "tab", "bullet", "emdash", "endash", "emspace", "enspace", "qmspace"),
    *("lquote", "rquote", "ldblquote", "rdblquote"),
}
_SUBDOCUMENT_WORDS = {"footnote", "shptxt"}
# striprtf writes `|` after a cell, and nothing for a column break.
_REPLACEMENT_WORDS = {"cell": "tab", "nestcell": "tab", "nestrow": "line", "column": "line"}


@dataclass
class _GroupState:
    output: list[str]
    font: str = ""
    is_hidden: bool = False
    is_deleted: bool = False

    @property
    def is_visible(self) -> bool:
        return not (self.is_hidden or self.is_deleted)


def extract_rtf_text(data: bytes) -> str:
    with require_extra("documents"):
        from striprtf.striprtf import rtf_to_text
    code_page = _CODE_PAGE.search(data)
    charset = f"cp{int(code_page[1])}" if code_page else None
    source = decode_charset(_remove_binary_data(data), charset)
    if not source.lstrip().startswith("{\\rtf"):
        return source  # Plain text under the wrong suffix, which word processors open as such.
    # striprtf decodes only a run of escapes as one character.
    source = _TRAIL_BYTE.sub(lambda match: rf"\'{ord(match[0]):x}", _filter_tokens(source))
    try:
        text = str(rtf_to_text(source, errors="replace"))
    except (LookupError, ValueError, TypeError, OverflowError) as error:
        raise UnreadableError("damaged RTF, or RTF in an unknown code page") from error
    # `\u` gives UTF-16 code units, so an emoji arrives as two surrogates.
    text = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    return text.replace("\xad", "").replace("\u2011", "-")


def _remove_binary_data(data: bytes) -> bytes:
    r"""Remove each `\binN` with the N bytes that follow, which can include braces."""
    chunks = []
    start = offset = 0
    while header := _BINARY_HEADER.search(data, offset):
        offset = header.end()
        if header[1]:
            chunks.append(data[start : header.start()])
            start = offset = offset + int(header[1])
    return b" ".join([*chunks, data[start:]])


def _filter_tokens(source: str) -> str:
    outputs: list[list[str]] = [[]]
    stack = [_GroupState(outputs[0])]
    for token in _TOKEN.finditer(source):
        state = stack[-1]
        if token[0] == "{":
            stack.append(replace(state))
            state.output.append("{")
        elif token[0] == "}":
            if len(stack) <= 2:
                break  # The end of the document's group.
            stack.pop()
            state.output.append("}")
            if state.output is not stack[-1].output:
                stack[-1].output.append("}")
        elif token["word"] in _SUBDOCUMENT_WORDS:
            state.output = [f"{{\\par {state.font}"]
            if state.is_visible:
                outputs.append(state.output)
        elif token["word"]:
            _apply_control_word(state, token["word"], token["argument"] or "")
        elif token[0] == "\\*" or state.is_visible:
            state.output.append(token[0])
    return "".join(chunk for output in outputs for chunk in output) + "}"


def _apply_control_word(state: _GroupState, word: str, argument: str) -> None:
    # The delimiting space also stops striprtf from appending a hyperlink's URL to its text.
    control_word = f"\\{_REPLACEMENT_WORDS.get(word, word)}{argument} "
    if word == "v":
        state.is_hidden = argument != "0"
    elif word == "deleted":
        state.is_deleted = argument != "0"
    elif word == "plain":
        state.is_hidden = state.is_deleted = False
    elif word == "f":
        state.font = control_word
    if word not in _CHARACTER_WORDS or state.is_visible:
        state.output.append(control_word)
