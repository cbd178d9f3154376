"""HTML, as a browser shows it without scripts, and without hidden or struck text. Nothing is fetched."""

import base64
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import count
from typing import Any

from fieldscore.core.base.errors import require
from fieldscore.core.grounding.pages import Page
from fieldscore.documents import images
from fieldscore.documents.layout import Layout
from fieldscore.documents.numbering import numeral
from fieldscore.documents.reading import Reading
from fieldscore.documents.symbols import TICKED, UNTICKED
from fieldscore.documents.texts import read_text

_PURPOSE = "Reading HTML"
_UNSEEN = "script, style, template, title, [hidden], del, s, strike, dialog:not([open]), datalist"
_HIDING = {"display": "none", "visibility": "hidden", "text-decoration": "line-through"}
_BLOCKS = re.compile(
    r"address|article|aside|blockquote|br|caption|d[dlt]|details|div|fieldset|figcaption|figure|footer|form|h[1-6r]|"
    r"header|legend|li|main|nav|[ou]l|option|p|pre|section|summary|text|textarea"
)
_NUMERALS = {"a": "lowerLetter", "A": "upperLetter", "i": "lowerRoman", "I": "upperRoman"}


def pages(reading: Reading) -> list[Page]:
    return [Page(text_of(read_text(reading, may_declare=True), reading))]


def text_of(markup: str, reading: Reading) -> str:
    # XHTML closes a script or a title in its own tag, where HTML would take the rest of the file for its content.
    markup = re.sub(r"<(?:script|style|title|textarea)\b[^<>]*/>", "", markup)
    tree, layout = require("selectolax.lexbor", _PURPOSE).LexborHTMLParser(markup), Layout()
    hidden, labels = _hidden(tree), dict(_list_labels(tree))
    waiting = [(tree.root, False, False)]  # A node, whether it is preformatted, and whether this is its end.
    while waiting:
        node, is_kept, is_end = waiting.pop()
        tag = node.tag or ""
        if tag == "-text":
            text = node.text_content or ""
            layout.write(text if is_kept else re.sub(r"\s+", " ", text), is_raised=node.parent.tag == "sup")
        elif node.is_element_node and node.mem_id not in hidden:
            if tag == "table":
                layout.end_table() if is_end else layout.start_table()
            elif tag == "tr":
                layout.end_row()
            elif _BLOCKS.fullmatch(tag):
                layout.end_line()
            if not is_end:
                layout.write(labels.get(node.mem_id, ""))
                _start(node, layout, reading)
                children = reversed(list(node.iter(include_text=True)))
                waiting += [(node, is_kept, True), *((child, is_kept or tag == "pre", False) for child in children)]
    title = tree.css_first("head > title")
    body = layout.text()
    return body and "\n".join(filter(None, [title and " ".join(title.text().split()), body]))


def _start(node: Any, layout: Layout, reading: Reading) -> None:
    tag, attributes = node.tag, node.attributes
    if tag in ("td", "th"):
        layout.start_cell(attributes.get("colspan"))
    elif tag == "option" and "selected" in attributes:
        layout.write(f"{TICKED} ")
    elif tag == "input":
        if (kind := (attributes.get("type") or "").lower()) in ("checkbox", "radio"):
            layout.write(f" {TICKED if 'checked' in attributes else UNTICKED} ")
        elif kind not in ("hidden", "password"):
            layout.write(f" {attributes.get('value') or ''} ")
    elif tag in ("img", "image", "iframe", "frame", "embed", "object"):
        source = next(filter(None, map(attributes.get, ("src", "href", "xlink:href", "data"))), "")
        if (found := re.match(r"\s*data:image/[^,]*;base64,", source)) is None:
            reading.notes.append("a picture or frame that is in another file was not read")
        else:
            layout.write_lines(images.text_in(reading, base64.b64decode(f"{source[found.end() :]}==")))


def _list_labels(tree: Any) -> Iterator[tuple[int, str]]:
    for items in tree.css("ol"):
        start, style = items.attributes.get("start") or "", _NUMERALS.get(items.attributes.get("type"), "")
        numbers = count(int(start) if start.isdecimal() else 1)
        yield from ((item.mem_id, f"{numeral(next(numbers), style)}. ") for item in items.iter() if item.tag == "li")


def _hidden(tree: Any) -> set[int]:
    """The elements that a rule hides, unless another rule may show them, as on a screen of another width."""
    css = require("tinycss2", _PURPOSE)
    said: dict[tuple[int, str], bool] = {}

    def declared(block: Any) -> dict[str, bool]:
        """Whether each property that could hide an element does."""
        own = (each for each in css.parse_blocks_contents(block) if each.type == "declaration")
        values = {each.lower_name.removesuffix("-line"): css.serialize(each.value).lower() for each in own}
        return {name: hiding in values[name].split() for name, hiding in _HIDING.items() if name in values}

    rules = [(rule, True) for sheet in tree.css("style") for rule in css.parse_stylesheet(sheet.text())]
    for rule, is_unconditional in rules:
        if rule.type == "at-rule" and rule.content:
            rules += [(inner, False) for inner in css.parse_rule_list(rule.content)]
        elif rule.type == "qualified-rule" and (properties := declared(rule.content)):
            with suppress(require("selectolax.lexbor", _PURPOSE).SelectolaxError):  # A browser skips it too.
                for node in tree.css(css.serialize(rule.prelude)):
                    for name, hides in properties.items():
                        if is_unconditional or not hides:
                            said[node.mem_id, name] = said.get((node.mem_id, name), True) and hides
    for node in tree.css("[style]"):
        said |= {(node.mem_id, name): hides for name, hides in declared(node.attributes["style"] or "").items()}
    # A page that hides all of itself until a script has run is meant to be seen.
    hidden = {node for (node, _), hides in said.items() if hides} - {node.mem_id for node in tree.css("html, body")}
    return hidden | {node.mem_id for node in tree.css(_UNSEEN)}
