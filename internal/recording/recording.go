// Package recording records a model's replies and replays them on loopback, so
// that the real client runs either way.
//
// A recording is JSON Lines: a header, then one exchange a line. An exchange
// holds the response body and the SHA-256 of the request's path and body. It
// holds no prompt, header, host or port.
package recording

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"sync"
)

const version = 1

type header struct {
	Version  int    `json:"version"`
	Provider string `json:"provider"`
	Model    string `json:"model"`
}

type exchange struct {
	Request  string `json:"request"`
	Response string `json:"response"`
}

// A Recording is the exchanges with one model. It is safe for concurrent use.
type Recording struct {
	header header
	path   string // empty if it is read-only

	mu        sync.Mutex
	responses map[string]string
	used      map[string]bool
}

// Parse reads a recording for replay.
func Parse(data []byte) (*Recording, error) {
	r := &Recording{responses: map[string]string{}, used: map[string]bool{}}
	first, rest, _ := bytes.Cut(data, []byte("\n"))
	if err := json.Unmarshal(first, &r.header); err != nil || r.header.Version == 0 {
		return nil, errors.New("not a recording: its first line is no header")
	}
	if r.header.Version != version {
		return nil, fmt.Errorf("the recording has version %d, and this program reads version %d", r.header.Version, version)
	}
	number := 1
	for line := range bytes.Lines(whole(rest)) {
		number++
		var e exchange
		if err := json.Unmarshal(line, &e); err != nil || e.Request == "" {
			return nil, fmt.Errorf("line %d of the recording is no exchange", number)
		}
		r.responses[e.Request] = e.Response
	}
	return r, nil
}

// whole drops a last line that an interruption left unfinished.
func whole(data []byte) []byte {
	return data[:bytes.LastIndexByte(data, '\n')+1]
}

// Open reads the recording at path in order to add to it, or starts one there.
// It refuses a recording of another model.
func Open(path, provider, model string) (*Recording, error) {
	want := header{version, provider, model}
	data, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) || (err == nil && len(data) == 0) {
		data = line(want)
		if err = os.MkdirAll(filepath.Dir(path), 0o755); err == nil {
			err = os.WriteFile(path, data, 0o644)
		}
	}
	if err != nil {
		return nil, err
	}
	r, err := Parse(data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	if r.header != want {
		return nil, fmt.Errorf("%s records %s through %s: choose another place for %s through %s",
			path, r.header.Model, r.header.Provider, model, provider)
	}
	r.path = path
	if !bytes.HasSuffix(data, []byte("\n")) {
		return r, r.rewrite()
	}
	return r, nil
}

// Model names the model that was recorded.
func (r *Recording) Model() string { return r.header.Model }

// Prune drops from the file every exchange that was not used since Open, and
// sorts the rest. Call it only after a run that made all of its requests.
func (r *Recording) Prune() error {
	r.mu.Lock()
	defer r.mu.Unlock()
	maps.DeleteFunc(r.responses, func(key, _ string) bool { return !r.used[key] })
	return r.rewrite()
}

func (r *Recording) rewrite() error {
	if r.path == "" {
		return errors.New("the recording is read-only")
	}
	data := line(r.header)
	for _, key := range slices.Sorted(maps.Keys(r.responses)) {
		data = append(data, line(exchange{key, r.responses[key]})...)
	}
	if err := os.WriteFile(r.path+".tmp", data, 0o644); err != nil {
		return err
	}
	return os.Rename(r.path+".tmp", r.path)
}

func (r *Recording) find(key string) (string, bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.used[key] = true
	response, ok := r.responses[key]
	return response, ok
}

// add saves a response and returns the one that stands for the key. Of two
// equal requests in flight the first to end wins, so a run equals its replay.
func (r *Recording) add(key, response string) (string, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if earlier, ok := r.responses[key]; ok {
		return earlier, nil
	}
	file, err := os.OpenFile(r.path, os.O_WRONLY|os.O_APPEND, 0)
	if err != nil {
		return "", err
	}
	_, err = file.Write(line(exchange{key, response}))
	if err = errors.Join(err, file.Close()); err != nil {
		return "", err
	}
	r.responses[key] = response
	return response, nil
}

func line[T header | exchange](v T) []byte {
	data, _ := json.Marshal(v) // strings and integers cannot fail
	return append(data, '\n')
}
