package chat

import (
	"strings"
)

// noReply stands for the model's turn between tool results and feedback, where its
// reply was empty or is not shown. Most providers count results as a turn of the
// user's, and some refuse two of those in a row.
const noReply = "(reply not used)"

// FeedbackOpening is the first line of all feedback.
const FeedbackOpening = "Your previous output failed the following criteria:"

// Paragraphs puts a blank line between the paragraphs that are not empty.
func Paragraphs(paragraphs ...string) string {
	given := make([]string, 0, 8) // which stays on the stack
	for _, p := range paragraphs {
		if p != "" {
			given = append(given, p)
		}
	}
	return strings.Join(given, "\n\n")
}

// An Ask is the words that redraft adds to the caller's own in one attempt.
type Ask struct {
	// Statement states the output's schema, or is empty.
	Statement string
	// Output is the rejected output, if the model is to see it. Feedback is empty in a first attempt.
	Output, Feedback string
	// IsMend means that Feedback states the shape that is wanted now, in place of Statement.
	IsMend bool
	// Examples go wherever Statement goes, since they show the same shape.
	Examples []Example
}

// An Example is a user's turn and the model's right answer to it.
type Example struct{ Input, Output string }

// inlineExamples writes the examples as text, for a client that sends only one turn.
func (a Ask) inlineExamples() string {
	var text string
	for _, e := range a.Examples {
		text = Paragraphs(text, "An example of a request:\n"+Fence(e.Input)+"\nIts answer:\n"+Fence(e.Output))
	}
	return text
}

// After returns the words after a question, for a chain or an agent that takes one text and no turns.
func (a Ask) After(question string) string {
	if a.IsMend {
		a.Statement = ""
	}
	return Paragraphs(question, a.Statement, a.folded())
}

// folded writes the rejected output and its feedback as text for the user's turn.
func (a Ask) folded() string {
	if strings.TrimSpace(a.Output) == "" {
		return a.Feedback
	}
	return Paragraphs("Your previous output was:\n"+Fence(a.Output), a.Feedback)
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
