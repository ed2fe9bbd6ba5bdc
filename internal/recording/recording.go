// Package recording records a model's replies and replays them on loopback, so
// that the real client runs either way, even one that takes no HTTP client.
// Package store has the file's format.
package recording

import "github.com/redraft-go/redraft/internal/recording/store"

// A Recording is the exchanges with one model. It is safe for concurrent use.
type Recording struct{ *store.File }

// Parse reads a recording for replay.
func Parse(data []byte) (*Recording, error) { return recordingOf(store.Parse(data)) }

// Open reads the recording at path in order to add to it, or starts one there.
// It refuses a recording of another model.
func Open(path, provider, model string) (*Recording, error) {
	return recordingOf(store.Open(path, provider, model))
}

func recordingOf(file *store.File, err error) (*Recording, error) {
	if err != nil {
		return nil, err
	}
	return &Recording{file}, nil
}
