"""The table in a Parquet file."""

from typing import Any

from textnature.io.sources import limits
from textnature.io.sources.decoding import UnreadableError, require_extra
from textnature.io.sources.files import File
from textnature.io.tables.cells import format_cell
from textnature.io.tables.table import Table


def read_parquet(file: File) -> Table:
    with require_extra("parquet"):
        import pyarrow
        from pyarrow.parquet import ParquetFile
    try:
        parquet = ParquetFile(pyarrow.BufferReader(file.read_bytes()))
        limits.check_document_count(file.id, parquet.metadata.num_rows)
        records = []
        byte_count = 0
        for batch in parquet.iter_batches(batch_size=256, use_threads=False):
            byte_count += batch.nbytes
            limits.check_corpus_size(file.id, byte_count)
            records += _convert_batch(batch).to_pylist()
    except (pyarrow.ArrowException, OSError, ValueError, OverflowError) as error:
        raise UnreadableError("not a Parquet file, or a damaged one") from error
    return Table.from_records(records, format_cell)


def _convert_batch(batch: Any) -> Any:
    """Python has no nanoseconds, so times that need them are requested as text."""
    import pyarrow

    try:
        return batch.cast(pyarrow.schema(_convert_field(field, False) for field in batch.schema))
    except pyarrow.ArrowInvalid:
        return batch.cast(pyarrow.schema(_convert_field(field, True) for field in batch.schema))


def _convert_field(field: Any, times_as_text: bool) -> Any:
    import pyarrow
    from pyarrow import types

    data_type = field.type
    if getattr(data_type, "unit", None) == "ns":
        if times_as_text:
            data_type = pyarrow.string()
        elif types.is_timestamp(data_type):
            data_type = pyarrow.timestamp("us", data_type.tz)
        elif types.is_duration(data_type):
            data_type = pyarrow.duration("us")
        else:
            data_type = pyarrow.time64("us")
    elif types.is_float32(data_type):  # As a Python float, 0.1 would gain digits.
        data_type = pyarrow.string()
    elif types.is_struct(data_type):
        data_type = pyarrow.struct(_convert_field(member, times_as_text) for member in data_type)
    elif (types.is_list(data_type) or types.is_large_list(data_type)) and not types.is_floating(
        data_type.value_type
    ):
        data_type = pyarrow.large_list(_convert_field(data_type.value_field, times_as_text))
    return field.with_type(data_type)
