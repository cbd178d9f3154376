"""Invoices with line items. The distractors include an order date, and a quotation's number."""

from datetime import timedelta

from fieldscore.families._family import Json, exact, field, with_fields
from fieldscore.families._generated.writer import Document, Writer, fact, yes_or_no

_GOODS = (
    "Copy paper", "Toner cartridge", "Desk lamp", "Safety gloves", "Pallet wrap", "Network cable", "Coffee beans",
    "Hex bolts", "Site survey", "Window cleaning", "Oak shelf", "Label printer", "First aid kit", "Floor sealant",
)  # fmt: skip
_TRADES = ("Supplies Ltd", "Trading Co", "Tools GmbH", "& Sons", "Services LLC", "Wholesale")
_CURRENCIES = (("USD", "US$"), ("EUR", "€"), ("GBP", "£"))


def _fields() -> Json:
    return {
        "invoice_number": field("text", "The invoice's own number."),
        "seller": with_fields(
            "record",
            "The business that is to be paid.",
            {"name": field("text", "Its name."), "tax_id": field("text", "Its VAT or tax number. Not the buyer's.")},
        ),
        "issue_date": field("date", "The day on which the invoice was issued."),
        "due_date": field("date", "The day by which it must be paid, stated or following from the payment terms."),
        "purchase_order": field("text", "The buyer's purchase order number."),
        "currency": field("text", "The currency's ISO code.", choices=[code for code, _ in _CURRENCIES]),
        "lines": with_fields(
            "list[record]",
            "The goods and services charged for, without shipping.",
            {
                "item": field("text", "The item's name."),
                "quantity": exact("number", "How many are charged for."),
                "unit_price": field("number", "The price of one.", decimals=2),
            },
        ),
        "shipping": field("number", "The charge for shipping, if one is given.", decimals=2),
        "discount_percent": exact("number", "The discount taken off this invoice, in percent."),
        "total": field("number", "The invoice's total, after any discount and shipping.", decimals=2),
        "paid": field("boolean", "Whether this invoice has been paid, if it says."),
    }


def _table(writer: Writer, lines: list[tuple[str, int, int]]) -> str:
    head, row = writer.pick(
        (
            ("Item | Qty | Unit price | Amount", "{0} | {1} | {2} | {3}"),
            ("Qty  Description          Each       Amount", "{1:<4} {0:<20} {2:<10} {3}"),
            ("Charged:", "{1} x {0} at {2} each = {3}"),
            ("Items", "{0} ({1} @ {2}) ... {3}"),
        )
    )
    rows = (row.format(item, count, _amount(price), _amount(count * price)) for item, count, price in lines)
    return "\n".join((head, *rows))


def _amount(cents: int) -> str:
    return f"{cents // 100:,}.{cents % 100:02}"


def write(writer: Writer) -> Document:
    seller, buyer = (f"{place} {writer.pick(_TRADES)}" for place in writer.places(2))
    currency, symbol = writer.pick(_CURRENCIES)
    sign = writer.pick((symbol, f"{currency} "))
    invoice, issued, terms = writer.code("INV", "F", "R"), writer.day(), writer.pick((7, 14, 30, 45))
    due = writer.maybe(0.5, issued + timedelta(days=terms))
    order, tax_id = (
        writer.maybe(0.4, writer.code("PO", "P")),
        writer.maybe(0.4, f"GB{writer.between(10**8, 10**9 - 1)}"),
    )
    lines = [(item, writer.between(1, 24), writer.between(150, 42_000)) for item in writer.some(_GOODS, 1, 4)]
    shipping, discount = writer.maybe(0.3, writer.between(8, 90) * 50), writer.maybe(0.3, writer.pick((2, 5, 10, 12)))
    subtotal = sum(count * price for _, count, price in lines)
    total = subtotal - (subtotal * (discount or 0) + 50) // 100 + (shipping or 0)
    paid = writer.maybe(0.35, writer.chance(0.5))
    if due and writer.chance(0.4):
        deadline = fact(f"{terms} days from issue", "Terms|Payment terms", "Payment terms are {}.")
    else:
        deadline = fact(due and writer.date(due), "Due|Pay by|Due date", "Payment is due by {}.", "The due date is {}.")
    ordered = writer.date(issued - timedelta(days=writer.between(2, 20)))
    details = [
        fact(invoice, "Invoice no.|Invoice #|Invoice number", "This is invoice {}.", "Our invoice number is {}."),
        fact(buyer, "Bill to|Customer|Sold to", "The invoice is made out to {}.", "The customer is {}."),
        fact(writer.date(issued), "Invoice date|Issued", "The invoice was issued on {}.", "The invoice is dated {}."),
        deadline,
        fact(order, "Your order|PO number", "It covers your purchase order {}.", "Your order number is {}."),
        fact(tax_id, "Our VAT no.|Seller tax ID", "Our VAT number is {}.", "We are registered for tax as {}."),
        yes_or_no(
            paid,
            "Paid|Payment received",
            ("This invoice has been settled in full.", "We have received your payment for this invoice."),
            ("This invoice is still unpaid.", "We have had no payment for this invoice yet."),
        ),
        fact(
            writer.maybe(0.7, ordered), "Order date|Ordered", "You placed the order on {}.", "We took the order on {}."
        ),
        fact(writer.maybe(0.4, writer.code("Q")), "Our quote|Quotation", "Prices follow our quotation {}."),
        fact(writer.maybe(0.35, f"DE{writer.between(10**8, 10**9 - 1)}"), "Customer VAT no.", "Your VAT number is {}."),
        fact(writer.maybe(0.3, "15%"), "Offer for next order", "Order again this month and get {} off."),
        fact(writer.maybe(0.25, writer.code("INV")), "Last invoice (paid)", "Thank you for paying last month's {}."),
    ]
    sums = [
        f"Subtotal {sign}{_amount(subtotal)}",
        discount and writer.pick((f"Less {discount}% discount", f"Discount applied: {discount} percent")),
        shipping and f"{writer.pick(('Shipping', 'Delivery charge', 'Freight'))} {sign}{_amount(shipping)}",
        f"{writer.pick(('Total', 'TOTAL', 'Invoice total', 'Grand total'))} {sign}{_amount(total)}",
    ]
    body = (writer.lay_out(details), _table(writer, lines), "\n".join(line for line in sums if isinstance(line, str)))
    parts = (
        ("Hello,", *body, f"Regards,\nAccounts, {seller}")
        if writer.layout == "letter"
        else (f"{seller}\nINVOICE", *body)
    )
    values = {
        "invoice_number": invoice,
        "seller": {"name": seller, "tax_id": tax_id},
        "issue_date": issued.isoformat(),
        "due_date": due and due.isoformat(),
        "purchase_order": order,
        "currency": currency,
        "lines": [{"item": item, "quantity": count, "unit_price": price / 100} for item, count, price in lines],
        "shipping": shipping and shipping / 100,
        "discount_percent": discount,
        "total": total / 100,
        "paid": paid,
    }
    return Document("\n\n".join(parts), writer.layout, _fields(), values)
