package httpproblem

import (
	"bytes"
	"compress/gzip"
	"compress/zlib"
	"errors"
	"io"
	"net/http"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"golang.org/x/net/html/charset"
)

const (
	maxBodyBytes = 512 << 10
	maxBodyTime  = 2 * time.Second
)

var (
	errBodyTooLong = errors.New("body cut at 512 KiB")
	errBodyStalled = errors.New("body stalled")
)

// takeBody reads what comes within the limits, closes the body and puts a copy
// in its place. The error says why the copy is not the whole.
func takeBody(resp *http.Response) ([]byte, error) {
	body := resp.Body
	if body == nil {
		return nil, nil
	}
	// A read of the body may block for good, but one of the pipe can be ended.
	reader, writer := io.Pipe()
	go func() {
		_, err := io.Copy(writer, io.LimitReader(body, maxBodyBytes))
		writer.CloseWithError(err)
	}()
	deadline := time.AfterFunc(maxBodyTime, func() { writer.CloseWithError(errBodyStalled) })
	defer deadline.Stop()

	raw, err := io.ReadAll(reader)
	if errors.Is(err, errBodyStalled) {
		go body.Close() // ends the read; some bodies block in Close until it has
	} else {
		body.Close()
	}
	if len(raw) == maxBodyBytes {
		err = errBodyTooLong
	}
	resp.Body = io.NopCloser(bytes.NewReader(raw))
	return raw, err
}

// decodeText gives the body as UTF-8, or "" if it is not text.
func decodeText(raw []byte, header http.Header) string {
	contentType := strings.ToLower(header.Get("Content-Type"))
	if !strings.Contains(contentType, "html") && !strings.Contains(contentType, "charset=") {
		// The library's default is a page's. That of JSON and XML is UTF-8.
		contentType = "text/plain; charset=utf-8"
	}
	reader, err := charset.NewReader(bytes.NewReader(decompress(raw, header)), contentType)
	if err != nil {
		return ""
	}
	text, _ := io.ReadAll(reader) // what does not decode becomes U+FFFD
	if isBinary(string(text)) {
		return ""
	}
	return strings.TrimLeft(string(text), "\ufeff \t\r\n")
}

// decompress is needed when the caller set Accept-Encoding itself. It returns
// nil for a compression that it cannot undo.
func decompress(raw []byte, header http.Header) []byte {
	const gzipSignature = "\x1f\x8b"
	var reader io.Reader
	var err error
	switch encoding := strings.ToLower(header.Get("Content-Encoding")); {
	case bytes.HasPrefix(raw, []byte(gzipSignature)):
		reader, err = gzip.NewReader(bytes.NewReader(raw))
	case encoding == "deflate":
		reader, err = zlib.NewReader(bytes.NewReader(raw))
	case encoding == "br" || encoding == "zstd":
		return nil
	default:
		return raw
	}
	if err != nil {
		return nil
	}
	plain, _ := io.ReadAll(io.LimitReader(reader, maxBodyBytes)) // a cut stream still gives its start
	return plain
}

// isBinary keeps an image or an archive from the model. Text has few control
// characters besides white space and a terminal's colours.
func isBinary(text string) bool {
	controls := 0
	for _, r := range text {
		if unicode.IsControl(r) && !unicode.IsSpace(r) && r != '\x1b' {
			controls++
		}
	}
	return controls > 2 && controls*20 > utf8.RuneCountInString(text)
}
