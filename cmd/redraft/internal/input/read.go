package input

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"unicode/utf8"

	"github.com/redraft-go/redraft/adapters/spec"
	"github.com/redraft-go/redraft/internal/graph/field"
	"github.com/redraft-go/redraft/internal/jsontree"
	"github.com/redraft-go/redraft/internal/text"
)

// mostMiB bounds one input.
const mostMiB = 64

// A Record is one line, row or file, as the JSON that Parse reads.
type Record struct {
	// Line is where it starts in its file, or its place among a folder's files.
	Line int
	// Place names it in a message.
	Place string
	Text  string
	// Fault says why it is no input. The records after it can still be read.
	Fault error
}

// A Reader reads a file of JSON Lines, a CSV file, or a folder of text files.
type Reader struct {
	// Name is the path, or - for Stdin.
	Name  string
	Stdin io.Reader
	// Fields are those of the prompt, by which a table's header is known.
	Fields spec.PromptFields
	// Output gives the types of the expected values in a table. It is zero without a schema.
	Output field.Field
	// Skips reports whether a file or folder inside a folder of inputs is none of them.
	Skips func(path string) bool
}

// Each visits the records in order, up to the first error.
func (r Reader) Each(visit func(Record) error) error {
	if r.Name == "-" {
		return r.eachInFile(r.Stdin, visit)
	}
	if info, err := os.Stat(r.Name); err == nil && info.IsDir() {
		return r.eachInFolder(visit)
	}
	file, err := os.Open(r.Name)
	if err != nil {
		return err
	}
	defer file.Close()
	return r.eachInFile(file, visit)
}

func (r Reader) record(line int, text string) Record {
	return Record{Line: line, Place: fmt.Sprintf("%s:%d", r.Name, line), Text: text}
}

// eachInFile goes by the file's extension, and without a known one by whether the file starts with JSON.
func (r Reader) eachInFile(file io.Reader, visit func(Record) error) error {
	const headBytes = 64 << 10
	limit := &io.LimitedReader{R: &lineFeeds{Reader: text.NewReader(file)}, N: headBytes}
	in := &bounded{Reader: bufio.NewReaderSize(limit, headBytes), limit: limit}
	head, err := in.Peek(headBytes)
	if err != nil && !errors.Is(err, io.EOF) {
		return fmt.Errorf("%s: %w", r.Name, err)
	}
	if bytes.HasPrefix(head, []byte("PK\x03\x04")) || bytes.HasPrefix(head, []byte("\xd0\xcf\x11\xe0")) {
		return fmt.Errorf("%s is a workbook or an archive; save the sheet as CSV UTF-8", r.Name)
	}
	first, _, _ := bytes.Cut(bytes.TrimSpace(head), []byte("\n"))
	isJSON := len(first) == 0 || first[0] == '{' || first[0] == '[' || json.Valid(first)
	switch strings.ToLower(filepath.Ext(r.Name)) {
	case ".csv", ".tsv":
		isJSON = bytes.HasPrefix(first, []byte(`{"`))
	case ".jsonl", ".ndjson", ".json":
		isJSON = true
	}
	if isJSON {
		return r.eachLine(in, visit)
	}
	return r.eachRow(in, head, visit)
}

// lineFeeds ends every line with LF. Excel's "CSV (Macintosh)" ends them with CR alone, which encoding/csv does not know.
type lineFeeds struct {
	io.Reader
	isAfterCR bool
}

func (l *lineFeeds) Read(p []byte) (int, error) {
	n, err := l.Reader.Read(p)
	kept := p[:0]
	for _, b := range p[:n] {
		if b == '\r' {
			kept = append(kept, '\n')
		} else if b != '\n' || !l.isAfterCR {
			kept = append(kept, b)
		}
		l.isAfterCR = b == '\r'
	}
	return len(kept), err
}

// A bounded reader ends early when one input is too long, so that a file with no line break is never held whole.
type bounded struct {
	*bufio.Reader
	limit *io.LimitedReader
}

func (b *bounded) startInput() { b.limit.N = mostMiB << 20 }

func (b *bounded) isOver() bool { return b.limit.N == 0 }

// LinesAdvice is for a file that is JSON, but not JSON Lines.
const LinesAdvice = "the file needs one JSON object on each line, which jq -c '.[]' makes of a JSON list"

func (r Reader) eachLine(in *bounded, visit func(Record) error) error {
	for number := 1; ; number++ {
		in.startInput()
		line, readErr := in.ReadString('\n')
		if in.isOver() {
			return fmt.Errorf("%s:%d: the line is over %d MiB; %s", r.Name, number, mostMiB, LinesAdvice)
		}
		if readErr != nil && !errors.Is(readErr, io.EOF) {
			return fmt.Errorf("%s: %w", r.Name, readErr)
		}
		// Joined files have a byte order mark at the start of each.
		line = strings.TrimSpace(strings.TrimPrefix(line, "\ufeff"))
		if line != "" {
			if err := visit(r.record(number, line)); err != nil {
				return err
			}
		}
		if readErr != nil {
			return nil //nolint:nilerr // It is the end of the file.
		}
	}
}

// eachInFolder makes an input of each file in the folder and below it. Its id is its path from there.
func (r Reader) eachInFolder(visit func(Record) error) error {
	number := 0
	return fs.WalkDir(os.DirFS(r.Name), ".", func(id string, entry fs.DirEntry, err error) error {
		if err != nil || id == "." {
			return err
		}
		path := filepath.Join(r.Name, id)
		isSkipped := systemFile.MatchString(entry.Name()) || r.Skips(path)
		switch {
		case isSkipped && entry.IsDir():
			return fs.SkipDir
		case isSkipped || entry.IsDir():
			return nil
		}
		number++
		content, fault := readText(path)
		if !utf8.ValidString(id) {
			fault = errors.New("its name is not UTF-8; rename it")
		}
		fields := jsontree.NewObject().With("id", jsontree.NewString(id)).With("text", jsontree.NewString(content))
		return visit(Record{Line: number, Place: path, Text: fields.JSON(), Fault: fault})
	})
}

// systemFile matches what is hidden, an editor's lock or backup, and what Windows and macOS leave in a folder.
var systemFile = regexp.MustCompile(`^(\.|~\$)|~$|^(?i:Thumbs\.db|desktop\.ini|__MACOSX|Icon\r)$`)

func readText(path string) (string, error) {
	// Opening a named pipe would wait for a writer.
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return "", errors.New("it is not a plain file")
	}
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	in := bufio.NewReader(file)
	if head, _ := in.Peek(len("%PDF-")); string(head) == "%PDF-" { // An error comes again below.
		return "", errors.New("it is a PDF; take its text out first")
	}
	return text.ReadFile(in, "it is not a text file", mostMiB)
}
