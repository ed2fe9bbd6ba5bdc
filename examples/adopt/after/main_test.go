package main

import (
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/redraft-go/redraft/internal/testing/expect"
)

func Example() {
	main()
	// Output: answer: "Within 30 days.", error: <nil>
}

func TestTheDiffIsThreeLines(t *testing.T) {
	var files [2][]string
	for i, name := range []string{"../before/main.go", "main.go"} {
		source, err := os.ReadFile(name)
		expect.NoError(t, err)
		files[i] = strings.Split(string(source), "\n")
	}
	differing := 0
	for i, lines := range files {
		for _, line := range lines {
			if !slices.Contains(files[1-i], line) {
				differing++
			}
		}
	}
	expect.Equal(t, "lines added or removed", differing, 3)
}
