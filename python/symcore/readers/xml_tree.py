"""A file as a tree of XML elements. The parser opens no other file or address."""

from xml.etree import ElementTree

from symcore.errors import InputError, option
from symcore.readers.options import Options
from symcore.readers.source import Source


def root_of(source: Source, options: Options) -> ElementTree.Element:
    """The outermost element, with namespaces taken off all names. XML names its own encoding, unless the user does."""
    try:
        root = ElementTree.fromstring((source.data if options.encoding is None else source.text).lstrip())
    except InputError:
        raise
    except (ElementTree.ParseError, LookupError, ValueError) as error:
        raise InputError(
            f"is not whole XML ({str(error)[:100]}); mend it or, if it misnames its encoding, give {option('encoding')}"
        ) from error
    for element in root.iter():
        element.tag = element.tag.rpartition("}")[2]
    return root
