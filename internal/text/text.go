// Package text handles plain text: it decodes the bytes of a file and counts things
// in words. Its folders quote untrusted text and correct misspelt names.
package text

import (
	"errors"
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

// ReadAll reads to the end, and refuses more than so many MiB.
func ReadAll(r io.Reader, mostMiB int) ([]byte, error) {
	data, err := io.ReadAll(io.LimitReader(r, int64(mostMiB)<<20+1))
	if len(data) > mostMiB<<20 {
		return nil, fmt.Errorf("the text is over %d MiB", mostMiB)
	}
	return data, err
}

// ReadFile reads and decodes an open file of text, of at most so many MiB. An error starts with its name.
func ReadFile(file io.Reader, name string, mostMiB int) (string, error) {
	var content string
	data, err := ReadAll(file, mostMiB)
	if err == nil {
		content, err = Decode(data)
	}
	if err == nil && strings.Contains(content, "\x00") {
		err = errors.New("it has NUL bytes, as UTF-16 with no byte order mark does; save the file as UTF-8")
	}
	if err != nil {
		return "", fmt.Errorf("%s: %w", name, err)
	}
	return content, nil
}
