"""The text that a number format (ECMA-376, 18.8.31) makes of a cell, with English marks and names by default."""

import datetime as dt
import operator
import re
from decimal import ROUND_HALF_UP, Context, Decimal
from functools import lru_cache
from locale import windows_locale
from typing import Any

from babel import Locale
from babel.dates import format_date

_TOKEN = re.compile(r'"[^"]*"|[\\_*].|\[[^\]]*\]|general|am/pm|a/p|e[+-]|y+|m+|d+|h+|s+|.', re.IGNORECASE | re.DOTALL)
_CONDITION = re.compile(r"\[(<=|>=|<>|<|>|=) *(-?\d+(?:\.\d+)?)\]")
_TESTS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge, "=": operator.eq, "<>": operator.ne}
_PADDING = {"0": "0", "#": "", "?": " "}
_LONGEST = 255  # Excel's own limit on a format.
_EXACT = Context(prec=1000, rounding=ROUND_HALF_UP)
_LANGUAGE = re.compile(r"\[\$[^\]-]*-([0-9a-f]{1,8})\]", re.IGNORECASE)
_DATE_PARTS = {"yy": "yy", "yyyy": "yyyy", "m": "M", "mm": "MM", "mmm": "MMM", "mmmm": "MMMM", "mmmmm": "MMMMM"}
_DATE_PARTS |= {"y": "yy", "yyy": "yyyy", "d": "d", "dd": "dd", "ddd": "EEE", "dddd": "EEEE"}


def shown(value: Any, pattern: str) -> str | None:
    """The text that a cell shows. None for a format that is not supported, such as a fraction or another calendar.

    >>> shown(417, '"INV-"00000'), shown(-1200.5, "#,##0.00;(#,##0.00)"), shown(dt.date(2024, 3, 5), "mmm-yy")
    ('INV-00417', '(1,200.50)', 'Mar-24')
    """
    if len(pattern) > _LONGEST or re.search(r"\[(?:dbnum|natnum)", pattern, re.IGNORECASE):
        return None
    sections = _sections(pattern)
    if isinstance(value, int | float):
        text = _number(Decimal(f"{value:.15g}"), sections) if abs(value) < 1e300 else None
    else:
        text = _moment(value, sections[0])
    return text and " ".join(text.split())


def is_percentage(pattern: str) -> bool:
    return "%" in pattern and "%" in _sections(pattern)[0]


@lru_cache(256)
def _sections(pattern: str) -> list[list[str]]:
    sections: list[list[str]] = [[]]
    for token in _TOKEN.findall(pattern):
        if token == ";":
            sections.append([])
        else:
            sections[-1].append(token)
    return sections[:3]  # The fourth is for text.


def _literal(token: str) -> str:
    if token.startswith("[$"):
        return token[2:-1].partition("-")[0]
    return {'"': token[1:-1], "\\": token[1:], "_": " ", "*": "", "[": ""}.get(token[0], token)


def _section_for(number: Decimal, sections: list[list[str]]) -> tuple[list[str], bool]:
    """The section, and whether a minus is put before it."""
    conditions = [next(filter(None, map(_CONDITION.fullmatch, section)), None) for section in sections]
    if any(conditions):
        fitting = (
            section
            for section, test in zip(sections, conditions, strict=True)
            if not test or _TESTS[test[1]](number, Decimal(test[2]))
        )
        section = next(fitting, ["General"])
        return section, number < 0 and not {"-", "(", "\\-", "\\("}.intersection(section)
    at = 1 if number < 0 else 2 if number == 0 else 0
    return (sections[at], False) if at < len(sections) and "@" not in sections[at] else (sections[0], number < 0)


