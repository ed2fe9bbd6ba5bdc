package reports

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"iter"
	"sync"

	"github.com/redraft-go/redraft/internal/jsontree"
	"github.com/redraft-go/redraft/middleware/retry"
)

const (
	reportVersion = 1
	// mostLineBytes bounds the memory for reading a file, and so what may be written.
	mostLineBytes = 256 << 20
)

// savedReport is one line of a report file.
type savedReport struct {
	Version int `json:"redraft_report"`
	*retry.Report
}

// A Writer saves reports as JSON Lines, which Read loads. As an
// Observer it saves each call's report. It is safe for concurrent use.
//
// Each line is a retry.Report with "redraft_report": 1, the format's version.
// Bytes that are not UTF-8 are saved as U+FFFD.
//
// Reports hold the model's text, unmasked, so guard the file as a transcript.
//
// A report of over 256 MiB is an error.
type Writer struct {
	mu   sync.Mutex
	w    io.Writer
	torn bool // the last write may have left part of a line
	err  error
}

// NewWriter returns a writer that makes one Write to w for each report. If w is
// a file whose last line is torn, the first report starts on a new line.
func NewWriter(w io.Writer) *Writer { return &Writer{w: w, torn: endsInsideLine(w)} }

// Write saves one report.
func (w *Writer) Write(r *retry.Report) error {
	line, err := encodeReport(r)
	w.mu.Lock()
	defer w.mu.Unlock()
	if err == nil {
		if w.torn {
			line = append([]byte{'\n'}, line...)
		}
		_, err = w.w.Write(line)
		w.torn = err != nil
	}
	if err != nil {
		err = fmt.Errorf("redraft: saving a report: %w", err)
	}
	if w.err == nil {
		w.err = err
	}
	return err
}

func encodeReport(r *retry.Report) ([]byte, error) {
	if r == nil {
		return nil, errors.New("the report is nil")
	}
	line, err := jsontree.Marshal(savedReport{Version: reportVersion, Report: r})
	if len(line) >= mostLineBytes { // the line break counts too
		return nil, errLineTooLong
	}
	return append(line, '\n'), err
}

// Observe saves the report of each EventStop. Err returns its failure.
func (w *Writer) Observe(_ context.Context, e retry.Event) {
	if e.Type == retry.EventStop {
		_ = w.Write(e.Report)
	}
}

// Err returns the first error met in saving a report.
func (w *Writer) Err() error {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.err
}

var (
	errLineTooLong = fmt.Errorf("the line is longer than %d MiB", mostLineBytes>>20)
	errTorn        = errors.New("torn or not JSON")
)

// Read yields the reports that a Writer saved, holding one line in
// memory at a time. A byte order mark, CRLF and blank lines change nothing. A line
// that is torn or is no report yields an error that names it, and reading goes on,
// also with a report that a later writer appended to the torn line itself.
func Read(r io.Reader) iter.Seq2[*retry.Report, error] {
	return func(yield func(*retry.Report, error) bool) {
		in := bufio.NewReader(r)
		if start, _ := in.Peek(2); string(start) == "\xff\xfe" || string(start) == "\xfe\xff" {
			yield(nil, errors.New("the file is UTF-16; save it as UTF-8"))
			return
		}
		var line []byte
		for number, more := 1, true; more; number++ {
			var err error
			line, err = readLine(in, line[:0])
			more = err == nil || errors.Is(err, errLineTooLong)
			pass := func(report *retry.Report, err error) bool {
				if err != nil {
					return yield(nil, fmt.Errorf("line %d: %w", number, err))
				}
				return report == nil || yield(report, nil)
			}
			var wanted bool
			if err == nil || errors.Is(err, io.EOF) {
				wanted = decodeLine(line, pass)
			} else {
				wanted = pass(nil, err)
			}
			more = more && wanted
		}
	}
}

// decodeLine passes on what a line holds, and reports whether more is wanted.
// A line that is not JSON may be a torn report with whole ones after it.
func decodeLine(line []byte, pass func(*retry.Report, error) bool) bool {
	report, err := decodeReport(line)
	if !errors.Is(err, errTorn) {
		return pass(report, err)
	}
	for len(line) > 0 {
		var part []byte
		part, line = cutReport(line)
		if !pass(decodeReport(part)) {
			return false
		}
	}
	return true
}

// readLine appends the next line to line. It reads past the rest of one that is too long.
func readLine(in *bufio.Reader, line []byte) ([]byte, error) {
	for size := 0; ; {
		piece, err := in.ReadSlice('\n')
		size += len(piece)
		if size <= mostLineBytes {
			line = append(line, piece...)
		}
		switch {
		case errors.Is(err, bufio.ErrBufferFull):
		case size > mostLineBytes:
			return line, errLineTooLong
		default:
			return line, err
		}
	}
}

// decodeReport returns nil for a blank line.
func decodeReport(line []byte) (*retry.Report, error) {
	// Joined files have a byte order mark at the start of each.
	line = bytes.TrimSpace(bytes.TrimPrefix(line, []byte("\ufeff")))
	if len(line) == 0 {
		return nil, nil
	}
	saved := savedReport{Report: &retry.Report{}}
	err := json.Unmarshal(line, &saved)
	var syntax *json.SyntaxError
	switch {
	case errors.As(err, &syntax):
		return nil, fmt.Errorf("%w, at byte %d", errTorn, syntax.Offset)
	case saved.Version > reportVersion:
		return nil, fmt.Errorf("the report has format version %d, and this release reads up to %d; upgrade redraft", saved.Version, reportVersion)
	case saved.Version < 1:
		return nil, errors.New(`not a report: it has no "redraft_report" version`)
	case err != nil:
		return nil, fmt.Errorf("damaged report: %w", err)
	}
	return saved.Report, nil
}
