package main

import (
	"encoding/json"
	"fmt"
	"io"

	"github.com/redraft-go/redraft/eval/internal/task"
	"github.com/redraft-go/redraft/internal/ground"
)

// serveSourceCheck lends the source check to a peer in another language. For each
// {"source":…,"value":…} that it reads, it writes a line with a JSON string: why
// the value fails, or nothing.
func serveSourceCheck(in io.Reader, out io.Writer) error {
	decoder, encoder := json.NewDecoder(in), json.NewEncoder(out)
	decoder.UseNumber()
	for decoder.More() {
		var question struct {
			Source string
			Value  any
		}
		if err := decoder.Decode(&question); err != nil {
			return fmt.Errorf("-check-source: %w", err)
		}
		answer := ""
		if err := task.CheckSource(ground.NewSource(question.Source), question.Value); err != nil {
			answer = err.Error()
		}
		if err := encoder.Encode(answer); err != nil {
			return err
		}
	}
	return nil
}
