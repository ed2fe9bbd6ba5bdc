// Package document reads a YAML or JSON file into the JSON tree, and keeps the
// line of each value, so that a fault in it can be shown where it was written.
package document

import (
	"fmt"
	"io/fs"
	"path"
	"sort"
	"strings"

	"github.com/redraft-go/redraft/internal/jsontree"
	"github.com/redraft-go/redraft/internal/text"
)

// mostMiB bounds one file.
const mostMiB = 32

// A Document is a parsed file.
type Document struct {
	Name string
	Root *jsontree.Value
	// lines has the line of an object's member by its key, and of any other value by its start.
	lines map[*jsontree.Value]int
	// commented holds the unquoted YAML texts that a comment follows.
	commented map[*jsontree.Value]bool
}

// Read parses a file as JSON if its name ends in .json, and else as YAML.
func Read(fsys fs.FS, name string) (*Document, error) {
	file, err := fsys.Open(name)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	source, err := text.ReadFile(file, name, mostMiB)
	if err != nil {
		return nil, err
	}
	d := &Document{Name: name, lines: map[*jsontree.Value]int{}, commented: map[*jsontree.Value]bool{}}
	switch {
	case strings.TrimSpace(source) == "":
	case strings.EqualFold(path.Ext(name), ".json"):
		err = d.readJSON(source)
	default:
		err = d.readYAML(source)
	}
	if err == nil && d.Root == nil {
		err = fmt.Errorf("%s: the file is empty", name)
	}
	return d, err
}

// Errorf returns an error that starts with the file and the line of v.
func (d *Document) Errorf(v *jsontree.Value, format string, args ...any) error {
	return d.errorAt(d.lines[v], format, args...)
}

func (d *Document) errorAt(line int, format string, args ...any) error {
	return fmt.Errorf("%s:%d: %w", d.Name, max(line, 1), fmt.Errorf(format, args...))
}

// Commented reports whether v is an unquoted YAML text that ended at a #.
func (d *Document) Commented(v *jsontree.Value) bool { return d.commented[v] }

// readJSON does not use the YAML library, which refuses some JSON, such as an escaped surrogate pair.
func (d *Document) readJSON(source string) error {
	parsed, offsets := jsontree.WithOffsets(source)
	lineAt := lineFinder(source)
	if err := parsed.Err; err != nil {
		return d.errorAt(lineAt(err.Offset), "not JSON: expected %s, near %q", err.Expected, err.Nearby(source))
	}
	for v, offset := range offsets {
		d.lines[v] = lineAt(offset)
	}
	if len(parsed.Conflicts) > 0 {
		second := parsed.Conflicts[0].Second
		return d.Errorf(second, repeatedKey, second.Key)
	}
	d.Root = parsed.Value
	return nil
}

const repeatedKey = "the key %q stands twice"

// lineFinder returns a function that gives the line of an offset in the source.
func lineFinder(source string) func(offset int) int {
	var breaks []int
	for at := range len(source) {
		if source[at] == '\n' {
			breaks = append(breaks, at)
		}
	}
	return func(offset int) int { return 1 + sort.SearchInts(breaks, offset) }
}
