package results

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
)

// checkViews refuses a folder in which a run would replace a file that no run wrote. It
// returns the decisions, which it reads to learn whether there are corrections to write.
func (f *Folder) checkViews() (*Decisions, error) {
	decisions, err := readDecisions(f.Path)
	if err != nil {
		return nil, err
	}
	// A sheet that an earlier run wrote is kept up to date from then on.
	f.Setup.CSV = f.Setup.CSV || len(f.Setup.Columns) > 0 && f.isView(CSVFile)
	for _, name := range f.views(decisions) {
		_, err := os.Lstat(filepath.Join(f.Path, name))
		if err == nil && !f.isView(name) {
			return nil, fmt.Errorf("%s has a %s that no run wrote as it is, and that would be overwritten; move it, or choose another -out", f.Path, name)
		}
	}
	return decisions, nil
}

// isView reports whether a file stands beside a journal, and starts as the view of that name does.
func (f *Folder) isView(name string) bool {
	if _, err := os.Stat(filepath.Join(f.Path, JournalFile)); err != nil {
		return false
	}
	file, err := os.Open(filepath.Join(f.Path, name))
	if err != nil {
		return false
	}
	defer file.Close()
	if name == CSVFile {
		start := make([]byte, len(csvStart))
		_, _ = io.ReadFull(file, start) // A shorter file differs.
		return string(start) == csvStart
	}
	var first record
	err = json.NewDecoder(file).Decode(&first)
	return errors.Is(err, io.EOF) || err == nil && first.Line > 0 && first.Input != nil
}

// SetupOf returns the setup of a folder's latest run. It is zero if there was none, or if the folder is of version 1.
func SetupOf(path string) (Setup, error) {
	file, err := os.Open(filepath.Join(path, inputsFile))
	if err != nil {
		return Setup{}, nil //nolint:nilerr // Opening the folder says what is wrong with it.
	}
	defer file.Close()
	setup, err := readSetup(file)
	if setup.Format > format {
		return setup, err
	}
	return setup, nil // A run replaces a damaged one.
}

// IsFolder reports whether a path is the folder of a run.
func IsFolder(path string) bool {
	_, err := os.Stat(filepath.Join(path, inputsFile))
	return err == nil
}
