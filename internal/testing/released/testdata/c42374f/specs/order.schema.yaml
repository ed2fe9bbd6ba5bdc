type: object
x-owner: billing
required: [lines, net, tax, ordered, due, quote, note]
properties:
  lines:
    type: array
    items:
      type: object
      required: [sku, qty, price, amount]
      properties:
        sku: {type: string}
        qty: {type: integer, minimum: 1}
        price: {type: number}
        amount: {type: number}
  net: {type: number}
  tax: {type: string}
  discount: {type: number}
  ordered: {type: string, format: date}
  due: {type: string, format: date}
  buyer: {type: string, x-grounded: true}
  quote: {type: string}
  note: {type: string}
