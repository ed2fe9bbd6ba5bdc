// Package results reads and writes a batch's folder.
//
// Two files hold all that is known. The list of inputs is replaced whole before a run
// asks anything, and to the journal each call appends its report as it ends. The
// results and the dead letters are views, made anew from those two. So a kill can at
// worst tear the journal's last line. What is known of each input stays on disk.
package results

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"

	"github.com/redraft-go/redraft/cmd/redraft/internal/input"
	"github.com/redraft-go/redraft/middleware/retry"
)

// The files in a folder. The hidden ones bear the program's name, because the folder may also hold the user's files.
const (
	ResultsFile = "results.jsonl"
	DeadFile    = "dead.jsonl"
	CSVFile     = "results.csv"
	JournalFile = "reports.jsonl"
	inputsFile  = ".redraft-inputs.jsonl"
	lockFile    = ".lock"
	// scratchFolder holds what only one run needs. The next one clears what a kill left.
	scratchFolder = ".redraft-scratch"
)

// ErrBusy matches the error for a folder that another process is writing.
var ErrBusy = errors.New("another run is at work")

// A Folder is a batch's folder, open. Its readers are safe for concurrent use.
type Folder struct {
	Path  string
	Setup Setup
	// Scratch is a folder for files that go when this one is closed. It is empty for a reader.
	Scratch string

	// lock is nil for a reader.
	lock    *flock.Flock
	warn    func(error)
	journal *journal
	inputs  *os.File
}

// Open opens a folder for reading, as it is at this moment. A run may be at work in it.
func Open(ctx context.Context, path string) (*Folder, error) {
	f := &Folder{Path: path, warn: func(error) {}}
	if err := f.load(ctx); err != nil {
		f.Close()
		return nil, err
	}
	return f, nil
}

// Rewrite makes a folder's views anew, as the end of a run does.
func Rewrite(ctx context.Context, path string) error {
	f := &Folder{Path: path, warn: func(error) {}}
	defer f.Close()
	if err := f.takeLock(); err != nil {
		return err
	}
	if err := f.load(ctx); err != nil {
		return err
	}
	_, err := f.Write()
	return err
}

// Begin opens a folder for a run, which must next call SetInputs. It refuses one
// that has the results of another spec or model.
func Begin(ctx context.Context, path string, setup Setup, warn func(error)) (*Folder, error) {
	setup.Format = format
	f := &Folder{Path: path, Setup: setup, warn: warn}
	err := os.MkdirAll(path, 0o700)
	if err == nil {
		err = f.takeLock()
	}
	if err == nil {
		_, err = f.checkViews()
	}
	if err == nil {
		f.journal, err = openJournal(ctx, f)
	}
	if err != nil {
		f.Close()
		return nil, err
	}
	return f, nil
}

// tryLock leaves no lock behind after a kill, since the system frees it when its process dies.
func tryLock(path string, busy error) (*flock.Flock, error) {
	lock := flock.New(path)
	locked, err := lock.TryLock()
	if err == nil && !locked {
		err = busy
	}
	return lock, err
}

func (f *Folder) takeLock() error {
	lock, err := tryLock(filepath.Join(f.Path, lockFile), fmt.Errorf("%w in %s", ErrBusy, f.Path))
	if err != nil {
		return err
	}
	f.lock, f.Scratch = lock, filepath.Join(f.Path, scratchFolder)
	return errors.Join(os.RemoveAll(f.Scratch), os.Mkdir(f.Scratch, 0o700))
}

// load opens the inputs and the journal that the folder has.
func (f *Folder) load(ctx context.Context) error {
	if _, err := os.Stat(filepath.Join(f.Path, JournalFile)); err != nil {
		return fmt.Errorf("%s is not the folder of a run: %w", f.Path, err)
	}
	var err error
	f.inputs, err = os.Open(filepath.Join(f.Path, inputsFile))
	if errors.Is(err, fs.ErrNotExist) {
		err = f.migrate()
	}
	if err != nil {
		return err
	}
	f.Setup, err = readSetup(f.inputs)
	if err != nil {
		return err
	}
	f.journal, err = openJournal(ctx, f)
	return err
}

// Close frees the files and the lock. Whatever had to be saved has been.
func (f *Folder) Close() {
	if f.journal != nil {
		f.journal.close()
	}
	_ = f.inputs.Close()
	if f.lock != nil {
		_ = os.RemoveAll(f.Scratch)
		_ = f.lock.Close()
	}
}

// SetInputs replaces the folder's setup and inputs with those that fill adds, unless it fails.
func (f *Folder) SetInputs(fill func(add func(Item) error) error) error {
	list, err := f.replace(inputsFile)
	if err != nil {
		return err
	}
	defer list.file.Close()
	if f.lock == nil {
		defer os.Remove(list.file.Name())
	}
	err = errors.Join(list.writeLine(f.Setup), fill(func(it Item) error { return list.writeLine(it) }))
	if err != nil {
		return err
	}
	if f.lock == nil {
		// A reader leaves the folder as it is, and reads from the temporary file.
		err, list.target = list.Flush(), list.file.Name()
	} else {
		err = list.commit()
	}
	if err == nil {
		f.inputs, err = os.Open(list.target)
	}
	return err
}

// Add saves an input's report. Once it has returned, no kill can lose that.
func (f *Folder) Add(k Key, r *retry.Report) error { return f.journal.add(k, r) }

// State returns how far the input with a key has come.
func (f *Folder) State(k Key) (State, error) {
	e, err := f.journal.find(k)
	return e.state, err
}

// Report returns the latest report of an input that has one, and a number that is higher for one that was saved later.
func (f *Folder) Report(k Key) (r *retry.Report, order int64, err error) {
	e, err := f.journal.find(k)
	if err == nil {
		r, err = f.journal.report(e)
	}
	return r, e.offset, err
}

// Answered counts the inputs in the journal that have their verdict. No call may be under way.
func (f *Folder) Answered() int { return f.journal.finished }

// Each visits the entries in the order of the inputs, up to the first error.
func (f *Folder) Each(visit func(Entry) error) error {
	lines := readerAt(f.inputs, 0)
	for position := int64(0); ; {
		line, err := lines.ReadBytes('\n')
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return err
		}
		if position > 0 { // The first line is the setup.
			e, err := f.entry(line, position)
			if err == nil {
				err = visit(e)
			}
			if err != nil {
				return err
			}
		}
		position += int64(len(line))
	}
}

// At returns the entry that Each gave with this position.
func (f *Folder) At(position int64) (Entry, error) {
	line, err := lineAt(f.inputs, position)
	if err != nil {
		return Entry{}, err
	}
	return f.entry(line, position)
}

func (f *Folder) entry(line []byte, position int64) (Entry, error) {
	e := Entry{Position: position}
	err := json.Unmarshal(line, &e.Item)
	if err == nil && e.Fault == "" {
		e.Input, err = input.Parse(e.Text)
	}
	if err != nil {
		return e, fmt.Errorf("%s is damaged (%w); run the batch again to mend it", f.inputs.Name(), err)
	}
	latest, err := f.journal.find(e.Key)
	if err != nil || latest.state == Unasked {
		return e, err
	}
	e.State, e.IsOfThisRun = latest.state, latest.offset >= f.journal.earlierBytes
	e.Report, err = f.journal.report(latest)
	return e, err
}
