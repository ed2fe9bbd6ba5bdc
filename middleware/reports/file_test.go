package reports_test

import (
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/redraft-go/redraft/internal/testing/expect"
	"github.com/redraft-go/redraft/middleware/reports"
	"github.com/redraft-go/redraft/middleware/retry"
)

func readAll(in io.Reader) (all []*retry.Report, errs []string) {
	for report, err := range reports.Read(in) {
		if err != nil {
			errs = append(errs, err.Error())
		} else {
			all = append(all, report)
		}
	}
	return all, errs
}

func saved(t *testing.T, all ...*retry.Report) string {
	var file strings.Builder
	for _, report := range all {
		expect.NoError(t, reports.NewWriter(&file).Write(report))
	}
	return file.String()
}

// The file is unedited lines of the evaluation's reports at that release. If
// saving them again gives the same bytes, then nothing was lost in loading.
func TestReportsOfTheReleaseLoadWhole(t *testing.T) {
	released, err := os.ReadFile("testdata/written-by-34fd799.jsonl")
	expect.NoError(t, err)
	all, errs := readAll(strings.NewReader(string(released)))
	expect.Equal(t, "errors", errs, nil)
	expect.Equal(t, "saved again", saved(t, all...), string(released))
}

func TestATornLineSwallowsNoReport(t *testing.T) {
	first := &retry.Report{Name: "first", Attempts: []retry.Attempt{{Raw: `{"redraft_report":1}`}}}
	next := &retry.Report{Name: "next"}
	line := saved(t, first)
	for cut := 1; cut < len(line)-1; cut++ {
		all, errs := readAll(strings.NewReader(line + line[:cut] + saved(t, next)))
		expect.Equal(t, "reports", all, []*retry.Report{first, next})
		expect.Equal(t, "errors", len(errs), 1)
		expect.Contains(t, strings.Join(errs, ""), "line 2: torn")
	}
	all, errs := readAll(strings.NewReader(strings.TrimSpace(line) + saved(t, next)))
	expect.Equal(t, "reports with no break between them", all, []*retry.Report{first, next})
	expect.Equal(t, "errors", errs, nil)
}

func TestAWriterEndsTheTornLineOfItsFile(t *testing.T) {
	line := saved(t, &retry.Report{})
	for before, want := range map[string]string{"": line, line: line + line, line[:30]: line[:30] + "\n" + line} {
		path := filepath.Join(t.TempDir(), "reports.jsonl")
		expect.NoError(t, os.WriteFile(path, []byte(before), 0o600))
		file, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND, 0)
		expect.NoError(t, err)
		expect.NoError(t, reports.NewWriter(file).Write(&retry.Report{}))
		expect.NoError(t, file.Close())
		after, err := os.ReadFile(path)
		expect.NoError(t, err)
		expect.Equal(t, "file", string(after), want)
	}
}
