package middleware_test

import (
	"bytes"
	"context"
	"errors"
	"log/slog"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/redraft-go/redraft/internal/testing/expect"
	"github.com/redraft-go/redraft/middleware"
	"github.com/redraft-go/redraft/middleware/middlewaretest"
	"github.com/redraft-go/redraft/middleware/reports"
	"github.com/redraft-go/redraft/middleware/retry"
	"github.com/redraft-go/redraft/validators"
)

type eventLog struct{ events []string }

func (l *eventLog) Observe(_ context.Context, e retry.Event) {
	l.events = append(l.events, string(e.Kind)+" "+string(e.Type))
}

func TestObserverSeesEachStepOnce(t *testing.T) {
	var log eventLog
	ctx, _ := retry.NewRun(t.Context(), retry.WithObserver(&log))
	tool := middleware.Tool(returning("", errReset), retry.Idempotent(), middleware.WithBackoff(0), retry.WithObserver(&log))
	_, err := retry.Do(ctx, nil, func(ctx context.Context, _ *retry.Feedback) (retry.Reply, error) {
		text, err := tool.Call(ctx, "")
		return retry.Reply{Output: text}, err
	})
	expect.NoError(t, err)
	expect.Equal(t, "events", log.events, []string{
		"loop start", "loop attempt_start",
		"tool start", "tool attempt_start", "tool attempt", "tool wait", "tool attempt_start", "tool attempt", "tool stop",
		"loop attempt", "loop stop",
	})
}

type vandal struct{}

func (vandal) Begin(context.Context, retry.Event) context.Context {
	ctx, cancel := context.WithCancel(context.Background())
	cancel()
	return ctx
}

func (vandal) Observe(_ context.Context, e retry.Event) {
	for i := range e.Attempt.Verdict.Failures {
		e.Attempt.Verdict.Failures[i].Advisory = true
	}
	e.Report.Attempts = nil // panics on all but the last event
}

func TestBrokenObserverDoesNotBreakTheCall(t *testing.T) {
	ctx, run := retry.NewRun(t.Context(), retry.WithObserver(vandal{}))
	got, err := middleware.Generate[order](ctx, middlewaretest.NewModel(badOrder, goodOrder), "?")
	expect.NoError(t, err)
	expect.Equal(t, "order", got, order{"paid", 2})
	expect.Equal(t, "attempts", len(run.Reports()[0].Attempts), 2)
}

func TestLogLeavesTextOutUnlessAsked(t *testing.T) {
	const secret = "postgres://app:FAKE-password-01@db.example.com/x"
	for _, includeText := range []bool{false, true} {
		var out bytes.Buffer
		logger := slog.New(slog.NewTextHandler(&out, &slog.HandlerOptions{Level: slog.LevelDebug}))
		ctx, _ := retry.NewRun(t.Context(), retry.WithObserver(reports.LogObserver{Logger: logger, IncludeText: includeText}))
		llm := middlewaretest.NewScript(
			middlewaretest.Reply{Text: `{"status":"private ` + secret + `","qty":1,"private_key_name":1}`},
			middlewaretest.Reply{Err: errors.New("private " + secret)})
		_, _ = middleware.Generate[order](ctx, llm, "?", retry.WithName("orders"))
		_, _ = middleware.Tool(returning("", errors.New("private "+secret))).Call(ctx, "")

		expect.Contains(t, out.String(), "name=orders", "/status (enum)", "stop=error", "error_category=internal")
		expect.Lacks(t, out.String(), "FAKE-password-01")
		expect.Equal(t, "text shown", strings.Contains(out.String(), "private"), includeText)
	}
}

func readAll(text string) (read []*retry.Report, errs []string) {
	for report, err := range reports.Read(strings.NewReader(text)) {
		if err != nil {
			errs = append(errs, err.Error())
		} else {
			read = append(read, report)
		}
	}
	return read, errs
}

// The file is in format version 1, and must load whole in every release.
func TestVersion1ReportsLoadWhole(t *testing.T) {
	want := &retry.Report{
		Kind: retry.KindModel, Name: "orders", Start: time.Date(2026, 1, 2, 3, 4, 5, 6, time.UTC), Stop: retry.StopError,
		Usage: retry.Usage{InputTokens: 1, OutputTokens: 2, TotalTokens: 3, ReasoningTokens: 4, CacheReadTokens: 5, CacheWriteTokens: 6},
		Attempts: []retry.Attempt{{
			Number: 1, Raw: "<raw>\n", Output: "é", Score: 0.25, Duration: 7, Usage: retry.Usage{TotalTokens: 3},
			Verdict: validators.Verdict{
				Output:   "é",
				Failures: []validators.Failure{{Criterion: "c", Path: "/p", Expected: "e", Received: "r", Allowed: []string{"a"}, Hint: "h", Final: true, Advisory: true}},
				Repairs:  []validators.Repair{{Kind: "k", Path: "/p", Detail: "d"}},
				Scores:   []validators.Score{{Name: "s", Value: 0.25}},
			},
		}, {Number: 2, Broken: true}},
	}
	saved, err := os.ReadFile("testdata/reports-v1.jsonl")
	expect.NoError(t, err)
	var fresh strings.Builder
	expect.NoError(t, reports.NewWriter(&fresh).Write(want))
	for _, text := range []string{string(saved), fresh.String()} {
		read, errs := readAll(text)
		expect.Equal(t, "errors", errs, nil)
		expect.Equal(t, "reports", read, []*retry.Report{want})
	}
}

