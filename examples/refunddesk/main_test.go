package main

import (
	"os"
	"testing"
)

// TestMain lets the test's own program serve as the workers.
func TestMain(m *testing.M) {
	if os.Getenv(folderVariable) != "" {
		main()
		return
	}
	os.Exit(m.Run())
}

func Example() {
	main()
	// Output:
	// worker: saved a checkpoint, and waits for finance
	// finance: approves {"order":"A7","euros":120,"method":"card"}
	// bank: paid 120 euros for order A7, by card
	// worker: killed before the bank's answer came
	// bank: has seen this key, and pays nothing
	// worker: The bank answered with receipt R-1.
}
