"""The headers that mail clients put above a message or a quoted reply, in common languages."""

import re

from textnature.text.batch import MAX_MESSAGE_LENGTH

_SENDER_NAMES = (
    "from|von|de|da|van|från|fra|od|feladó|lähettäjä|kimden|от|від|από|من|מאת|发件人|寄件者|差出人"
    "|送信者|보낸 ?사람"
)
_SUBJECT_NAMES = (
    "subject|betreff|objet|asunto|assunto|oggetto|onderwerp|ämne|emne|temat|předmět|tárgy|aihe"
    "|konu|тема|θέμα|الموضوع|נושא|主题|主旨|件名|제목"
)
_OTHER_NAMES = (
    "to|cc|bcc|date|sent|importance|attachments|organi[sz]ation|lines|distribution|keywords|summary"
    "|newsgroups|path|sender|references|received|originator|expires|supersedes|approved|xref|status"
    "|an|gesendet|datum|kopie|à|envoyé|para|enviado(?: el| em)?|enviada(?: em)?|fecha|data"
    "|a|inviato"
    "|aan|verzonden|till|skickat|til|sendt|dato|do|wysłano|komu|odesláno|kime|gönderildi|tarih"
    "|кому|отправлено|дата|копия|收件人|发送时间|日期|抄送|宛先|送信日時|日時|받는 ?사람|보낸 ?날짜"
    r"|\w+(?:-[\w.]+)+"
)
_FIELD_PATTERN = re.compile(
    rf"[> \t*]*+(?:(?P<sender>{_SENDER_NAMES})|(?P<subject>{_SUBJECT_NAMES})"
    rf"|(?P<other>{_OTHER_NAMES})|[^\W\d][\w ]{{0,24}})\s?[:：]\**(?P<value>.*)",
    re.IGNORECASE,
)
_SENDER_PATTERN = re.compile(rf"\n[> \t*]*+(?:{_SENDER_NAMES})\s?[:：]", re.IGNORECASE)
_REPLY_PREFIX_PATTERN = re.compile(
    r"\s*(?:(?:re|fwd?|aw|wg|tr|rv|sv|vs|res|enc|odp|回复|答复|转发) ?[:：]\s*)*", re.IGNORECASE
)
_DIVIDER_PATTERN = re.compile(r"[> ]*+(?:[-_]{2,}+[^-_]{0,40}+[-_]*+|(?:\w++ ){1,3}\w++ ?:)\s*")
_ATTRIBUTION_VERB_PATTERN = re.compile(
    r"wrote|writes|schrieb|a écrit|escribió|escreveu|ha scritto|schreef|skrev|napisał|napsal"
    r"|kirjoitti|yazdı|írta|пишет|писал|έγραψε|写道|寫道|작성"
)
_TIME_PATTERN = re.compile(r"\d[:.h]\d\d|\d{4}")
_WRAPPED_START_PATTERN = re.compile(r"[> ]*+(?:On|Am|Le|El|Il|Op|Em|Den) .{0,50}\d:\d\d")
_MAX_ATTRIBUTION_LENGTH = 200
_MIN_FIELD_COUNT = 3
_MIN_MESSAGE_WORD_COUNT = 5


