package results

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/redraft-go/redraft/cmd/redraft/internal/input"
	"github.com/redraft-go/redraft/internal/jsontree"
	"github.com/redraft-go/redraft/middleware/reports"
	"github.com/redraft-go/redraft/middleware/retry"
)

// migrate makes the list of inputs for a folder of version 1, out of its results and
// dead letters. It holds them in memory, which no later version needs.
func (f *Folder) migrate() error {
	f.Setup.Format = format
	keys, err := f.acceptedKeys()
	if err != nil {
		return err
	}
	var items []Item
	for _, name := range []string{ResultsFile, DeadFile} {
		err := eachView(filepath.Join(f.Path, name), func(r record, report retry.Report) error {
			it := Item{Line: r.Line, Text: string(r.Input)}
			key := report.Labels[LabelInput]
			if r.Output != nil {
				in, _ := input.Parse(it.Text) // It was accepted, so it parses.
				answer := answerHash(IDLabel(in), string(r.Output))
				if len(keys[answer]) == 0 {
					return fmt.Errorf("the result of line %d is not in %s", r.Line, JournalFile)
				}
				key, keys[answer] = keys[answer][0], keys[answer][1:]
				f.Setup.IsText = (f.Setup.IsText || len(items) == 0) && r.Output[0] == '"'
			}
			if it.Key.UnmarshalText([]byte(key)) != nil {
				it.Fault = report.Cause.Message // Only an unusable line has no key.
			}
			items = append(items, it)
			return nil
		})
		if err != nil {
			return fmt.Errorf("%s: %w; run the batch again to write its results", f.Path, err)
		}
	}
	slices.SortFunc(items, func(a, b Item) int { return cmp.Compare(a.Line, b.Line) })
	return f.SetInputs(func(add func(Item) error) error {
		for _, it := range items {
			if err := add(it); err != nil {
				return err
			}
		}
		return nil
	})
}

// acceptedKeys returns the keys of the accepted inputs by their answers, since a result of
// version 1 does not give its key. It also fills in the setup from the reports' labels.
func (f *Folder) acceptedKeys() (map[[sha256.Size]byte][]string, error) {
	file, err := os.Open(filepath.Join(f.Path, JournalFile))
	if err != nil {
		return nil, err
	}
	defer file.Close()
	keys := map[[sha256.Size]byte][]string{}
	for r, err := range reports.Read(file) {
		if err != nil {
			continue // A run would ask again about the input of a damaged line.
		}
		f.Setup.Name, f.Setup.Model, f.Setup.Fingerprint = r.Name, r.Labels[LabelModel], r.Labels[LabelSpec]
		if best, _ := r.Best(); StateOf(r) == Accepted {
			answer := answerHash(r.Labels[LabelID], best.Output)
			keys[answer] = append(keys[answer], r.Labels[LabelInput])
		}
	}
	return keys, nil
}

// answerHash is the same for an output and for what a result makes of it: compact JSON, or a string.
func answerHash(id, output string) [sha256.Size]byte {
	v := jsontree.Unambiguous(output)
	switch {
	case v == nil:
		return sha256.Sum256(fmt.Appendf(nil, "%q %s", id, output))
	case v.Kind == jsontree.String:
		return answerHash(id, v.Text)
	}
	return sha256.Sum256(fmt.Appendf(nil, "%q %s", id, jsontree.Canonical(v.Plain())))
}

// eachView visits the lines of the results or the dead letters. Only the latter have a report.
func eachView(name string, visit func(record, retry.Report) error) error {
	file, err := os.Open(name)
	if errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("it has no %s", filepath.Base(name))
	}
	if err != nil {
		return err
	}
	defer file.Close()
	for lines := json.NewDecoder(file); ; {
		var line struct {
			record
			retry.Report
		}
		err := lines.Decode(&line)
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err == nil {
			err = visit(line.record, line.Report)
		}
		if err != nil {
			return err
		}
	}
}
