package results

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
)

// checkViews refuses a folder in which a run would replace a file that no run wrote.
// A sheet that an earlier run wrote is kept up to date from then on.
func (f *Folder) checkViews() error {
	_, err := os.Stat(filepath.Join(f.Path, JournalFile))
	hasJournal := err == nil
	for _, name := range []string{ResultsFile, DeadFile, CSVFile} {
		file, err := os.Open(filepath.Join(f.Path, name))
		if errors.Is(err, fs.ErrNotExist) {
			continue
		}
		if err != nil {
			return err
		}
		isOwn := hasJournal && isView(name, file)
		_ = file.Close() // It was only read.
		switch {
		case isOwn:
			f.Setup.CSV = f.Setup.CSV || name == CSVFile && len(f.Setup.Columns) > 0
		case name != CSVFile || f.Setup.CSV:
			return fmt.Errorf("%s has a %s that no run wrote as it is, and that would be overwritten; move it, or choose another -out", f.Path, name)
		}
	}
	return nil
}

// isView reports whether a file starts as the view of that name does.
func isView(name string, file io.Reader) bool {
	if name == CSVFile {
		start := make([]byte, len(csvStart))
		_, _ = io.ReadFull(file, start) // A shorter file differs.
		return bytes.Equal(start, []byte(csvStart))
	}
	var first record
	err := json.NewDecoder(file).Decode(&first)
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
