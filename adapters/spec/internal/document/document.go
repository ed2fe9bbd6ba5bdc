// Package document reads a YAML or JSON file into the JSON tree, and keeps the
// line of each value, so that a fault in it can be shown where it was written.
package document

import (
	"encoding/json"
	"fmt"
	"io"
	"io/fs"
	"path"
	"strings"

	"github.com/redraft-go/redraft/internal/jsontree"
	"github.com/redraft-go/redraft/internal/text"
)

// mostBytes bounds one file.
const mostBytes = 32 << 20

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
	data, err := readFile(fsys, name)
	if err != nil {
		return nil, err
	}
	source, err := text.Decode(data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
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

func readFile(fsys fs.FS, name string) ([]byte, error) {
	file, err := fsys.Open(name)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(file, mostBytes+1))
	if len(data) > mostBytes {
		return nil, fmt.Errorf("%s: the file is over %d MiB", name, mostBytes>>20)
	}
	return data, err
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
	parsed := jsontree.Whole(source, jsontree.Document)
	if err := parsed.Err; err != nil {
		line := 1 + strings.Count(source[:err.Offset], "\n")
		return d.errorAt(line, "not JSON: expected %s, near %q", err.Expected, err.Nearby(source))
	}
	d.Root = parsed.Value
	tokens := jsonTokens{decoder: json.NewDecoder(strings.NewReader(source)), source: source, line: 1}
	tokens.decoder.UseNumber()
	return d.noteLines(d.Root, &tokens)
}

// noteLines walks a value and its tokens side by side.
func (d *Document) noteLines(v *jsontree.Value, tokens *jsonTokens) error {
	tokens.next()
	d.lines[v] = tokens.line
	if !v.IsContainer() {
		return nil
	}
	seen := map[string]bool{}
	for i := 0; tokens.decoder.More(); i++ {
		keyLine := 0
		if v.Kind == jsontree.Object {
			key, _ := tokens.next().(string)
			keyLine = tokens.line
			if seen[key] || i == len(v.Items) {
				return d.errorAt(keyLine, repeatedKey, key)
			}
			seen[key] = true
		}
		if err := d.noteLines(v.Items[i], tokens); err != nil {
			return err
		}
		if keyLine > 0 {
			d.lines[v.Items[i]] = keyLine
		}
	}
	tokens.next()
	return nil
}

const repeatedKey = "the key %q stands twice"

// jsonTokens reads a text that is known to be JSON.
type jsonTokens struct {
	decoder *json.Decoder
	source  string
	// line is that of the latest token, and end the offset after it.
	line int
	end  int64
}

func (t *jsonTokens) next() json.Token {
	token, _ := t.decoder.Token() // the text has been parsed once already
	t.line += strings.Count(t.source[t.end:t.decoder.InputOffset()], "\n")
	t.end = t.decoder.InputOffset()
	return token
}
