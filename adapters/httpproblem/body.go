package httpproblem

import (
	"bytes"
	"compress/gzip"
	"compress/zlib"
	"errors"
	"io"
	"net/http"
	"strings"
	"sync"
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
	var received lockedBuffer
	done := make(chan error, 1)
	go func() {
		n, err := io.Copy(&received, io.LimitReader(body, maxBodyBytes))
		if n == maxBodyBytes {
			err = errBodyTooLong
		}
		done <- err
	}()
	var err error
	select {
	case err = <-done:
		body.Close()
	case <-time.After(maxBodyTime):
		err = errBodyStalled
		go body.Close() // ends the read; some bodies block in Close until it has
	}
	raw := received.stop()
	resp.Body = io.NopCloser(bytes.NewReader(raw))
	return raw, err
}

// lockedBuffer lets Check take what has come while a read is still blocked.
type lockedBuffer struct {
	mu      sync.Mutex
	data    []byte
	stopped bool
}

func (b *lockedBuffer) Write(p []byte) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.stopped {
		return 0, errBodyStalled
	}
	b.data = append(b.data, p...)
	return len(p), nil
}

func (b *lockedBuffer) stop() []byte {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.stopped = true
	return b.data
}

// decodeText gives the body as UTF-8, or "" if it is not text. The bytes
// outrank the label, which is often wrong.
func decodeText(raw []byte, header http.Header) string {
	raw = decompress(raw, header.Get("Content-Encoding"))
	if label := encodingOf(raw, header.Get("Content-Type")); label != "utf-8" {
		if encoding, _ := charset.Lookup(label); encoding != nil {
			if decoded, err := encoding.NewDecoder().Bytes(raw); err == nil {
				raw = decoded
			}
		}
	}
	text := strings.ToValidUTF8(string(raw), "")
	if isBinary(text) {
		return ""
	}
	return strings.TrimLeft(text, "\ufeff \t\r\n")
}

// decompress is needed when the caller set Accept-Encoding itself.
func decompress(raw []byte, encoding string) []byte {
	var reader io.Reader
	var err error
	switch encoding = strings.ToLower(encoding); {
	case bytes.HasPrefix(raw, []byte("\x1f\x8b")):
		reader, err = gzip.NewReader(bytes.NewReader(raw))
	case utf8.Valid(raw):
		return raw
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

func encodingOf(raw []byte, contentType string) string {
	switch {
	case bytes.HasPrefix(raw, []byte("\xff\xfe")), len(raw) >= 4 && raw[0] != 0 && raw[1] == 0 && raw[2] != 0 && raw[3] == 0:
		return "utf-16le"
	case bytes.HasPrefix(raw, []byte("\xfe\xff")), len(raw) >= 4 && raw[0] == 0 && raw[1] != 0 && raw[2] == 0 && raw[3] != 0:
		return "utf-16be"
	}
	valid := bytes.ToValidUTF8(raw, nil)
	invalid, multibyte := len(raw)-len(valid), len(valid)-utf8.RuneCount(valid)
	if invalid == 0 || multibyte > 2*invalid {
		return "utf-8"
	}
	if _, label, _ := charset.DetermineEncoding(raw, contentType); !strings.HasPrefix(label, "utf-") {
		return label
	}
	return "windows-1252"
}

func isBinary(text string) bool {
	controls := 0
	for _, r := range text {
		if unicode.IsControl(r) && !unicode.IsSpace(r) && r != '\x1b' {
			controls++
		}
	}
	return controls > 2 && controls*20 > len(text)
}

// withoutCutWord drops the last word of a text that was cut off, if it could
// be the start of a secret that is no longer recognisable.
func withoutCutWord(text string) string {
	start := strings.LastIndexAny(text, " \t\n\"<>") + 1
	if strings.ContainsAny(strings.TrimRight(text[start:], ":"), ":-_") {
		return text[:start]
	}
	return text
}
