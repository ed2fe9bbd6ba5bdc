package redact

import (
	"fmt"
	"slices"
)

// All returns one redactor that applies the given ones in order. It is nil if they all are.
func All(redactors ...func(string) string) func(string) string {
	redactors = slices.DeleteFunc(slices.Clone(redactors), func(r func(string) string) bool { return r == nil })
	if len(redactors) == 0 {
		return nil
	}
	return func(text string) string {
		for _, redactor := range redactors {
			text = redactor(text)
		}
		return text
	}
}

// Error returns an error whose message has been through the redactor, and that
// unwraps to err. It is err itself if that masks nothing. Either argument may be nil.
func Error(err error, redactor func(string) string) error {
	if err == nil || redactor == nil {
		return err
	}
	message := fmt.Sprint(err) // Sprint survives an error that holds a nil pointer
	if masked := redactor(message); masked != message {
		return &maskedError{masked, err}
	}
	return err
}

type maskedError struct {
	message string
	cause   error
}

func (e *maskedError) Error() string { return e.message }

func (e *maskedError) Unwrap() error { return e.cause }