def _number(number: Decimal, sections: list[list[str]]) -> str | None:
    tokens, is_negative = _section_for(number, sections)
    number, sign = abs(number), "-" if is_negative else ""
    places = [at for at, token in enumerate(tokens) if token in _PADDING]
    out = list(map(_literal, tokens))
    if not places:
        plain = f"{number.normalize():f}"
        return sign + "".join(
            plain if token.lower() in ("general", "@") else text for token, text in zip(tokens, out, strict=True)
        )
    if "/" in tokens and {"?", "#"}.intersection(tokens):
        return None
    end = next((at for at, token in enumerate(tokens) if token.lower() in ("e+", "e-")), len(tokens))
    point = tokens.index(".") if "." in tokens[:end] else end
    whole, fraction = [at for at in places if at < point], [at for at in places if point < at < end]
    is_grouped = False
    for at in range(places[0], end):
        if tokens[at] == ",":
            out[at] = ""
            if whole and at < whole[-1]:
                is_grouped = True
            else:
                number /= 1000
    number *= 100 ** tokens.count("%")
    step = Decimal(1).scaleb(-len(fraction))
    if end < len(tokens):
        if len(whole) != 1:
            return None
        power = Context(len(fraction) + 1, ROUND_HALF_UP).plus(number).adjusted() if number else 0
        number = number.scaleb(-power)
        out[end] = tokens[end][0] + ("-" if power < 0 else tokens[end][1].strip("-"))
        _place(str(abs(power)), [at for at in places if at > end], tokens, out)
    rounded = number.quantize(step, context=_EXACT)
    before, _, after = f"{rounded:f}".partition(".")
    before, after = before.lstrip("0"), after.rstrip("0")
    if whole:
        _place(before, whole, tokens, out, is_grouped)
    elif point < end:
        out[point] = f"{before}."
    for nth, at in enumerate(fraction):
        out[at] = after[nth : nth + 1] or _PADDING[tokens[at]]
    return (sign if rounded else "") + "".join(out)


def _place(digits: str, places: list[int], tokens: list[str], out: list[str], is_grouped: bool = False) -> None:
    """Put digits into the format's places from the right. The first place takes all that are left."""
    marks = list(digits[::-1]) + [_PADDING[tokens[at]] for at in places[::-1][len(digits) :]]
    if is_grouped:
        marks = [f"{mark}," if nth > 0 and nth % 3 == 0 and mark.isdigit() else mark for nth, mark in enumerate(marks)]
    for nth, at in enumerate(reversed(places)):
        out[at] = "".join(reversed(marks[nth:])) if at == places[0] else marks[nth]


def _language(tokens: list[str]) -> Locale | None:
    code = next((int(found[1], 16) for found in map(_LANGUAGE.fullmatch, tokens) if found), 0x409)
    if code >> 16:  # Another calendar, or other digits.
        return None
    try:
        return Locale.parse(windows_locale.get(code, "en"))
    except Exception:  # Windows knows languages that babel does not.
        return None


def _moment(value: Any, tokens: list[str]) -> str | None:
    day_one = dt.datetime(1899, 12, 31)
    if isinstance(value, dt.timedelta):
        if not 0 <= value.days < 10**6:
            return None
        value = day_one + value
    elif isinstance(value, dt.time):
        value = dt.datetime.combine(day_one, value)
    elif not isinstance(value, dt.datetime):
        value = dt.datetime.combine(value, dt.time())
    codes = [token.lower() for token in tokens]
    if not (language := _language(tokens)) or {"e", "g", "b", "a", "0"}.intersection(codes):
        return None
    units = {at: code.strip("[]")[0] for at, code in enumerate(codes) if re.fullmatch(r"\[?([ymdhs])\1*\]?", code)}
    order, out = list(units), list(map(_literal, tokens))
    hour = (value.hour - 1) % 12 + 1 if {"am/pm", "a/p"}.intersection(codes) else value.hour
    for nth, at in enumerate(order):
        code, unit = codes[at], units[at]
        beside = (units[order[nth - 1]] if nth else "", units[order[nth + 1]] if nth + 1 < len(order) else "")
        if code.startswith("["):
            count = int((value - day_one).total_seconds()) // {"h": 3600, "m": 60}.get(unit, 1)
            out[at] = str(count).zfill(len(code) - 2)
        elif unit in "hs" or (code in ("m", "mm") and (beside[0] == "h" or beside[1] == "s")):
            out[at] = str({"h": hour, "m": value.minute, "s": value.second}[unit]).zfill(min(len(code), 2))
        else:
            out[at] = format_date(value, _DATE_PARTS.get(code) or _DATE_PARTS[code[:4]], language)
    for at, code in enumerate(codes):
        if code in ("am/pm", "a/p"):
            out[at] = (code.upper() if code == "am/pm" else tokens[at]).split("/")[value.hour >= 12]
    return "".join(out)
