"""Word's and Excel's zip of XML parts, and their drawings. Namespaces are dropped, so Strict Open XML reads too."""

import posixpath
import re
import zipfile
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import IO
from urllib.parse import unquote
from xml.etree.ElementTree import Element, fromstring

from fieldscore.core.base.limits import MAX_DOCUMENT_BYTES, MAX_FILE_BYTES
from fieldscore.core.grounding.pages import UnreadableError
from fieldscore.documents import images
from fieldscore.documents.reading import Reading

_COMPOUND_FILE = b"\xd0\xcf\x11\xe0"  # What Office wraps an encrypted file in, and its old formats.
_UNITS_A_POINT = 12_700


@dataclass
class Part:
    archive: zipfile.ZipFile
    name: str

    @cached_property
    def root(self) -> Element:
        root = fromstring(self.read())
        for element in root.iter():
            element.tag = element.tag.rpartition("}")[2]
            element.attrib = {name.rpartition("}")[2]: value for name, value in element.items()}
        return root

    def read(self) -> bytes:
        return self.archive.read(self.name)

    @cached_property
    def _links(self) -> dict[str | None, tuple[str, "Part"]]:
        folder, name = posixpath.split(self.name)
        members = {each.lower(): each for each in self.archive.namelist()}
        listing, links = members.get(posixpath.join(folder, "_rels", f"{name}.rels").lower()), {}
        for link in Part(self.archive, listing).root if listing else ():
            target = posixpath.normpath(posixpath.join(folder, unquote(link.get("Target", "")))).lstrip("/")
            if member := members.get(target.lower()):
                links[link.get("Id")] = link.get("Type", "").rpartition("/")[2], Part(self.archive, member)
        return links

    def linked(self, link: str | None) -> "Part | None":
        return self._links[link][1] if link in self._links else None

    def related(self, kind: str) -> list["Part"]:
        return [part for own, part in self._links.values() if own == kind]


def main_part(file: IO[bytes], format_name: str) -> Part:
    """Refuses an archive that is too large once unpacked. zipfile never unpacks more than a member declares."""
    if file.read(len(_COMPOUND_FILE)) == _COMPOUND_FILE:
        raise UnreadableError(
            "its file is encrypted, or in an old format", f"Save it as {format_name} with no password"
        )
    members = (archive := zipfile.ZipFile(file)).infolist()
    markup = [each for each in members if "/media/" not in each.filename or each.filename.endswith(".xml")]
    for counted, limit in ((markup, MAX_FILE_BYTES), (members, MAX_DOCUMENT_BYTES)):
        if sum(each.file_size for each in counted) > limit:
            raise UnreadableError(f"its file is larger than {limit >> 20} MiB once unpacked", "Split it")
    return Part(archive, "").related("officeDocument")[0]


def drawn_text(reading: Reading, part: Part, drawing: Element) -> Iterator[str]:
    """The writing in a drawing's pictures, charts and diagrams. Its text boxes are the caller's to read."""
    for element in _outside_text_boxes(drawing):
        if element.tag in ("blipFill", "imagedata"):
            link = element.get("id") if (blip := element.find("blip")) is None else blip.get("embed")
            if (picture := part.linked(link)) is None:
                reading.notes.append("a picture that is in another file was not read")
                continue
            cut = next(element.iter("srcRect"), Element(""))
            margins = [float(cut.get(side, "0").replace("%", "e3")) / 100_000 for side in "ltrb"]
            yield images.text_in(reading, picture.read(), _area(drawing), margins)
        elif element.tag in ("chart", "relIds") and (own := part.linked(element.get("id") or element.get("dm"))):
            for each in own.root.iter():
                if each.tag in ("p", "strCache", "numCache"):
                    texts = (inner.text or "" for inner in each.iter() if inner.tag in ("t", "v"))
                    yield ("" if each.tag == "p" else " | ").join(texts)


def _outside_text_boxes(element: Element) -> Iterator[Element]:
    yield element
    for child in element:
        if child.tag not in ("txbxContent", "Fallback"):
            yield from _outside_text_boxes(child)


def _area(drawing: Element) -> float | None:
    """In square points, if the drawing says."""
    for element in drawing.iter():
        if element.get("cx") and element.get("cy"):
            return int(element.attrib["cx"]) * int(element.attrib["cy"]) / _UNITS_A_POINT**2
        if len(sides := re.findall(r"(?<!-)(?:width|height):([\d.]+)pt", element.get("style", ""))) == 2:
            return float(sides[0]) * float(sides[1])
    return None
