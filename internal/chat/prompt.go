package chat

import (
	"strings"
)

// NoReply stands for the model's turn between tool results and feedback, where its
// reply was empty or is not shown. Most providers count results as a turn of the
// user's, and some refuse two of those in a row.
const NoReply = "(reply not used)"

// Paragraphs puts a blank line between the paragraphs that are not empty.
func Paragraphs(paragraphs ...string) string {
	var b strings.Builder
	for _, p := range paragraphs {
		if p != "" && b.Len() > 0 {
			b.WriteString("\n\n")
		}
		b.WriteString(p)
	}
	return b.String()
}

// WithRejected writes a rejected output and its feedback as text for the user's turn.
func WithRejected(output, feedback string) string {
	if strings.TrimSpace(output) == "" {
		return feedback
	}
	return Paragraphs("Your previous output was:\n"+Fence(output), feedback)
}

// Fence quotes untrusted text in a code fence that nothing in it can close.
func Fence(text string) string {
	longest, run := 2, 0
	for i := range len(text) {
		if text[i] != '`' {
			run = 0
			continue
		}
		run++
		longest = max(longest, run)
	}
	fence := strings.Repeat("`", longest+1)
	return fence + "\n" + text + "\n" + fence
}
