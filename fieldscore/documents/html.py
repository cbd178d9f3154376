"""HTML, as a browser shows it without scripts, and without hidden or struck text. Nothing is fetched."""

import base64
import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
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
# What a style does to text. An element may stand apart from its neighbours, or have its children do so.
_HIDDEN, _RAISED, _KEPT, _APART, _CHILDREN_APART = "hidden", "raised", "preformatted", "apart", "children apart"
_EFFECTS = {
    "display": {"none": _HIDDEN}
    | dict.fromkeys(("block", "inline-block", "list-item", "table-row", "table-cell"), _APART)
    | dict.fromkeys(("flex", "inline-flex", "grid", "inline-grid"), _CHILDREN_APART),
    "float": dict.fromkeys(("left", "right"), _APART),
    "position": dict.fromkeys(("absolute", "fixed"), _APART),
    "visibility": {"hidden": _HIDDEN},
    "text-decoration": {"line-through": _HIDDEN},
    "vertical-align": {"super": _RAISED},
    "white-space": dict.fromkeys(("pre", "pre-wrap", "pre-line"), _KEPT),
}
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
    styles, labels = _styles(tree), dict(_list_labels(tree))
    waiting = [(tree.root, set[str](), False)]  # A node, its parent's effects, and whether this is its end.
    while waiting:
        node, outer, is_end = waiting.pop()
        tag = node.tag or ""
        if tag == "-text":
            text = node.text_content or ""
            layout.write(text if _KEPT in outer else re.sub(r"\s+", " ", text), is_raised=_RAISED in outer)
        elif node.is_element_node and _HIDDEN not in (own := styles[node.mem_id] | outer & {_KEPT, _RAISED}):
            if tag == "table":
                layout.end_table() if is_end else layout.start_table()
            elif tag == "tr":
                layout.end_row() if is_end else layout.start_row()
            elif _BLOCKS.fullmatch(tag):
                layout.end_line()
            elif own & {_APART, _CHILDREN_APART} or _CHILDREN_APART in outer:
                layout.write(" ")
            if not is_end:
                layout.write(labels.get(node.mem_id, ""))
                _start(node, layout, reading)
                children = reversed(list(node.iter(include_text=True)))
                waiting += [(node, outer, True), *((child, own, False) for child in children)]
    title = tree.css_first("head > title")
    body = layout.text()
    return body and "\n".join(filter(None, [title and " ".join(title.text().split()), body]))


def _start(node: Any, layout: Layout, reading: Reading) -> None:
    tag, attributes = node.tag, node.attributes
    if tag in ("td", "th"):
        layout.start_cell(attributes.get("colspan"), attributes.get("rowspan"))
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
    for own in tree.css("ol"):
        items, step = [item for item in own.iter() if item.tag == "li"], -1 if "reversed" in own.attributes else 1
        number = _whole(own.attributes.get("start"), 1 if step > 0 else len(items))
        for item in items:
            number = _whole(item.attributes.get("value"), number)
            yield item.mem_id, f"{numeral(number, _NUMERALS.get(own.attributes.get('type'), ''))}. "
            number += step


def _whole(text: str | None, otherwise: int) -> int:
    return int(text) if text and text.isdecimal() else otherwise


def _styles(tree: Any) -> defaultdict[int, set[str]]:
    """Each element's `_EFFECTS`. It is hidden only if no other rule may show it, as on a screen of another width."""
    css = require("tinycss2", _PURPOSE)
    said: defaultdict[tuple[int, str], set[str]] = defaultdict(set)

    def declared(block: Any) -> dict[str, str]:
        own = (each for each in css.parse_blocks_contents(block) if each.type == "declaration")
        values = {each.lower_name.removesuffix("-line"): css.serialize(each.value).lower().split() for each in own}
        return {
            name: next(filter(None, map(effects.get, values[name])), "")
            for name, effects in _EFFECTS.items()
            if name in values
        }

    rules = [
        (rule, (sheet.attributes.get("media") or "all").lower() == "all")
        for sheet in tree.css("style")
        for rule in css.parse_stylesheet(sheet.text())
    ]
    for rule, is_unconditional in rules:
        if rule.type == "at-rule" and rule.content:
            rules += [(inner, False) for inner in css.parse_rule_list(rule.content)]
        elif rule.type == "qualified-rule" and (properties := declared(rule.content)):
            with suppress(require("selectolax.lexbor", _PURPOSE).SelectolaxError):  # A browser skips it too.
                for node in tree.css(css.serialize(rule.prelude)):
                    for name, effect in properties.items():
                        if is_unconditional or effect != _HIDDEN:
                            said[node.mem_id, name].add(effect)
    for node in tree.css("[style]"):
        said |= {(node.mem_id, name): {effect} for name, effect in declared(node.attributes["style"] or "").items()}
    styles: defaultdict[int, set[str]] = defaultdict(set)
    for (element, _), effects in said.items():
        styles[element] |= effects if len(effects) == 1 else effects - {_HIDDEN}
    for node in tree.css("html, body"):  # A page that hides all of itself until a script has run is meant to be seen.
        styles[node.mem_id].discard(_HIDDEN)
    for selector, effect in ((_UNSEEN, _HIDDEN), ("sup", _RAISED), ("pre, textarea", _KEPT), ("button", _APART)):
        for node in tree.css(selector):
            styles[node.mem_id].add(effect)
    return styles
