package validators

import (
	"bytes"
	"strings"
)

// endsBuffer keeps the start and the end of a program's output in bounded
// memory. It keeps far more than is shown, so that redaction sees whole secrets.
type endsBuffer struct {
	head, tail []byte
	dropped    bool
}

const (
	keptBytes = 64 << 10
	gapMark   = "\n[…]\n"
)

func (b *endsBuffer) Write(p []byte) (int, error) {
	toHead := min(len(p), keptBytes-len(b.head))
	b.head = append(b.head, p[:toHead]...)
	b.tail = append(b.tail, p[toHead:]...)
	if len(b.tail) > 2*keptBytes {
		b.tail, b.dropped = bytes.Clone(b.tail[len(b.tail)-keptBytes:]), true
	}
	return len(p), nil
}

func (b *endsBuffer) String() string {
	if b.dropped {
		return string(b.head) + gapMark + string(b.tail)
	}
	return string(b.head) + string(b.tail)
}

// clipMiddle keeps the first errors and the closing summary, in a size that fits the default feedback.
func clipMiddle(text string) string {
	const headBytes, tailBytes = 1000, 400
	if len(text) > headBytes+tailBytes+len(gapMark) {
		text = text[:headBytes] + gapMark + text[len(text)-tailBytes:]
	}
	return strings.ToValidUTF8(text, "")
}
