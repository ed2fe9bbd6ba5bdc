package results

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"github.com/redraft-go/redraft/middleware/reports"
	"github.com/redraft-go/redraft/middleware/retry"
)

// An entry says where an input's latest report is, and what it says.
type entry struct {
	offset int64
	state  State
}

// A journal is the file of reports, with an index by input. It is safe for concurrent use.
type journal struct {
	file *os.File
	// earlierBytes is the size that it had when it was opened.
	earlierBytes int64

	mu     sync.Mutex
	index  *Table
	size   int64
	synced time.Time
	// finished counts the inputs whose latest report has a verdict.
	finished int
	// err is set once a write has failed, after which the end of the file is unknown.
	err error
}

// openJournal indexes a folder's reports. A folder that is locked for writing also gets its journal's end mended.
func openJournal(ctx context.Context, f *Folder) (*journal, error) {
	mode := os.O_RDONLY
	if f.lock != nil {
		mode = os.O_RDWR | os.O_CREATE
	}
	file, err := os.OpenFile(filepath.Join(f.Path, JournalFile), mode, 0o600)
	if err != nil {
		return nil, err
	}
	index, err := NewTable(f.Scratch)
	if err != nil {
		return nil, errors.Join(err, file.Close())
	}
	j := &journal{file: file, index: index}
	if err := j.load(ctx, f); err != nil {
		j.close()
		return nil, err
	}
	j.earlierBytes = j.size
	return j, nil
}

func (j *journal) close() {
	j.index.Close()
	_ = j.file.Close() // Write has reported any failed write
}

// load indexes the reports of earlier runs.
func (j *journal) load(ctx context.Context, f *Folder) error {
	in := bufio.NewReader(j.file)
	for number := 1; ctx.Err() == nil; number++ {
		line, err := in.ReadBytes('\n')
		isLast := errors.Is(err, io.EOF)
		if err != nil && !isLast {
			return err
		}
		// To a reader, a line with no end may be one that a run is writing now.
		if len(line) == 0 || isLast && f.lock == nil {
			return nil
		}
		report, err := decodeReport(line)
		switch {
		case len(bytes.TrimSpace(line)) == 0:
		case err == nil:
			if err := j.adopt(f, report); err != nil {
				return err
			}
		case isLast && isTorn(string(line), reportStart):
			return j.file.Truncate(j.size)
		case j.size == 0 && !isTorn(string(line), reportStart):
			return fmt.Errorf("%s is not a batch's journal (%w); choose another -out", j.file.Name(), err)
		default:
			f.warn(fmt.Errorf("%s:%d is damaged, so its input is asked again", j.file.Name(), number))
		}
		j.size += int64(len(line))
		if isLast {
			return j.write([]byte{'\n'}) // The kill came just before the line break.
		}
	}
	return context.Cause(ctx)
}

const reportStart = `{"redraft_report":`

// isTorn reports whether a line may be the first part of one with this start, or the zeros that a power cut leaves.
func isTorn(line, start string) bool {
	line = strings.TrimRight(line, "\x00")
	return strings.HasPrefix(line, start) || strings.HasPrefix(start, line)
}

// adopt indexes a report that stands at the end of what has been loaded, if it is this job's.
func (j *journal) adopt(f *Folder, r *retry.Report) error {
	var k Key
	if err := k.UnmarshalText([]byte(r.Labels[LabelInput])); err != nil {
		return fmt.Errorf("%s has reports that are not a batch's; choose another -out", j.file.Name())
	}
	var differs string
	switch {
	case r.Labels[LabelSpec] != f.Setup.Fingerprint:
		differs = "before the spec's prompt, examples, schema or criteria changed"
	case r.Labels[LabelModel] != f.Setup.Model:
		differs = fmt.Sprintf("with %q, not %q", r.Labels[LabelModel], f.Setup.Model)
	default:
		return j.note(k, r)
	}
	// Errors alone, as from a misspelt model, hold nothing that could be mixed up or lost.
	if !StateOf(r).Finished() {
		return nil
	}
	return fmt.Errorf("%s has results that were made %s; choose another -out", f.Path, differs)
}

func (j *journal) note(k Key, r *retry.Report) error {
	state := StateOf(r)
	_, err := j.index.Update(k, func(old uint64) uint64 {
		if entryOf(old).state.Finished() {
			j.finished--
		}
		if state.Finished() {
			j.finished++
		}
		return uint64(j.size)<<stateBits | uint64(state)
	})
	return err
}

func entryOf(number uint64) entry {
	return entry{offset: int64(number >> stateBits), state: State(number & (1<<stateBits - 1))}
}

func (j *journal) write(data []byte) error {
	n, err := j.file.WriteAt(data, j.size)
	j.size += int64(n)
	return err
}

func (j *journal) add(k Key, r *retry.Report) error {
	line, err := encodeReport(r)
	if err != nil {
		return err
	}
	j.mu.Lock()
	defer j.mu.Unlock()
	if j.err == nil {
		j.err = errors.Join(j.note(k, r), j.write(line))
	}
	// Only a power cut needs this, and loses at most a second's burst of reports.
	if j.err == nil && time.Since(j.synced) >= time.Second {
		j.synced, j.err = time.Now(), j.file.Sync()
	}
	return j.err
}

// find returns the zero entry for an input that has no report.
func (j *journal) find(k Key) (entry, error) {
	j.mu.Lock()
	defer j.mu.Unlock()
	number, err := j.index.get(k)
	return entryOf(number), err
}

// inputs counts those that have a report.
func (j *journal) inputs() int {
	j.mu.Lock()
	defer j.mu.Unlock()
	return int(j.index.used)
}

func (j *journal) report(e entry) (*retry.Report, error) {
	line, err := lineAt(j.file, e.offset)
	if err != nil {
		return nil, err
	}
	return decodeReport(line)
}

func lineAt(file *os.File, offset int64) ([]byte, error) {
	line, err := readerAt(file, offset).ReadBytes('\n')
	if err != nil {
		return nil, fmt.Errorf("reading %s: %w", file.Name(), err)
	}
	return line, nil
}

// readerAt leaves the file's own position alone, so that many may read at once.
func readerAt(file *os.File, offset int64) *bufio.Reader {
	return bufio.NewReader(io.NewSectionReader(file, offset, math.MaxInt64-offset))
}

func encodeReport(r *retry.Report) ([]byte, error) {
	var line bytes.Buffer
	err := reports.NewWriter(&line).Write(r)
	return line.Bytes(), err
}

func decodeReport(line []byte) (*retry.Report, error) {
	for report, err := range reports.Read(bytes.NewReader(line)) {
		return report, err
	}
	return nil, errors.New("the line is blank")
}
