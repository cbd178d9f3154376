"""Boxes, ticks and bullets that a symbol font stores under codes of its own."""

TICKED, UNTICKED = "[x]", "[ ]"
_FONTS = {
    "wingdings": {0xFE: "☑", 0xFD: "☒", 0x78: "☒", 0xFC: "✓", 0xFB: "✗", 0xA4: "◉", 0xA1: "○", 0x6D: "○", 0xD8: "➢"}
    | dict.fromkeys((0xA8, 0x6F, 0x70, 0x71, 0x72), "☐")
    | dict.fromkeys((0x6C, 0x6E, 0x76, 0x9F, 0xA7), "•"),
    "wingdings2": {0x52: "☑", 0x50: "✓", 0x4F: "✗", 0xA3: "☐", 0x2A: "☐"} | dict.fromkeys((0x51, 0x53, 0x54), "☒"),
    "symbol": {0xB7: "•", 0xB0: "°", 0xB1: "±", 0xB4: "×", 0xA3: "≤", 0xB3: "≥", 0x6D: "μ", 0x57: "Ω", 0xD6: "√"}
    | {code: chr(code) for code in b" !#%&()+,-./0123456789:;<=>?[]_{|}"},
}


def symbol(font: str, character: str) -> str | None:
    """What a character shows in this font, or None if that is not known. Codes may be moved to U+F000."""
    name, code = font.rpartition("+")[2].lower().replace(" ", "").partition("-")[0].removesuffix("mt"), ord(character)
    return _FONTS.get(name, {}).get(code - 0xF000 if code >= 0xF000 else code)
