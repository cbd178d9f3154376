"""A made-up order as a PDF, whose words are at known places."""

from fpdf import FPDF

WIDTH, HEIGHT = 600, 800
LINE = {"part": "text", "colour": "text", "qty": "number", "price": "number"}
SCHEMA = {"number": "text", "total": "number", "lines": {"type": "list[record]", "fields": LINE}}
PARTS = ("Anvil", "Bolt", "Clamp", "Drill", "Easel", "Funnel")
LINES = [{"part": part, "colour": "grey", "qty": 31 + at, "price": 100.25 + at} for at, part in enumerate(PARTS)]
GOLD = {"number": "ORD-7741", "total": 615.5, "lines": LINES}


def line_y(at):
    """The baseline of a line item, which is on page 2."""
    return 200 + 60 * at


def write_order(path, *, pages=2):
    """Page 1 has the number, and at its foot a reference. Page 2 has the lines, the total, and the cash below it."""
    pdf = FPDF(unit="pt", format=(WIDTH, HEIGHT))
    pdf.set_font("helvetica", size=12)
    pdf.add_page()
    pdf.text(60, 80, "Order number ORD-7741")
    pdf.text(60, 400, "Call 555 or write to box 555")
    pdf.text(60, 430, "Gate 555")
    pdf.text(60, 740, "Your reference REF-9920")
    pdf.add_page()
    rows = {170: LINE, **{line_y(at): line.values() for at, line in enumerate(LINES)}}
    for y, cells in (rows | {640: ("Total", "", "", "615.50"), 660: ("Cash", "", "", "700.00")}).items():
        for column, cell in enumerate(cells):
            pdf.text(60 + 130 * column, y, str(cell))
    for _ in range(pages - 2):
        pdf.add_page()
        pdf.text(60, 80, "Terms of sale")
    path.parent.mkdir(exist_ok=True)
    pdf.output(path)
    return path


def with_line(at, **changes):
    return GOLD | {"lines": [line | changes if own == at else line for own, line in enumerate(LINES)]}
