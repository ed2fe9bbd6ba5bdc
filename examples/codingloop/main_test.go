package main

import (
	"strings"
	"testing"

	"github.com/redraft-go/redraft/internal/testing/expect"
)

func TestKeepsTheBestAttempt(t *testing.T) {
	var out strings.Builder
	expect.NoError(t, run(t.Context(), scripted(), &out))
	expect.Contains(t, out.String(), "self-assignment", "attempt 2: rejected, score 0.75", "attempt 3: rejected, score 0.50", "Kept attempt 2:", "strings.Fields")
}
