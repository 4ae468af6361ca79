"""Putting some plugins and properties of a pom.xml back as they were."""

import re
from collections.abc import Iterator
from xml.dom import minidom
from xml.dom.minidom import Document, Element, Text
from xml.parsers.expat import ExpatError

# The way down to an element: each one's tag, and for a plugin, profile or execution its name.
_Place = tuple[tuple[str, str], ...]
_Setting = tuple[_Place, Element]


def with_settings(
    plugins: re.Pattern[str], properties: re.Pattern[str] | None, old: str, new: str
) -> str:
    """`new` with those plugins and properties as in `old`. Raises ValueError if it cannot."""

    def settings(parent: Element, place: _Place = ()) -> Iterator[_Setting]:
        for element in _children(parent):
            is_plugin = element.tagName == "plugin" and plugins.search(_name(element))
            is_property = properties and properties.fullmatch(element.tagName)
            if is_plugin or (is_property and not _children(element)):
                yield place, element
            else:
                yield from settings(element, (*place, (element.tagName, _name(element))))

    document, root = _parse(new)
    wanted, present = list(settings(_parse(old)[1])), list(settings(root))
    if _without_layout(wanted) == _without_layout(present):
        return new
    for _, element in present:
        if element.parentNode is not None:
            element.parentNode.removeChild(element)
    for place, element in wanted:
        _reach(document, root, place).appendChild(document.importNode(element, deep=True))
    return document.toxml()


def _parse(text: str) -> tuple[Document, Element]:
    """minidom, because ElementTree would rename the namespaces when it writes."""
    # As bytes, since the file declares its own encoding. An absent file has no settings.
    content = text.encode(errors="surrogateescape") or b"<project/>"
    try:
        document = minidom.parseString(content)
    except (ExpatError, LookupError) as error:
        raise ValueError(error) from None
    assert document.documentElement is not None
    return document, document.documentElement


def _children(parent: Element) -> list[Element]:
    return [node for node in parent.childNodes if isinstance(node, Element)]


def _name(element: Element) -> str:
    if element.tagName not in ("plugin", "profile", "execution"):
        return ""
    labels = [child for child in _children(element) if child.tagName in ("artifactId", "id")]
    texts = [node.data for label in labels for node in label.childNodes if isinstance(node, Text)]
    return "".join(texts).strip()


def _without_layout(settings: list[_Setting]) -> list[tuple[_Place, str]]:
    return [(place, "".join(element.toxml().split())) for place, element in settings]


def _reach(document: Document, element: Element, place: _Place) -> Element:
    """The element at that place. A missing `<build>` or `<properties>` on the way is made."""
    for tag, name in place:
        found = [child for child in _children(element) if child.tagName == tag]
        found = [child for child in found if _name(child) == name]
        if found:
            element = found[0]
        elif name:
            raise ValueError(f"the {tag} {name} is gone")
        else:
            element = element.appendChild(document.createElement(tag))
    return element
