criteria:
  - one_of: [positive, negative]
