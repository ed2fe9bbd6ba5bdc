package main

import (
	"cmp"
	"fmt"
	"os"

	"github.com/redraft-go/redraft/internal/recording"
)

// replayFrom points the flags at a recording in the place of the provider, until stop is called.
func (m *modelFlags) replayFrom(name string) (stop func(), err error) {
	data, err := os.ReadFile(name)
	if err != nil {
		return nil, err
	}
	replies, err := recording.Parse(data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	server := replies.Serve("")
	m.Provider, m.Model, m.URL = replies.Provider(), cmp.Or(m.Model, replies.Model()), server.URL
	return server.Close, nil
}

// recordTo puts a recording between the flags and the provider, which then gets only the requests that it lacks.
func (m *modelFlags) recordTo(name string) (stop func(), err error) {
	live, err := m.resolve()
	if err != nil {
		return nil, err
	}
	replies, err := recording.Open(name, live.Provider, live.Model)
	if err != nil {
		return nil, err
	}
	server := replies.Serve(live.URL)
	m.URL = server.URL
	return server.Close, nil
}