def split_reply_headers(text: str) -> tuple[str, str]:
    """Return the mail headers and attribution lines in `text`, and the rest.

    The message's own subject stays, as do unknown fields of its own header, such as the "Message"
    of a web form. The text below a quoted header gets the ">" that other clients would give it.
    """
    if len(text) > MAX_MESSAGE_LENGTH or "\n" not in text or not (":" in text or "：" in text):
        return "", text
    if not ("@" in text or ":\n" in text or "：\n" in text or _SENDER_PATTERN.search("\n" + text)):
        return "", text
    lines = text.split("\n")
    kept: list[str] = []
    removed: list[str] = []
    quote_prefix = ""
    index = 0
    while index < len(lines):
        line = lines[index]
        if ":" not in line and "：" not in line:
            kept.append(quote_prefix + line)
            index += 1
            continue
        fields, stop = _match_fields(lines, index)
        if _is_header(fields):
            while kept and (not kept[-1].strip("> ") or _DIVIDER_PATTERN.fullmatch(kept[-1])):
                removed.append(kept.pop())
            quote_prefix = "> " if kept else ""
            for field in fields:
                start = _find_content_start(field, is_quoted=bool(quote_prefix))
                removed.append(field[0][:start])
                if content := field[0][start:]:
                    kept.append(quote_prefix + content)
        elif len(fields) < _MIN_FIELD_COUNT and _is_attribution(line, lines[index + 1 : index + 3]):
            # Clients wrap a long attribution before the address or the verb.
            if kept and _WRAPPED_START_PATTERN.match(kept[-1]) and not _TIME_PATTERN.search(line):
                removed.append(kept.pop())
            removed.append(line)
            stop = index + 1
        else:
            kept += [quote_prefix + line for line in lines[index:stop]]
        index = stop
    return "\n".join(removed).strip(), "\n".join(kept)


def _match_fields(lines: list[str], start: int) -> tuple[list[re.Match[str]], int]:
    """Return the consecutive fields from line `start`, and the index of the next line to read."""
    fields: list[re.Match[str]] = []
    index = start
    while index < len(lines) and (":" in lines[index] or "：" in lines[index]):
        field = _FIELD_PATTERN.match(lines[index])
        if not field:
            break
        if not (fields or field["sender"] or field["subject"] or field["other"] or "@" in field[0]):
            break
        stop = index + 1
        while stop < len(lines) and _is_continuation(lines[stop]):
            stop += 1
        if stop > index + 1:
            field = _FIELD_PATTERN.match(" ".join(lines[index:stop])) or field
        fields.append(field)
        index = stop
    return fields, max(index, start + 1)


def _is_continuation(line: str) -> bool:
    """A folded field continues on indented lines."""
    return line.startswith((" ", "\t")) and bool(line.strip()) and not _FIELD_PATTERN.match(line)


def _is_header(fields: list[re.Match[str]]) -> bool:
    """Require an address or a subject, which the "From" and "To" of an itinerary lack."""
    if len(fields) < _MIN_FIELD_COUNT:
        return False
    has_subject = any(field["subject"] for field in fields)
    if any(field["sender"] and (has_subject or "@" in field["value"]) for field in fields):
        return True
    # In any other language: a sender's address, a recipient's address, and a date.
    has_address = ["@" in field["value"] for field in fields]
    has_time = any(_TIME_PATTERN.search(field["value"]) for field in fields)
    return has_address[0] and any(has_address[1:]) and has_time


def _find_content_start(field: re.Match[str], is_quoted: bool) -> int:
    """Return the offset of the text to keep in `field`, or its length to keep nothing."""
    word_count = sum(map(str.isalpha, field["value"].split()))
    is_message = not field["subject"] and word_count >= _MIN_MESSAGE_WORD_COUNT
    if field["sender"] or field["other"] or (is_quoted and not is_message):
        return field.end()
    prefix = _REPLY_PREFIX_PATTERN.match(field[0], field.start("value"))
    assert prefix is not None  # The pattern matches the empty string.
    return prefix.end()


def _is_attribution(line: str, next_lines: list[str]) -> bool:
    """Match "On DATE, NAME <ADDRESS> wrote:" by any two of its four signs."""
    if len(line) > _MAX_ATTRIBUTION_LENGTH or not line.rstrip().endswith((":", "：")):
        return False
    has_verb = bool(_ATTRIBUTION_VERB_PATTERN.search(line))
    has_time = bool(_TIME_PATTERN.search(line))
    is_quoting = any(next_line.startswith(">") for next_line in next_lines)
    # Narrative can have a verb and a year, but has no time of day.
    has_time &= is_quoting or "@" in line or ":" in line.rstrip()[:-1]
    # A request can have an address and a year too, but does not end in "<ADDRESS>:".
    is_specific = has_verb or is_quoting or line.rstrip()[-2:-1] == ">"
    return is_specific and has_verb + has_time + is_quoting + ("@" in line) >= 2
