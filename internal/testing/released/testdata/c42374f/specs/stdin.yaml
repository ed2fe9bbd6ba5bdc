criteria:
  - {command: [gofmt, -e], dir: ., name: syntax}
