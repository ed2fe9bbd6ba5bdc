// Package text handles plain text: it decodes the bytes of a file and counts things
// in words. Its folders quote untrusted text and correct misspelt names.
package text

import (
	"fmt"
	"io"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Decode reads UTF-8, or UTF-16 with a byte order mark, and drops the mark.
// Anything else is an error, since a guess would garble the text unseen.
func Decode(data []byte) (string, error) {
	decoded, _, err := transform.String(unicode.BOMOverride(transform.Nop), string(data))
	if err != nil || utf8.Valid(data) {
		return decoded, err
	}
	// The library reports no broken UTF-16, but leaves U+FFFD in its place.
	// The same search finds a byte that is not UTF-8.
	if broken := strings.IndexRune(decoded, utf8.RuneError); broken >= 0 {
		line := strings.Count(decoded[:broken], "\n") + 1
		return "", fmt.Errorf("line %d is not valid Unicode; save the file as UTF-8", line)
	}
	return decoded, nil
}

// NewReader is Decode for a file of any size. It leaves bytes that are not UTF-8 for its caller to find.
func NewReader(r io.Reader) io.Reader {
	return transform.NewReader(r, unicode.BOMOverride(transform.Nop))
}
