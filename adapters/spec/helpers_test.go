package spec_test

import (
	"context"
	"testing"
	"testing/fstest"

	"github.com/redraft-go/redraft/adapters/spec"
	"github.com/redraft-go/redraft/internal/testing/expect"
	"github.com/redraft-go/redraft/middleware/retry"
	"github.com/redraft-go/redraft/validators"
)

// invoice has eleven lines, so what follows it starts on line 12.
const invoice = `schema:
  type: object
  required: [lines, total]
  properties:
    vendor: {type: string}
    date: {type: string}
    discount: {type: number}
    total: {type: number}
    lines:
      type: array
      items: {type: object, properties: {amount: {type: number}, qty: {type: integer}, price: {type: number}}}
`

// files takes names and contents in turn.
func files(pairs ...string) fstest.MapFS {
	fsys := fstest.MapFS{}
	for i := 0; i < len(pairs); i += 2 {
		fsys[pairs[i]] = &fstest.MapFile{Data: []byte(pairs[i+1])}
	}
	return fsys
}

func load(t *testing.T, source string) *spec.Spec {
	t.Helper()
	s, err := spec.Load(files("task.yaml", source), "task.yaml")
	expect.NoError(t, err)
	return s
}

// judge returns the verdict on an output inside a call that has these sources.
func judge(t *testing.T, s *spec.Spec, output string, sources ...string) validators.Verdict {
	t.Helper()
	report, err := retry.Do(t.Context(), s, func(context.Context, *retry.Feedback) (retry.Reply, error) {
		return retry.Reply{Output: output}, nil
	}, retry.WithMaxRetries(0), retry.WithSource(sources...))
	attempt, judged := report.Best()
	if !judged {
		t.Fatal(err)
	}
	return attempt.Verdict
}

// failed lists each failure as its path and criterion.
func failed(v validators.Verdict) string {
	list := ""
	for _, f := range v.Failures {
		list += f.Path + "(" + f.Criterion + ")"
	}
	return list
}
