package reports_test

import (
	"context"
	"fmt"
	"runtime"
	"strings"
	"testing"

	"github.com/redraft-go/redraft/internal/testing/expect"
	"github.com/redraft-go/redraft/middleware/reports"
	"github.com/redraft-go/redraft/middleware/retry"
	"github.com/redraft-go/redraft/validators"
)

func TestDigestCountsStopsByCause(t *testing.T) {
	var file strings.Builder
	for i := range 100 {
		_, _ = retry.Do(t.Context(), validators.OneOf("yes"), func(context.Context, *retry.Feedback) (retry.Reply, error) {
			switch {
			case i < 8:
				return retry.Reply{}, fmt.Errorf("API returned unexpected status code: 429: slow down (request %c%c)", 'a'+i, 'k'+i)
			case i < 11:
				return retry.Reply{}, fmt.Errorf("the stream broke in req_%c at 10:0%d", 'a'+i, i)
			case i < 13:
				return retry.Reply{Output: "no"}, nil
			case i < 14:
				return retry.Reply{}, fmt.Errorf("no such model %q", "m")
			}
			return retry.Reply{Output: "yes"}, nil
		}, retry.WithName("ask"), retry.WithObserver(reports.NewWriter(&file)))
	}
	var digest reports.Digest
	all, _ := readAll(strings.NewReader(file.String()))
	for _, report := range all {
		digest.Add(report)
	}
	var stops []string
	for _, s := range digest.Stops() {
		stops = append(stops, fmt.Sprintf("%d %s %s %d", s.Calls, s.Stop, s.Cause.Kind, s.Cause.Status))
	}
	expect.Equal(t, "stops", stops, []string{"8 error rate_limit 429", "3 error other 0", "2 max_retries  0", "1 error other 0"})
	expect.Contains(t, digest.String(), "14 did not pass", "8.0%   rate_limit (HTTP 429): API returned")
}

func TestDigestBoundsItsCauses(t *testing.T) {
	var digest reports.Digest
	for status := range 300 {
		digest.Add(&retry.Report{Stop: retry.StopError, Cause: retry.Cause{Kind: "other", Status: status}})
	}
	stops := digest.Stops()
	expect.Equal(t, "causes", len(stops), 201)
	expect.Equal(t, "the rest", stops[0], reports.DigestStop{Stop: "(other)", Calls: 100})
}

func TestDigestKeepsNoReplyAlive(t *testing.T) {
	liveBytes := func() int64 {
		var stats runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&stats)
		return int64(stats.HeapAlloc)
	}
	var digest reports.Digest
	before := liveBytes()
	for i := range 1000 {
		reply := fmt.Sprintf("/key%04d", i) + strings.Repeat("x", 100_000)
		part := reply[:8]
		digest.Add(&retry.Report{
			Name: part, Stop: retry.StopError, Cause: retry.Cause{Kind: "other", Message: part},
			Attempts: []retry.Attempt{{Raw: reply, Verdict: validators.Verdict{
				Failures: []validators.Failure{{Path: part, Criterion: part, Rule: part, Received: part}},
			}}},
		})
	}
	held := liveBytes() - before
	expect.Equal(t, "rows", len(digest.Rows()), 1000)
	t.Logf("the digest holds %d KB", held>>10)
	if held > 2<<20 {
		t.Errorf("the digest holds %d MB, of replies that add up to 100 MB", held>>20)
	}
}
