name: code
criteria:
  - fenced: go
  - command: [gofmt, -e, main.go]
    name: syntax
    file: main.go
    files: {go.mod: "module sample\n"}
    env: {GOTOOLCHAIN: local}
    timeout: 1m
    keep_fence: false
  - judge: The package is named for what it does.
    name: naming
    threshold: 0.7
