"""The records of an XML file, one at a time, so that memory does not grow with the file."""

from collections.abc import Iterator
from xml.etree.ElementTree import Element, ParseError, iterparse

from protlog.kb.errors import InputError
from protlog.kb.files import FilePath, streaming


def read_elements(path: FilePath, tag: str) -> Iterator[Element]:
    """Each element with this tag, in any namespace. It is emptied when the next is asked for."""
    with streaming(path) as stream:
        try:
            for _, element in iterparse(stream):
                element.tag = element.tag.rpartition("}")[2]
                if element.tag == tag:
                    yield element
                    element.clear()
        except ParseError as error:
            message = f"this XML is damaged or cut short ({error.msg}). Get a whole copy."
            raise InputError(message, path, error.position[0]) from None
