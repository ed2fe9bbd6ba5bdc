package results

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
)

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
