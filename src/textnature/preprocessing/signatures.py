"""Signatures, recognized by convention or by closing several texts."""

import re
from collections import Counter
from collections.abc import Collection, Iterable
from zlib import crc32

from textnature.text.batch import MAX_MESSAGE_LENGTH

_MAX_LINE_COUNT = 10
_MAX_LINE_LENGTH = 100
_MAX_LINE_WORD_COUNT = 10
_MAX_LOWERCASE_WORD_COUNT = 2
_MIN_TEXT_COUNT = 3
_MIN_BODY_WORD_COUNT = 2
_VALEDICTION_PATTERN = re.compile(
    r"(?:(?:with |many )?(?:kind|best|warm|warmest) )?(?:regards|wishes)|best|cheers|yours"
    r"|(?:many )?thanks(?: again| in advance| (?:and|&) regards)?|thank you"
    r"|(?:yours )?(?:sincerely|faithfully|truly)"
    r"|(?:mit )?(?:freundliche|beste|viele|liebe|herzliche)n? gr(?:ü|ue)(?:ß|ss)en?|gruß|mfg"
    r"|(?:bien )?cordialement|bien à vous|(?:un )?saludos?(?: cordiales)?|atentamente"
    r"|atenciosamente|cumprimentos|(?:cordiali|distinti) saluti|(?:met )?vriendelijke groet(?:en)?"
    r"|med v[äe]nlig h[äi]ls(?:ning|en)|mvh|pozdrawiam|z poważaniem|s pozdravem|с уважением"
    r"|saygılarımla|此致|敬具|감사합니다",
    re.IGNORECASE,
)
_DEVICE_PATTERN = re.compile(
    r"(?:sent (?:from|via|with) |get outlook for |envoyé de(?:puis)? mon |enviado d(?:esde|o) m"
    r"|inviato da |verzonden van(?:af)? mijn |skickat från min |отправлено (?:с|из) |发自我的"
    r"|von meinem (?=.*gesendet)|gesendet von )[^.?!]{2,50}\.?",
    re.IGNORECASE,
)
_SENTENCE_END_PATTERN = re.compile(r"[?!。？！]$|(?<!\w)[^\W\dA-Z]{2,}+\.$")


def find_signature_lines(texts: Iterable[str], content_lines: Iterable[str]) -> set[int]:
    """Return the hashes of short lines that close several `texts`, except `content_lines`."""
    counts: Counter[int] = Counter()
    for text in filter(_is_message, texts):
        lines, _ = _split_at_quotation(text)
        counts.update({_hash_line(line) for line in lines[_find_short_tail(lines) :] if line})
    hashes = {key for key, count in counts.items() if count >= _MIN_TEXT_COUNT}
    return hashes.difference(map(_hash_line, content_lines))


def split_signature(text: str, line_hashes: Collection[int]) -> tuple[str, str]:
    """Return the signature that ends `text` or precedes its closing quotation, and the rest."""
    if not _is_message(text):
        return "", text
    lines, quotation = _split_at_quotation(text)
    tail_start = _find_short_tail(lines)
    shared_start = len(lines)
    while shared_start > tail_start and (
        not lines[shared_start - 1].strip() or _hash_line(lines[shared_start - 1]) in line_hashes
    ):
        shared_start -= 1
    # A single shared line can be a short answer.
    starts = [shared_start] if sum(map(bool, map(str.strip, lines[shared_start:]))) > 1 else []
    for index in range(max(1, len(lines) - _MAX_LINE_COUNT), len(lines)):
        line = lines[index].strip()
        is_closing = _VALEDICTION_PATTERN.fullmatch(
            line.rstrip(",.!")
        ) or _DEVICE_PATTERN.fullmatch(line)
        if line == "--" or (is_closing and all(map(_is_contact_line, lines[index + 1 :]))):
            starts.append(index)
    start = min(starts, default=len(lines))
    body = "\n".join([*lines[:start], *quotation])
    is_unspaced = len(body.encode()) > 2 * len(body)
    if not is_unspaced and len(body.split(maxsplit=_MIN_BODY_WORD_COUNT)) < _MIN_BODY_WORD_COUNT:
        return "", text
    return "\n".join(lines[start:]).strip(), body


def _is_contact_line(line: str) -> bool:
    """Names, titles and addresses are short and mostly capitalized."""
    lowercase_count = sum(word.isalpha() and word.islower() for word in line.split())
    is_name = lowercase_count <= _MAX_LOWERCASE_WORD_COUNT and _is_short_fragment(line)
    return is_name or bool(_DEVICE_PATTERN.fullmatch(line))


def _is_short_fragment(line: str) -> bool:
    is_short = len(line) <= _MAX_LINE_LENGTH and len(line.split()) <= _MAX_LINE_WORD_COUNT
    return is_short and not _SENTENCE_END_PATTERN.search(line.rstrip())


def _is_message(text: str) -> bool:
    return len(text) <= MAX_MESSAGE_LENGTH and "\n" in text


def _split_at_quotation(text: str) -> tuple[list[str], list[str]]:
    """Return the lines before the quoted lines that end `text`, and those lines."""
    lines = text.rstrip().split("\n")
    stop = len(lines)
    while stop > 1 and (lines[stop - 1].startswith(">") or not lines[stop - 1].strip()):
        stop -= 1
    return lines[:stop], lines[stop:]


def _find_short_tail(lines: list[str]) -> int:
    """Return the index from which all `lines` are short, and neither sentences nor indented."""
    start = len(lines)
    while start > max(1, len(lines) - _MAX_LINE_COUNT):
        line = lines[start - 1].rstrip()
        if line.startswith((" ", "\t", ">")) or not _is_short_fragment(line):
            break
        start -= 1
    return start


def _hash_line(line: str) -> int:
    """A model stores these. They hide a line from a reader, but not from a guess."""
    return crc32(line.strip().encode(errors="replace"))
