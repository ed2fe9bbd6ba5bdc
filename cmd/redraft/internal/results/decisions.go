package results

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"github.com/redraft-go/redraft/internal/jsontree"
	"github.com/redraft-go/redraft/validators"
)

// The files of a review. The decisions are only ever appended to, and the corrections are a view.
const (
	decisionsFile   = "decisions.jsonl"
	correctionsFile = "corrections.jsonl"
	reviewLockFile  = ".redraft-review.lock"
)

// A decision is a line of the decisions. It gives an input's right answer, or takes back the latest one.
type decision struct {
	Key Key `json:"key"`
	// ID and Time are for a person who reads the file.
	ID     string          `json:"id,omitempty"`
	Time   time.Time       `json:"time"`
	Output json.RawMessage `json:"output,omitempty"`
	Undo   bool            `json:"undo,omitempty"`
}

// Decisions are the answers that a person has settled in one folder. They are not safe for concurrent use.
type Decisions struct {
	// values holds each input's answers as JSON. The last one stands, and an undo uncovers the one before.
	values map[Key][]string
	// size counts the bytes of the file's whole lines.
	size int64
	// file and lock are nil for a reader.
	file *os.File
	lock *flock.Flock
}

// readDecisions passes over a last line that is not whole, since no page has said that it was saved.
func readDecisions(folder string) (*Decisions, error) {
	d := &Decisions{values: map[Key][]string{}}
	file, err := os.Open(filepath.Join(folder, decisionsFile))
	if errors.Is(err, fs.ErrNotExist) {
		return d, nil
	}
	if err != nil {
		return nil, err
	}
	defer file.Close()
	lines := bufio.NewReader(file)
	for number := 1; ; number++ {
		line, err := lines.ReadString('\n')
		isLast := errors.Is(err, io.EOF)
		if err != nil && !isLast {
			return nil, err
		}
		var read decision
		isWhole := json.Unmarshal([]byte(line), &read) == nil && (read.Undo || read.Output != nil)
		switch {
		case isWhole:
			d.apply(read)
		case isLast && isTorn(line, `{"key":"`):
			return d, nil
		case strings.TrimSpace(line) != "":
			return nil, fmt.Errorf("%s:%d is not a decision; mend or delete that line, or move the file if it is your own", file.Name(), number)
		case isLast:
			return d, nil
		}
		d.size += int64(len(line))
	}
}

// OpenDecisions opens a folder's decisions for adding to them, which one process may do at a time.
func OpenDecisions(folder string) (*Decisions, error) {
	lock, err := tryLock(filepath.Join(folder, reviewLockFile), fmt.Errorf("another review has %s open", folder))
	if err != nil {
		return nil, err
	}
	d, err := readDecisions(folder)
	if err == nil {
		d.lock = lock
		d.file, err = os.OpenFile(filepath.Join(folder, decisionsFile), os.O_RDWR|os.O_CREATE, 0o600)
	}
	if err != nil {
		return nil, errors.Join(err, lock.Close())
	}
	return d, nil
}

// Close frees the file and the lock. Every decision has been saved.
func (d *Decisions) Close() {
	_ = d.file.Close()
	_ = d.lock.Close()
}

// IsEmpty reports whether nothing has ever been decided.
func (d *Decisions) IsEmpty() bool { return d.size == 0 }

// Value returns the JSON of an input's settled answer, or "" if it has none.
func (d *Decisions) Value(k Key) string {
	if values := d.values[k]; len(values) > 0 {
		return values[len(values)-1]
	}
	return ""
}

// Add settles an input's answer, which is JSON. Once it has returned, the decision is on disk.
func (d *Decisions) Add(e Entry, value string) error {
	return d.save(e, decision{Output: json.RawMessage(value)})
}

// Undo takes back the latest decision on an input.
func (d *Decisions) Undo(e Entry) error { return d.save(e, decision{Undo: true}) }

func (d *Decisions) save(e Entry, made decision) error {
	made.Key, made.ID, made.Time = e.Key, IDLabel(e.Input), time.Now().UTC().Truncate(time.Second)
	line, err := jsontree.Marshal(made)
	if err != nil {
		return err
	}
	line = append(line, '\n')
	// A kill or an editor may have left the last decision without its line break.
	last := []byte{'\n'}
	_, _ = d.file.ReadAt(last, d.size-1) // An empty file has no last byte.
	if last[0] != '\n' {
		line = append([]byte{'\n'}, line...)
	}
	_, err = d.file.WriteAt(line, d.size)
	if err == nil {
		// This drops the rest of a longer line that a kill tore.
		err = errors.Join(d.file.Truncate(d.size+int64(len(line))), d.file.Sync())
	}
	if err != nil {
		return errors.Join(err, d.file.Truncate(d.size))
	}
	d.size += int64(len(line))
	d.apply(made)
	return nil
}

func (d *Decisions) apply(made decision) {
	values := d.values[made.Key]
	if made.Undo {
		d.values[made.Key] = values[:max(len(values)-1, 0)]
		return
	}
	d.values[made.Key] = append(values, string(made.Output))
}

// What a person did with the model's answer.
const (
	Kept      = "accepted"
	Corrected = "corrected"
)

// Review compares the model's value with the settled one, both JSON. It returns "" if none is settled.
func Review(modelValue, settled string) string {
	if settled == "" {
		return ""
	}
	before, after := jsontree.Unambiguous(modelValue), jsontree.Unambiguous(settled)
	if before != nil && after != nil && jsontree.Equal(before, after) {
		return Kept
	}
	return Corrected
}

// evidenceFor returns the run's evidence for the parts of a value that are still the model's.
func (e Entry) evidenceFor(value *jsontree.Value) []validators.Evidence {
	modelValue := jsontree.Unambiguous(e.Output())
	return slices.DeleteFunc(e.Report.Evidence(), func(evidence validators.Evidence) bool {
		if evidence.Path == "" && value != nil && value.Kind == jsontree.String {
			return value.Text != e.Output() // The output is prose, with quotations.
		}
		before, after := modelValue.At(evidence.Path), value.At(evidence.Path)
		return before == nil || after == nil || !jsontree.Equal(before, after)
	})
}
