"""What a spreadsheet leaves in a cell in place of a value: an error's name, or a count of days."""

import datetime as dt
import re

# Each language names its errors, nearly all in capitals between # and ! or ?. Only "not available" has no such end.
_ERROR = re.compile(
    r"#[¡¿]?[^\W\d_]{2}[^\W\d]*+(?:/0)?[!?]|#[^\W\d]/[^\W\d]!?|#{5,}|Err:5\d\d"
    r"|#(?:NV|SAKNAS|YOK|PUUTTUU|HIÁNYZIK|NENÍ_K_DISPOZICI|GETTING_DATA)"
)
_SERIAL = re.compile(r"[1-7]\d{4}(?:[.,]\d+)?")  # From 1927 to 2119. A smaller number is more likely a year or a slip.
_ESCAPED = re.compile(r"_x(00[01][0-9A-Fa-f]|005[Ff])_")
EPOCH = dt.datetime(1899, 12, 30)


def is_error_value(text: str) -> bool:
    return text.startswith(("#", "Err:")) and (text == text.upper() or text[0] == "E") and bool(_ERROR.fullmatch(text))


def serial_as_iso(text: str, epoch: dt.datetime) -> str | None:
    if not _SERIAL.fullmatch(text):
        return None
    return (epoch + dt.timedelta(seconds=round(float(text.replace(",", ".")) * 86400))).isoformat()


def unescaped(text: str) -> str:
    """A cell's text with the character for each escape, such as `_x000D_`."""
    return _ESCAPED.sub(lambda found: chr(int(found[1], 16)), text)
