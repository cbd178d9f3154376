"""The numbers of a list's items, which Word and HTML keep out of the text."""

import re
from collections import defaultdict
from xml.etree.ElementTree import Element

from fieldscore.documents.symbols import symbol

_ROMAN = {"m": 1000, "cm": 900, "d": 500, "cd": 400, "c": 100, "xc": 90, "l": 50, "xl": 40}
_ROMAN |= {"x": 10, "ix": 9, "v": 5, "iv": 4, "i": 1}


def numeral(number: int, style: str) -> str:
    """A number in one of Word's styles. Any but these is written in digits.

    >>> numeral(14, "upperRoman"), numeral(28, "lowerLetter"), numeral(3, "decimalZero")
    ('XIV', 'bb', '03')
    """
    text = "" if style == "none" else f"{number:02}" if style == "decimalZero" else str(number)
    if style.endswith("Letter") and 0 < number < 4000:
        text = chr(ord("a") + (number - 1) % 26) * ((number + 25) // 26)
    elif style.endswith("Roman") and 0 < number < 4000:
        text = ""
        for letters, worth in _ROMAN.items():
            text, number = text + letters * (number // worth), number % worth
    return text.upper() if style.startswith("upper") else text


def setting(element: Element | None, path: str, otherwise: str = "") -> str:
    """The `val` of an element in a Word file. A switch with no `val` is on."""
    found = None if element is None else element.find(path)
    return otherwise if found is None else found.get("val", "1")


class WordNumbering:
    """Counts a document's numbered paragraphs (ECMA-376, 17.9)."""

    def __init__(self, definitions: Element) -> None:
        self._lists = {each.get("numId"): each for each in definitions.iter("num")}
        self._schemes = {each.get("abstractNumId"): each for each in definitions.iter("abstractNum")}
        self._by_style = {setting(each, "styleLink"): each for each in self._schemes.values()}
        self._counts: defaultdict[Element, dict[int, int]] = defaultdict(dict)  # Lists of one scheme count together.
        self._restarted: set[tuple[str, int]] = set()

    def next(self, list_id: str, level: str, style: str) -> str:
        """The label of the next paragraph of a list. Without a level, the paragraph's style says which it is."""
        own = self._lists.get(list_id)
        if own is None or (scheme := self._schemes.get(setting(own, "abstractNumId"))) is None:
            return ""
        scheme = self._by_style.get(setting(scheme, "numStyleLink", "\0"), scheme)
        levels = {int(each.get("ilvl", 0)): each for each in (*scheme.iter("lvl"), *own.iter("lvl"))}
        at = int(level or next((at for at, each in levels.items() if style and setting(each, "pStyle") == style), 0))
        counts = self._counts[scheme]

        def count(depth: int) -> int:
            return counts.setdefault(depth, int(setting(levels.get(depth), "start", "0")))

        restart = setting(own, f"lvlOverride[@ilvl='{at}']/startOverride")
        if restart and (list_id, at) not in self._restarted:
            self._restarted.add((list_id, at))
            counts[at] = int(restart)
        else:
            counts[at] = counts[at] + 1 if at in counts else count(at)
        for deeper in [each for each in counts if at < int(setting(levels.get(each), "lvlRestart", str(each)))]:
            del counts[deeper]
        if setting(levels.get(at), "numFmt") == "bullet":  # It says something only in a checklist.
            mark, font = setting(levels[at], "lvlText")[:1] or " ", next(levels[at].iter("rFonts"), Element(""))
            mark = symbol(font.get("ascii", ""), mark) or mark
            return mark if mark in "☐☑☒✓✗" else ""

        def written(found: re.Match[str]) -> str:
            depth, is_legal = int(found[1]) - 1, setting(levels.get(at), "isLgl") == "1"
            return numeral(count(depth), "decimal" if is_legal else setting(levels.get(depth), "numFmt"))

        return re.sub(r"%([1-9])", written, setting(levels.get(at), "lvlText"))
