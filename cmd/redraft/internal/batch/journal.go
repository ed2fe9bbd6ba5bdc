package batch

import (
	"bufio"
	"bytes"
	"context"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/redraft-go/redraft/middleware/reports"
	"github.com/redraft-go/redraft/middleware/retry"
)

// The labels of a report in the journal.
const (
	labelID    = "id"
	labelInput = "input" // the input's key
	labelSpec  = "spec"  // the spec's fingerprint
	labelModel = "model"
	// labelJudgeTokens is there because a report's usage leaves a judge's out.
	labelJudgeTokens = "judge_tokens"
)

// A state is how far an input has come.
type state uint8

const (
	unasked  state = iota
	cutShort       // the run was stopped, or reached its token limit, during the call
	errored        // a provider's error or a broken check ended the call
	rejected       // the loop gave up on the output
	final          // likewise, and no attempt may follow
	accepted

	stateBits = 3
)

// finished means that the input has its verdict. An error says nothing of an input, so it is asked again.
func (s state) finished() bool { return s >= rejected }

func stateOf(r *retry.Report) state {
	switch {
	case r.Stop == retry.StopAccepted:
		return accepted
	case r.Stop == retry.StopFinal:
		return final
	case r.Cause.Kind == "canceled" || r.Cause.Kind == "token_limit":
		return cutShort
	case r.Stop == retry.StopError:
		return errored
	}
	return rejected
}

// An entry says where an input's latest report is, and what it says.
type entry struct {
	offset int64
	state  state
}

// A journal is the file of reports, with an index by input. It is safe for concurrent use.
type journal struct {
	file *os.File
	// earlierBytes is the size that the file had before this run.
	earlierBytes int64

	mu     sync.Mutex
	index  *table
	size   int64
	synced time.Time
	// err is set once a write has failed, after which the end of the file is unknown.
	err error
}

func openJournal(ctx context.Context, job Job, scratch string) (*journal, error) {
	name := filepath.Join(job.Folder, JournalFile)
	if _, err := os.Stat(name); errors.Is(err, fs.ErrNotExist) {
		for _, other := range []string{ResultsFile, DeadFile} {
			if _, err := os.Stat(filepath.Join(job.Folder, other)); err == nil {
				return nil, fmt.Errorf("%s has a %s that would be overwritten, and no %s to resume from; choose another -out", job.Folder, other, JournalFile)
			}
		}
	}
	file, err := os.OpenFile(name, os.O_RDWR|os.O_CREATE, 0o600)
	if err != nil {
		return nil, err
	}
	index, err := newTable(scratch)
	if err != nil {
		return nil, errors.Join(err, file.Close())
	}
	j := &journal{file: file, index: index}
	if err := j.load(ctx, job); err != nil {
		j.close()
		return nil, err
	}
	j.earlierBytes = j.size
	return j, nil
}

func (j *journal) close() {
	j.index.close()
	_ = j.file.Close() // sync has reported any failed write
}

// load indexes the reports of earlier runs.
func (j *journal) load(ctx context.Context, job Job) error {
	in := bufio.NewReader(j.file)
	for number := 1; ctx.Err() == nil; number++ {
		line, err := in.ReadBytes('\n')
		isLast := errors.Is(err, io.EOF)
		if err != nil && !isLast {
			return err
		}
		if len(line) == 0 {
			return nil
		}
		report, err := decodeReport(line)
		switch {
		case len(bytes.TrimSpace(line)) == 0:
		case err == nil:
			if err := j.adopt(job, report); err != nil {
				return err
			}
		case isLast && isTorn(line):
			return j.file.Truncate(j.size)
		case j.size == 0 && !isTorn(line):
			return fmt.Errorf("%s is not a batch's journal (%w); choose another -out", j.file.Name(), err)
		default:
			job.Warn(fmt.Errorf("%s:%d is damaged, so its input is asked again", j.file.Name(), number))
		}
		j.size += int64(len(line))
		if isLast {
			return j.write([]byte{'\n'}) // The kill came just before the line break.
		}
	}
	return context.Cause(ctx)
}

// isTorn reports whether a line may be the start of a report, or the zeros that a power cut leaves.
func isTorn(line []byte) bool {
	start := []byte(`{"redraft_report":`)
	line = bytes.TrimRight(line, "\x00")
	return bytes.HasPrefix(line, start) || bytes.HasPrefix(start, line)
}

// adopt indexes a report that stands at the end of what has been loaded, if it is this job's.
func (j *journal) adopt(job Job, r *retry.Report) error {
	var k key
	decoded, err := hex.DecodeString(r.Labels[labelInput])
	if err != nil || copy(k[:], decoded) != len(k) {
		return fmt.Errorf("%s has reports that are not a batch's; choose another -out", j.file.Name())
	}
	var differs string
	switch {
	case r.Labels[labelSpec] != job.Spec.Fingerprint():
		differs = "before the spec's prompt, schema or criteria changed"
	case r.Labels[labelModel] != job.ModelName:
		differs = fmt.Sprintf("with %q, not %q", r.Labels[labelModel], job.ModelName)
	default:
		return j.note(k, r)
	}
	// Errors alone, as from a misspelt model, hold nothing that could be mixed up or lost.
	if !stateOf(r).finished() {
		return nil
	}
	return fmt.Errorf("%s has results that were made %s; choose another -out, or delete the folder to start again", job.Folder, differs)
}

func (j *journal) note(k key, r *retry.Report) error {
	return j.index.put(k, uint64(j.size)<<stateBits|uint64(stateOf(r)))
}

func (j *journal) write(data []byte) error {
	n, err := j.file.WriteAt(data, j.size)
	j.size += int64(n)
	return err
}

// add saves an input's report. Once it has returned, no kill can lose that.
func (j *journal) add(k key, r *retry.Report) error {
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

func (j *journal) sync() error { return j.file.Sync() }

// find returns the zero entry for an input that has no report.
func (j *journal) find(k key) (entry, error) {
	j.mu.Lock()
	defer j.mu.Unlock()
	number, err := j.index.get(k)
	return entry{offset: int64(number >> stateBits), state: state(number & (1<<stateBits - 1))}, err
}

// inputs counts those that have a report.
func (j *journal) inputs() int {
	j.mu.Lock()
	defer j.mu.Unlock()
	return int(j.index.used)
}

func (j *journal) report(e entry) (*retry.Report, error) {
	line, err := bufio.NewReader(io.NewSectionReader(j.file, e.offset, math.MaxInt64-e.offset)).ReadBytes('\n')
	if err != nil {
		return nil, fmt.Errorf("reading %s: %w", j.file.Name(), err)
	}
	return decodeReport(line)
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
