"""XML to an element tree, without loading a DTD or an external entity."""

from html.entities import html5
from xml.etree.ElementTree import Element, TreeBuilder
from xml.parsers import expat

from textnature.io.sources.decoding import UnreadableError

_UNRESOLVED_ENTITY = "\ufffd"


def parse_xml(xml: str) -> Element:
    """The root element, with namespace prefixes removed from tags.

    An entity that the document does not declare is looked up among HTML's, which include the ISO
    sets that most DTDs import. Expat itself limits the expansion of internal entities.
    """
    builder = TreeBuilder()

    def skip_external_entity(*identifiers: str | None) -> int:
        builder.data(_UNRESOLVED_ENTITY)
        return 1  # Success, so parsing continues.

    parser = expat.ParserCreate()
    parser.UseForeignDTD(True)  # An undeclared entity is then skipped instead of being an error.
    parser.buffer_text = True
    parser.StartElementHandler = lambda tag, attributes: builder.start(
        tag.rpartition(":")[2], attributes
    )
    parser.EndElementHandler = lambda tag: builder.end(tag.rpartition(":")[2])
    parser.CharacterDataHandler = builder.data
    parser.SkippedEntityHandler = lambda name, is_parameter: builder.data(
        "" if is_parameter else html5.get(f"{name};", _UNRESOLVED_ENTITY)
    )
    parser.ExternalEntityRefHandler = skip_external_entity
    try:
        parser.Parse(xml.lstrip(), True)
    except expat.ExpatError as error:
        raise UnreadableError(
            f"not well-formed XML at line {error.lineno}: {expat.ErrorString(error.code)}"
        ) from error
    return builder.close()
