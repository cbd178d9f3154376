vendor: {type: text, description: Who sent the invoice}
number: {type: text, description: The invoice's own number}
issued: {type: date, description: The day on which it was issued}
order: {type: text, description: The buyer's order number}
lines:
  type: list[record]
  description: The goods that are billed
  fields:
    item: text
    quantity: number
    price: {type: number, description: The price of one}
    amount: number
total: {type: number, description: "The amount due, with tax"}
