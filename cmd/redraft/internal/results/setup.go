package results

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"

	"github.com/redraft-go/redraft/adapters/spec"
)

// format is the version of the folder. Version 1 had no list of inputs.
const format = 2

// A Setup is what the latest run in a folder was given. It is the first line of the list of inputs.
type Setup struct {
	Format int `json:"redraft_batch"`
	// Inputs names the file, and the share of it.
	Inputs string `json:"inputs,omitempty"`
	// Model tells apart the models and settings whose answers must not be mixed.
	Model string `json:"model"`
	// RetryModel is the second model of a cascade, if there is one.
	RetryModel string `json:"retry_model,omitempty"`
	// Name and Fingerprint are the spec's.
	Name        string   `json:"name"`
	Fingerprint string   `json:"fingerprint"`
	Spec        SpecCopy `json:"spec,omitzero"`
	// Fields are those that the prompt shows, for Input.Sources. It is empty if the prompt shows the whole input.
	Fields []string `json:"fields,omitempty"`
	// IsText means that the spec has no schema, so that an output is a text even if it looks like JSON.
	IsText bool `json:"is_text,omitempty"`
	// CSV means that the results are also written as a sheet, with these Columns.
	CSV     bool       `json:"csv,omitempty"`
	Columns [][]string `json:"columns,omitempty"`
}

func readSetup(inputs *os.File) (Setup, error) {
	var s Setup
	if err := json.NewDecoder(readerAt(inputs, 0)).Decode(&s); err != nil {
		return s, fmt.Errorf("%s is damaged (%w); run the batch again to mend it", inputs.Name(), err)
	}
	if s.Format > format {
		return s, fmt.Errorf("%s was written by a later release of redraft", inputs.Name())
	}
	return s, nil
}

// ErrNoSpec is the error for a folder that holds no copy of its spec.
var ErrNoSpec = errors.New("the folder has no copy of its spec; run the batch again to add one")

// Spec loads the spec as the folder's latest run read it.
func (f *Folder) Spec(loader spec.Loader) (*spec.Spec, error) {
	if f.Setup.Spec.Name == "" {
		return nil, ErrNoSpec
	}
	return loader.Load(f.Setup.Spec, f.Setup.Spec.Name)
}

// A SpecCopy holds a spec's file and those that it names, under the paths by which they were opened.
type SpecCopy struct {
	Name  string            `json:"name"`
	Files map[string][]byte `json:"files"`
}

// Open makes the copy a file system for spec.Load.
func (c SpecCopy) Open(name string) (fs.File, error) {
	data, ok := c.Files[name]
	if !ok {
		return nil, &fs.PathError{Op: "open", Path: name, Err: fs.ErrNotExist}
	}
	return copiedFile{bytes.NewReader(data)}, nil
}

type copiedFile struct{ io.Reader }

func (copiedFile) Stat() (fs.FileInfo, error) { return nil, errors.ErrUnsupported }

func (copiedFile) Close() error { return nil }

// Filling returns a file system that adds to the copy whatever is read from fsys.
func (c SpecCopy) Filling(fsys fs.FS) fs.FS { return copyingFS{fsys, c.Files} }

type copyingFS struct {
	fs.FS
	files map[string][]byte
}

func (c copyingFS) Open(name string) (fs.File, error) {
	file, err := c.FS.Open(name)
	if err != nil {
		return nil, err
	}
	c.files[name] = nil
	return copyingFile{file, name, c.files}, nil
}

type copyingFile struct {
	fs.File
	name  string
	files map[string][]byte
}

func (c copyingFile) Read(p []byte) (int, error) {
	n, err := c.File.Read(p)
	c.files[c.name] = append(c.files[c.name], p[:n]...)
	return n, err
}
