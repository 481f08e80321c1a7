"""Reading paths as documents or as tables, depending on the files that they contain."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from os.path import abspath
from pathlib import Path

from textnature.exceptions import InputError
from textnature.io import pan
from textnature.io.assembly import assemble_record
from textnature.io.documents.formats import EXTRACTORS, detect_suffix, extract_text, is_document
from textnature.io.documents.mail import split_mailbox
from textnature.io.labels import infer_path_labels
from textnature.io.origin import Origin
from textnature.io.records import CorpusRecord
from textnature.io.single_file import PATH_ID, identify_format, read_plain_table
from textnature.io.sources import limits
from textnature.io.sources.archives import ARCHIVE_SUFFIXES, list_members
from textnature.io.sources.decoding import UnreadableError, require_readable
from textnature.io.sources.directories import STANDARD_INPUT, find_files, summarize_ids
from textnature.io.sources.files import File
from textnature.io.tables.formats import TABLE_READERS, TEXT_TABLE_READERS
from textnature.io.tables.options import TableOptions
from textnature.io.tables.table import Table, stack_tables
from textnature.io.tables.table_corpus import convert_table


def read_paths(paths: Sequence[Path], options: TableOptions, binary: bool) -> CorpusRecord:
    """Read the documents at `paths`; the record is empty if all of them are skipped."""
    if options.header is not None and options.header < 0:
        raise InputError(f"`header` must be 0 or a 1-based row number, got {options.header}.")
    name = _get_corpus_name(paths)
    files, sources, notes = find_files(paths)
    limits.check_document_count(name, len(files))
    limits.check_corpus_size(name, sum(file.size for file in files if binary or is_document(file)))
    _check_text_memory(name, files, binary)
    table = None
    is_plain_text = False
    if len(files) == 1:
        # A text file in a directory is one document; passed directly, it may contain many.
        is_standalone = not paths[0].is_dir()
        with require_readable(name if is_standalone else files[0].id):
            limits.check_corpus_size(name, files[0].size)
            if is_standalone and not binary and _has_generic_suffix(files[0]):
                files = [identify_format(files[0])]
            if files[0].suffix in ARCHIVE_SUFFIXES:
                files = list_members(files[0])
                _check_text_memory(name, files, binary)
                is_standalone = len(files) == 1
            if is_plain_text := is_standalone and not binary and _has_generic_suffix(files[0]):
                table = read_plain_table(files[0], options)
    if not files:
        raise InputError(f"{name} contains no documents; pass a directory of texts or a table.")
    if table is None and not binary:
        table = _read_tables(name, files, options)
    if table is not None:
        record = convert_table(name, table, options)
    elif options.text or options.label or options.header is not None:
        raise InputError(f"{name} is not a table; omit `text`, `label`, `id` and `header`.")
    elif options.id not in (None, PATH_ID):
        raise InputError(f'{name} is not a table; omit `id="{options.id}"` or use `id="path"`.')
    else:
        origin = Origin(tuple(map(abspath, paths)), binary=binary)
        record = replace(_read_documents(name, files, binary), origin=origin)
        record = replace(record, has_private_ids=options.id is None)
    notes += [*_describe_guessed_encodings(files), *record.notes]
    if is_plain_text and not table and len(record.texts) == 1 and "\n" in record.texts[0].strip():
        notes.append(f"Read {files[0].id} as one text; --text line reads one text from each line.")
    if len(paths) == 1 and (truth_directory := pan.find_truth_directory(paths[0])):
        labels = tuple(map(pan.read_clustering(truth_directory).get, record.ids))
        record = replace(record, labels=labels, label_source="the PAN truth folder", listing=None)
    return replace(record, sources=tuple(sources), notes=tuple(notes))


def _get_corpus_name(paths: Sequence[Path]) -> str:
    if not paths:
        raise InputError("The list of paths is empty; pass a directory, a table or several files.")
    if len(paths) > 1:
        return "The list of files"
    if pan.is_collection(paths[0]):
        raise InputError(
            f"{paths[0]} is a collection of separate PAN problems; "
            f"pass one, such as {pan.list_problems(paths[0])[0]}."
        )
    return "Standard input" if paths[0] == STANDARD_INPUT else str(paths[0])


def _check_text_memory(name: str, files: list[File], binary: bool) -> None:
    """Check before reading. The size of other formats, such as PDF, overstates their text."""
    sizes = (file.size for file in files if binary or file.suffix in (".txt", ""))
    limits.check_memory(name, sum(sizes))


def _has_generic_suffix(file: File) -> bool:
    """Whether the format must be detected from the content."""
    return is_document(file) and file.suffix not in (*EXTRACTORS, ".mbox")


def _read_tables(name: str, files: list[File], options: TableOptions) -> Table | None:
    """Concatenate all tables; None if `files` has no table or has a document."""
    table_files = [file for file in files if file.suffix in TABLE_READERS]
    if not table_files or any(map(is_document, files)):
        return None
    limits.check_corpus_size(name, sum(file.size for file in table_files))
    limits.check_memory(name, sum(file.size for file in files if file.suffix in TEXT_TABLE_READERS))
    tables = {}
    for file in table_files:
        with require_readable(file.id):
            tables[file.id] = TABLE_READERS[file.suffix](file, options)
    table = stack_tables(tables, "file")
    ignored_ids = [file.id for file in files if file.suffix not in TABLE_READERS]
    notes = [f"Left out {id}, which is not a table." for id in ignored_ids]
    notes += [f"{id} has no rows." for id, part in tables.items() if not part.rows]
    return replace(table, notes=(*table.notes, *notes))


def _read_documents(name: str, files: list[File], binary: bool) -> CorpusRecord:
    ids = []
    texts = []
    total_length = 0
    for id, text in _iterate_texts(files, binary):
        ids.append(id)
        texts.append(text)
        total_length += len(text) if isinstance(text, str) else 0
        limits.check_corpus_size(name, total_length)  # Unknown until files are decompressed.
        limits.check_memory(name, total_length)
    usable_mask = [isinstance(text, str) and bool(text) for text in texts]
    return assemble_record(name, texts, ids, *infer_path_labels(ids, usable_mask), binary=binary)


def _iterate_texts(files: list[File], binary: bool) -> Iterator[tuple[str, str | UnreadableError]]:
    for file in files:
        if binary or (is_document(file) and file.suffix != ".mbox"):
            limits.check_document_size(file.id, file.size)
    for file in files:
        try:
            if binary:
                yield file.id, file.read_raw().decode("latin-1")
            elif detect_suffix(file) == ".mbox":
                yield from _iterate_texts(split_mailbox(file), binary)
            else:
                yield file.id, extract_text(file)
        except UnreadableError as error:
            yield file.id, error


def _describe_guessed_encodings(files: list[File]) -> list[str]:
    return [
        f"Read {summarize_ids([file.id for file in files if file.guessed_encoding == encoding])} "
        f"as {encoding}, which is a guess; save as UTF-8 if letters look wrong."
        for encoding in dict.fromkeys(filter(None, (file.guessed_encoding for file in files)))
    ]
