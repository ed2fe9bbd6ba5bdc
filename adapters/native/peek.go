package native

import (
	"bufio"
	"bytes"
	"errors"
	"io"
)

// peek reads up to limit bytes of body, and reports whether that was all of it.
// The returned body gives everything again, a read error included.
func peek(body io.ReadCloser, limit int64) (head []byte, whole bool, again io.ReadCloser) {
	head, err := io.ReadAll(io.LimitReader(body, limit+1))
	return head, err == nil && int64(len(head)) <= limit, replay(head, err, body, body)
}

// peekLine is peek for the first line of a stream, and does not wait for more.
func peekLine(body io.ReadCloser, limit int) (line []byte, again io.ReadCloser) {
	buffered := bufio.NewReaderSize(body, limit)
	line, err := buffered.ReadSlice('\n')
	if errors.Is(err, bufio.ErrBufferFull) {
		err = nil
	}
	line = bytes.Clone(line)
	return line, replay(line, err, buffered, body)
}

// replay gives head, and then err or else the rest.
func replay(head []byte, err error, rest io.Reader, closer io.Closer) io.ReadCloser {
	if err != nil {
		rest = failedReader{err}
	}
	return struct {
		io.Reader
		io.Closer
	}{io.MultiReader(bytes.NewReader(head), rest), closer}
}

type failedReader struct{ err error }

func (r failedReader) Read([]byte) (int, error) { return 0, r.err }
