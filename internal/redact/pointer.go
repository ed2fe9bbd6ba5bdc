package redact

import (
	"regexp"
	"strings"

	"github.com/redraft-go/redraft/internal/quote"
)

// ValueAt is Text for the value found at a JSON Pointer. If the pointer names a
// credential, the whole value is masked.
func ValueAt(pointer, value string) string {
	if namesCredential(pointer) && value != "" && value != quote.Nothing {
		return Mask
	}
	return Text(value)
}

// An apostrophe inside a word opens no quotation.
var quotation = regexp.MustCompile(`"(?:[^"\\]|\\.)+"|\B'[^']+'\B`)

// EchoAt masks what a message about the field at a JSON Pointer quotes, if that
// field is a credential: servers echo the value that they turn down.
func EchoAt(pointer, message string) string {
	if !namesCredential(pointer) {
		return message
	}
	return quotation.ReplaceAllLiteralString(message, Mask)
}

func namesCredential(pointer string) bool {
	pointer = strings.TrimRight(pointer, "/0123456789") // an item of a list of them
	return Field(pointer[strings.LastIndexByte(pointer, '/')+1:])
}
