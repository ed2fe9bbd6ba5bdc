name: receipt
prompt: |
  Extract the purchase from this note.

  {{.text}}
schema:
  type: object
  required: [shop, prices, total]
  properties:
    shop: {type: string, description: its name}
    prices: {type: array, items: {type: number}, description: one for each item}
    total: {type: number}
max_retries: 1
criteria:
  - grounded: [/shop, /prices]
  - rule: sum(prices) == total
    name: adds_up
    at: /total
    expected: the sum of the prices
