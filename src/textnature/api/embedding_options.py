"""The parameters `encoder` and `vectors`, which imply the embedding measure."""

from textnature.exceptions import InputError
from textnature.feature_extraction.encoder_source import EncoderName
from textnature.feature_extraction.encoder_vectors import VectorsLike
from textnature.measures.registry import parse_measure


def resolve_measure(
    measure: str | None, encoder: EncoderName | None, vectors: VectorsLike | None = None
) -> str | None:
    """`measure`, or the one that `encoder` or `vectors` implies."""
    if encoder is None and vectors is None:
        return measure
    if encoder is not None and vectors is not None:
        raise InputError("`vectors` replaces the encoder; omit `encoder` or `vectors`.")
    if measure is not None and parse_measure(measure).name != "embedding":
        name = "vectors" if encoder is None else "encoder"
        raise InputError(
            f"`{name}` applies to the embedding measure, not {measure}; omit `measure`."
        )
    return "embedding"


def resolve_keep_shared_text(keep_shared_text: bool, vectors: VectorsLike | None) -> bool:
    """Nothing is removed with `vectors`: that could make texts identical that they tell apart."""
    return keep_shared_text or vectors is not None
