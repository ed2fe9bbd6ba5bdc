package format

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/redraft-go/redraft/internal/jsontree"
	"github.com/redraft-go/redraft/internal/wire/sse"
)

// parseCertain reads a text that is one value.
func parseCertain(text string) (*value, error) {
	v, end, err := parseAt(text, 0)
	if err == nil && end < len(text) {
		return nil, fmt.Errorf("expected nothing after the JSON value, at byte %d", end)
	}
	return v, err
}

// parseAt reads the next value, and the white space around it. It refuses a key that
// comes twice, since the client might read the value that was not checked.
func parseAt(text string, at int) (v *value, end int, err error) {
	parsed := jsontree.Skim(text, jsontree.SkipSpace(text, at), isRunnersUp)
	switch {
	case parsed.Err != nil:
		return nil, 0, fmt.Errorf("expected %s, at byte %d", parsed.Err.Expected, parsed.Err.Offset)
	case len(parsed.Conflicts) > 0:
		return nil, 0, errors.New("a key comes twice, with different values")
	}
	return parsed.Value, jsontree.SkipSpace(text, parsed.End), nil
}

// isRunnersUp picks the log-probabilities of the tokens that were not chosen.
// They take 200 values for each token of a reply, and only the caller reads them.
func isRunnersUp(path jsontree.Path) bool {
	n := len(path)
	isOfToken := n > 2 && path[n-2].Index >= 0 && (path[n-1].Key == "top_logprobs" || path[n-1].Key == "candidates")
	return isOfToken && slices.ContainsFunc(path, func(step jsontree.Step) bool { return strings.HasPrefix(step.Key, "logprobs") })
}

// A streamReader gives a stream's events to an assembler, up to the one that reports a failure.
type streamReader struct {
	layout
	parts        assembler
	failure      *value
	sawLastEvent bool

	run *run // that of the latest event, or nil
	// wasted is how many runs were begun, less the events that they spared.
	wasted int
}

func (s *streamReader) read(stream string, f framing) error {
	defer s.endRun()
	if f != eventStream {
		for at := jsontree.SkipSpace(stream, 0); at < len(stream) && s.failure == nil; {
			var err error
			if at, err = s.readEvent(stream, at); err != nil {
				return err
			}
		}
		return nil
	}
	for event := range sse.Events(stream) {
		s.sawLastEvent = s.lastEvent != "" && strings.HasPrefix(event.Data, s.lastEvent)
		if s.sawLastEvent {
			return nil
		}
		if event.Data == "" || event.Data == "[DONE]" { // proxies add these to any stream
			continue
		}
		end, err := s.readEvent(event.Data, 0)
		if err == nil && end < len(event.Data) {
			err = errors.New("expected one JSON value in an event")
		}
		if err != nil || s.failure != nil {
			return err
		}
	}
	return nil
}

// readEvent takes the event, or the array of events, that starts at the offset.
func (s *streamReader) readEvent(text string, at int) (end int, err error) {
	if end, ok := s.run.extend(text, at); ok {
		s.wasted--
		return end, nil
	}
	s.endRun()
	parsed, end, err := parseAt(text, at)
	for _, event := range listOf(parsed) {
		s.parts.add(event)
		if s.failure = failureIn(event); s.failure != nil {
			return end, nil
		}
	}
	// To begin a run costs a second parse, which is lost on a server whose events all differ.
	const mostWasted = 16
	if isObject(parsed) && s.wasted < mostWasted && onlyPiece(parsed, s.delta) != nil {
		s.run = newRun(text[at:end], s.delta)
		s.wasted++
	}
	return end, err
}

func (s *streamReader) endRun() {
	if s.run != nil && s.run.text.Len() > 0 {
		s.parts.add(s.run.asOneEvent())
	}
	s.run = nil
}
