package results

import (
	"fmt"

	"github.com/redraft-go/redraft/middleware/reports"
	"github.com/redraft-go/redraft/middleware/retry"
)

// A Spool gathers reports for a digest. A resumed call's report holds the attempts of the
// earlier one, which must then be left out, so they wait on disk until all have been seen.
type Spool struct {
	file TempFile
	// longest has the most attempts that a report of each call holds.
	longest *Table
}

// NewSpool uses temporary files.
func NewSpool() (*Spool, error) {
	longest, err := NewTable("")
	if err != nil {
		return nil, err
	}
	file, err := NewTempFile("")
	if err != nil {
		longest.Close()
		return nil, err
	}
	return &Spool{file: file, longest: longest}, nil
}

// Close removes the files.
func (s *Spool) Close() {
	s.longest.Close()
	s.file.Discard()
}

// callOf is the same for a report and for one that resumed it. It is zero for a report that does not tell.
func callOf(r *retry.Report) Key {
	if r.Start.IsZero() || len(r.Attempts) == 0 {
		return Key{}
	}
	first := r.Attempts[0]
	return KeyOf(fmt.Appendln(nil, r.Start.UnixNano(), r.Labels[LabelInput], first.Duration, first.Raw))
}

// Add keeps a report.
func (s *Spool) Add(r *retry.Report) error {
	if call := callOf(r); call != (Key{}) {
		if _, err := s.longest.Update(call, func(most uint64) uint64 { return max(most, uint64(len(r.Attempts))) }); err != nil {
			return err
		}
	}
	return reports.NewWriter(s.file).Write(r)
}

// Digest adds up the reports that no other has resumed.
func (s *Spool) Digest() (*reports.Digest, error) {
	var digest reports.Digest
	for r, err := range reports.Read(readerAt(s.file.File, 0)) {
		if err != nil {
			return nil, err
		}
		most, err := s.longest.get(callOf(r))
		if err != nil {
			return nil, err
		}
		if uint64(len(r.Attempts)) >= most {
			digest.Add(r)
		}
	}
	return &digest, nil
}