func TestReadingReportsAsPeopleSaveThem(t *testing.T) {
	var file strings.Builder
	writer := reports.NewWriter(&file)
	report, _ := retry.Do(t.Context(), saysGood, replying(strings.Repeat("long ", 50_000), "good"), retry.WithObserver(writer))
	expect.NoError(t, writer.Err())
	line := strings.TrimSpace(file.String())

	read, errs := readAll("\ufeff" + line + "\r\n\r\n \n" + `{"other":1}` + "\n" + `{"redraft_report":2,"attempts":1}` + "\n" + line + "\n" + line[:90])
	expect.Equal(t, "reports", read, []*retry.Report{report, report})
	expect.Equal(t, "errors", len(errs), 3)
	expect.Contains(t, strings.Join(errs, "\n"), "line 4: not a report", "line 5: the report has format version 2", "line 7: torn")
}

func FuzzReadReports(f *testing.F) {
	saved, _ := os.ReadFile("testdata/reports-v1.jsonl")
	f.Add(string(saved))
	f.Add(`{"redraft_report":1,"attempts":[{"verdict":{"failures":[{"received":"\""}]}},null]}`)
	f.Fuzz(func(t *testing.T, text string) {
		read, _ := readAll(text)
		var digest reports.Digest
		var again strings.Builder
		for _, report := range read {
			digest.Add(report)
			if reports.NewWriter(&again).Write(report) != nil {
				t.Skip("a time that JSON cannot write")
			}
			expect.Contains(t, report.String(), "attempt")
		}
		expect.Contains(t, digest.String(), strconv.Itoa(len(read))+" call")
		reread, errs := readAll(again.String())
		expect.Equal(t, "errors", errs, nil)
		expect.Equal(t, "reports", len(reread), len(read))
	})
}

func TestDigest(t *testing.T) {
	qty := func(i int, received string) validators.Failure {
		return validators.Failure{Criterion: "minimum", Path: "/lines/" + strconv.Itoa(i) + "/qty", Received: received}
	}
	due := validators.Failure{Criterion: "format", Path: "/due", Received: "soon"}
	attempt := func(failures ...validators.Failure) retry.Attempt {
		return retry.Attempt{Verdict: validators.Verdict{Failures: failures}, Usage: retry.Usage{TotalTokens: 100}}
	}
	var digest reports.Digest
	for range 3 {
		digest.Add(&retry.Report{Attempts: []retry.Attempt{attempt(qty(0, "0"), qty(4, "-1"), qty(5, "0"), due), attempt(due)}})
	}
	// A new failure may hide the old one, and is not taken to mend it.
	digest.Add(&retry.Report{Attempts: []retry.Attempt{attempt(due), attempt(validators.Failure{Criterion: "type"})}})

	rows := digest.Rows()
	expect.Equal(t, "rows", rows[:2], []reports.DigestRow{
		{Path: "/due", Criterion: "format", Failed: 7, Retried: 3, Tokens: 250, Values: []reports.DigestValue{{Received: "soon", Count: 7}}},
		{Path: "/lines/*/qty", Criterion: "minimum", Failed: 3, Retried: 3, Mended: 3, Tokens: 150,
			Values: []reports.DigestValue{{Received: "0", Count: 6}, {Received: "-1", Count: 3}}},
	})
	_, blamed, _ := strings.Cut(digest.String(), "never mended")
	expect.Contains(t, blamed, "/due (format)")
	expect.Lacks(t, blamed, "qty")
}

func TestDigestIsBoundedAndKeepsALateCommonValue(t *testing.T) {
	var digest reports.Digest
	for i := range 3000 {
		value := "rare" + strconv.Itoa(i)
		if i >= 2500 && i%2 == 0 {
			value = "common"
		}
		digest.Add(&retry.Report{Attempts: []retry.Attempt{{Verdict: validators.Verdict{Failures: []validators.Failure{
			{Criterion: "enum", Received: value}, {Criterion: "type", Path: "/key" + strconv.Itoa(i)},
		}}}}})
	}
	rows := digest.Rows()
	expect.Equal(t, "rows", len(rows), 2001)
	expect.Equal(t, "commonest", rows[0].Values[0], reports.DigestValue{Received: "common", Count: 250})
	expect.Equal(t, "overflow", slices.IndexFunc(rows, func(r reports.DigestRow) bool { return r.Criterion == "(other)" }), 1)
}
