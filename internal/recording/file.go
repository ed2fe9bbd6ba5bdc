// Package recording saves a model's replies, and replays them.
//
// A recording is JSON Lines: a header, then one exchange a line. An exchange holds the
// response body and the SHA-256 of the request's path and body. It holds no
// prompt, request header, host or port. Of two lines for one request the later stands.
package recording

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/redraft-go/redraft/internal/text"
)

const version = 1

// A header names the one model of a recording. Both names are empty in one that may hold any.
type header struct {
	Version  int    `json:"version"`
	Provider string `json:"provider"`
	Model    string `json:"model"`
}

// An Exchange is one request's response.
type Exchange struct {
	// Request is the request's Key.
	Request  string `json:"request"`
	Response string `json:"response"`
	// Status is zero for 200, and Type is empty for application/json.
	Status int    `json:"status,omitempty"`
	Type   string `json:"type,omitempty"`
	// Provisional marks a response that serves a replay, but is asked for again when recording.
	Provisional bool `json:"provisional,omitempty"`
}

// Key stands for a request.
func Key(path string, body []byte) string {
	sum := sha256.Sum256(append([]byte(path+"\n"), body...))
	return hex.EncodeToString(sum[:])
}

// A File is the exchanges of one recording. It is safe for concurrent use.
type File struct {
	header header
	path   string // empty if it is read-only

	mu        sync.Mutex
	exchanges map[string]Exchange
	used      map[string]bool
}

// Parse reads a recording for replay. It drops a last line that an interruption left unfinished.
func Parse(data []byte) (*File, error) {
	content, err := text.Decode(withoutTornEnd(data))
	if err != nil {
		return nil, err
	}
	f := &File{exchanges: map[string]Exchange{}, used: map[string]bool{}}
	first, rest, _ := strings.Cut(content, "\n")
	if err := json.Unmarshal([]byte(first), &f.header); err != nil || f.header.Version == 0 {
		return nil, errors.New("not a recording: its first line is no header")
	}
	if f.header.Version != version {
		return nil, fmt.Errorf("the recording has version %d, and this program reads version %d", f.header.Version, version)
	}
	number := 1
	for line := range strings.Lines(rest) {
		number++
		if strings.TrimSpace(line) == "" {
			continue
		}
		var e Exchange
		if err := json.Unmarshal([]byte(line), &e); err != nil || e.Request == "" {
			return nil, fmt.Errorf("line %d of the recording is no exchange", number)
		}
		f.exchanges[e.Request] = e
	}
	return f, nil
}

// withoutTornEnd works on bytes, since the tear may be inside a character. A last
// line that lacks only its line break stays.
func withoutTornEnd(data []byte) []byte {
	start := bytes.LastIndexByte(data, '\n') + 1
	last := data[start:]
	if start > 0 && bytes.HasPrefix(last, []byte("{")) && !json.Valid(last) {
		return data[:start]
	}
	return data
}

// Open reads the recording at path in order to add to it, or starts one there.
// It refuses a recording of another model, and so one of any model if the names are empty.
func Open(path, provider, model string) (*File, error) {
	want := header{version, provider, model}
	data, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) || (err == nil && len(data) == 0) {
		data = line(want)
		err = os.MkdirAll(filepath.Dir(path), 0o755)
		if err == nil {
			err = os.WriteFile(path, data, 0o644)
		}
	}
	if err != nil {
		return nil, err
	}
	f, err := Parse(data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	if f.header != want {
		return nil, fmt.Errorf("%s records %s: choose another place for %s", path, f.header.subject(), want.subject())
	}
	f.path = path
	canAppend := bytes.HasPrefix(data, []byte("{")) && bytes.HasSuffix(data, []byte("\n"))
	if !canAppend {
		return f, f.rewrite()
	}
	return f, nil
}

func (h header) subject() string {
	if h.Provider == "" {
		return "a test's requests"
	}
	return h.Model + " through " + h.Provider
}

// Provider names the client that was recorded.
func (f *File) Provider() string { return f.header.Provider }

// Model names the model that was recorded.
func (f *File) Model() string { return f.header.Model }

// Prune drops from the file every exchange that was not used since Open, and
// sorts the rest. Call it only after a run that made all of its requests.
func (f *File) Prune() error {
	f.mu.Lock()
	defer f.mu.Unlock()
	maps.DeleteFunc(f.exchanges, func(key string, _ Exchange) bool { return !f.used[key] })
	return f.rewrite()
}

func (f *File) rewrite() error {
	if f.path == "" {
		return errors.New("the recording is read-only")
	}
	data := line(f.header)
	for _, key := range slices.Sorted(maps.Keys(f.exchanges)) {
		data = append(data, line(f.exchanges[key])...)
	}
	if err := os.WriteFile(f.path+".tmp", data, 0o644); err != nil {
		return err
	}
	return os.Rename(f.path+".tmp", f.path)
}

// Find returns the exchange of a request, and keeps Prune from dropping it.
func (f *File) Find(key string) (Exchange, bool) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.used[key] = true
	e, ok := f.exchanges[key]
	return e, ok
}

// Add saves an exchange and returns the one that stands for its request. Of two
// equal requests in flight the first to end wins, so a run equals its replay.
func (f *File) Add(e Exchange) (Exchange, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	earlier, ok := f.exchanges[e.Request]
	if ok && (!earlier.Provisional || earlier == e) {
		return earlier, nil
	}
	file, err := os.OpenFile(f.path, os.O_WRONLY|os.O_APPEND, 0)
	if err != nil {
		return Exchange{}, err
	}
	_, err = file.Write(line(e))
	if err = errors.Join(err, file.Close()); err != nil {
		return Exchange{}, err
	}
	f.exchanges[e.Request] = e
	return e, nil
}

func line[T header | Exchange](v T) []byte {
	data, _ := json.Marshal(v) // strings and integers cannot fail
	return append(data, '\n')
}

// ReadBody reads the body of a request or a response, of at most 64 MiB.
func ReadBody(r io.Reader) ([]byte, error) { return text.ReadAll(r, 64) }

// Refusal is the answer to a request that cannot be replayed or recorded. It has a
// status that no client retries, and the shape from which the client takes a message.
func Refusal(path, message string) Exchange {
	quoted, _ := json.Marshal(message) // a string cannot fail
	shape := `{"error":{"message":%s}}`
	if strings.HasSuffix(path, "/api/chat") { // Ollama's
		shape = `{"error":%s}`
	}
	return Exchange{Status: http.StatusFailedDependency, Response: fmt.Sprintf(shape, quoted)}
}
