version: "2"
linters:
  default: standard
  enable:
    - errorlint
    - misspell
    - nilerr
    - revive
    - unconvert
  settings:
    misspell:
      # Tests hold misspelt keys and values on purpose.
      mode: restricted
      ignore-rules: [payed]
  exclusions:
    presets:
      - std-error-handling
    rules:
      # Apps still use llms.Model's deprecated Call, so the tests must too.
      - path: _test\.go$
        text: 'SA1019: .*\.Call is deprecated'
formatters:
  enable:
    - gofmt
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
