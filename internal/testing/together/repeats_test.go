package together_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/tmc/langchaingo/llms"

	"github.com/redraft-go/redraft/adapters/gateway"
	"github.com/redraft-go/redraft/internal/testing/expect"
	"github.com/redraft-go/redraft/internal/testing/upstream"
	"github.com/redraft-go/redraft/middleware"
	"github.com/redraft-go/redraft/middleware/problem"
	"github.com/redraft-go/redraft/middleware/retry"
)

// What the guard against repeats may say of a call to "lookup".
const (
	allowed    = ""
	hasRun     = "That tool has already run"
	mayHaveRun = "may have taken effect"
)

const lookupParameters = `{"type":"object","required":["name"],"properties":{"name":{"type":"string"}}}`

// looksUp is a reply that calls "lookup" once for each name. The conversation's own calls were for Birch.
func looksUp(names ...string) upstream.Reply {
	var reply upstream.Reply
	for i, name := range names {
		reply.Calls = append(reply.Calls, upstream.Call{ID: fmt.Sprint("new", i), Name: "lookup", Arguments: fmt.Sprintf(`{"name":%q}`, name)})
	}
	return reply
}

func cutOff(reply upstream.Reply) upstream.Reply {
	reply.CutOff = true
	return reply
}

// A guardedWay sends a conversation whose answer must not say "not yet". What comes of it is in the report.
type guardedWay func(ctx context.Context, t *testing.T, a ask)

func guardedWays() map[string]guardedWay {
	all := map[string]guardedWay{
		"Model": func(ctx context.Context, t *testing.T, a ask) {
			_, err := middleware.Model(a.client(t), notYet, a.modelOptions()...).GenerateContent(ctx, messagesOf(a.turns))
			acceptedOrRejected(t, err)
		},
		"Model that checks calls": func(ctx context.Context, t *testing.T, a ask) {
			offered := llms.WithTools([]llms.Tool{
				{Type: "function", Function: &llms.FunctionDefinition{Name: "lookup", Parameters: decoded(lookupParameters)}},
				{Type: "function", Function: &llms.FunctionDefinition{Name: "notify"}},
			})
			llm := middleware.Model(a.client(t), notYet, append(a.modelOptions(), middleware.WithToolCallChecks())...)
			_, err := llm.GenerateContent(ctx, messagesOf(a.turns), offered)
			acceptedOrRejected(t, err)
		},
		"gateway that checks calls": func(ctx context.Context, t *testing.T, a ask) {
			path, body := formats[0].request(a.turns, false)
			send(gateway.Expect(ctx, notYet, a.options...), t, a.url+path, withChatTools(body))
		},
	}
	for _, f := range formats {
		all["gateway "+f.name] = func(ctx context.Context, t *testing.T, a ask) {
			path, body := f.request(a.turns, false)
			send(gateway.Expect(ctx, notYet, a.options...), t, a.url+path, body)
		}
	}
	return all
}

// withChatTools makes a request in the chat format offer "lookup" and "notify".
func withChatTools(body string) string {
	const tools = `"tools":[{"type":"function","function":{"name":"lookup","parameters":` + lookupParameters + `}},` +
		`{"type":"function","function":{"name":"notify"}}]`
	return "{" + tools + "," + strings.TrimPrefix(body, "{")
}

func acceptedOrRejected(t *testing.T, err error) {
	t.Helper()
	if !errors.Is(err, retry.ErrRejected) {
		expect.NoError(t, err)
	}
}

// send posts a body through a gateway, which must accept or reject the reply, and returns the response's status.
func send(ctx context.Context, t *testing.T, url, body string) int {
	t.Helper()
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, url, strings.NewReader(body))
	expect.NoError(t, err)
	response, err := gateway.Client(nil).Do(request)
	expect.NoError(t, err)
	defer response.Body.Close()
	raw, err := io.ReadAll(response.Body)
	expect.NoError(t, err)
	if response.StatusCode != http.StatusOK && response.StatusCode != http.StatusUnprocessableEntity {
		t.Fatalf("status %d: %s", response.StatusCode, raw)
	}
	return response.StatusCode
}

// A guardCase is a conversation in which "lookup" was called, and replies of which the last calls a tool.
type guardCase struct {
	turns   []turn
	replies []upstream.Reply
	// before, if set, puts the call in a run, and does what that run has done so far.
	before func(ctx context.Context, t *testing.T)
	want   string
}

func (c guardCase) follow(t *testing.T, w guardedWay) {
	ctx := t.Context()
	if c.before != nil {
		ctx, _ = retry.NewRun(ctx)
		c.before(ctx, t)
	}
	var report *retry.Report
	keepReport := retry.ObserverFunc(func(_ context.Context, e retry.Event) { report = e.Report })
	server := upstream.Script(t, c.replies...)
	w(ctx, t, ask{url: server.URL, turns: c.turns, options: options(retry.WithObserver(keepReport), retry.WithMaxRetries(len(c.replies)-1))})

	if report == nil || len(report.Attempts) != len(c.replies) {
		t.Fatalf("not every reply was asked for: %v", report)
	}
	failures := report.Attempts[len(c.replies)-1].Verdict.Failures
	if c.want == allowed {
		expect.Equal(t, fmt.Sprint("the stop after ", failures), report.Stop, retry.StopInterim)
		return
	}
	if len(failures) != 1 {
		t.Fatalf("got the failures %v, want that of a repeat", failures)
	}
	expect.Equal(t, "criterion", failures[0].Criterion, "repeated_side_effect")
	expect.Contains(t, failures[0].Hint, c.want)
}

// ranLookup returns a run's earlier call to a wrapped "lookup" that succeeded with a result.
func ranLookup(result string, opts ...middleware.ToolOption) func(context.Context, *testing.T) {
	return func(ctx context.Context, t *testing.T) {
		type query struct {
			Name string `json:"name"`
		}
		lookup := middleware.NewTool("lookup", "Looks up.", func(context.Context, query) (string, error) { return result, nil }, opts...)
		_, err := lookup.Call(ctx, `{"name":"Birch"}`)
		expect.NoError(t, err)
	}
}

func TestEveryWayInGuardsAgainstRepeats(t *testing.T) {
	timedOut := problem.New(problem.Timeout, "There was no answer.", "")
	timedOut.MayHaveRun = true
	var (
		asked, found, unsure = user("Look up Birch."), toolResult("found"), toolResult(timedOut.Render())
		ran                  = []turn{asked, found}
		early                = upstream.Reply{Text: "not yet"}
		again                = []upstream.Reply{early, looksUp("Birch")}
		notifies             = upstream.Reply{Calls: []upstream.Call{{ID: "n", Name: "notify", Arguments: "{}"}}}
	)
	for name, c := range map[string]guardCase{
		"the same call after a re-ask":        {turns: ran, replies: again, want: hasRun},
		"other arguments after a re-ask":      {turns: ran, replies: []upstream.Reply{early, looksUp("Acme")}, want: hasRun},
		"two calls are one failure":           {turns: ran, replies: []upstream.Reply{early, looksUp("Acme", "Birch")}, want: hasRun},
		"after a second re-ask":               {turns: ran, replies: []upstream.Reply{early, looksUp("Birch"), looksUp("Birch")}, want: hasRun},
		"the same call, unasked":              {turns: ran, replies: []upstream.Reply{looksUp("Birch")}, want: allowed},
		"another tool":                        {turns: ran, replies: []upstream.Reply{early, notifies}, want: allowed},
		"a tool that has not run":             {turns: []turn{asked}, replies: again, want: allowed},
		"a tool that ran for an earlier task": {turns: []turn{asked, found, model("Done."), user("Once more.")}, replies: again, want: allowed},

		"after an empty result":                   {turns: []turn{asked, toolResult("")}, replies: again, want: hasRun},
		"after a failure":                         {turns: []turn{asked, toolResult(noBirch)}, replies: again, want: allowed},
		"after an executor's refusal":             {turns: []turn{asked, toolResult("lookup is not a valid tool, try another one")}, replies: again, want: allowed},
		"after a timeout":                         {turns: []turn{asked, unsure}, replies: again, want: mayHaveRun},
		"after a success and a timeout":           {turns: []turn{asked, found, unsure}, replies: again, want: hasRun},
		"after a success and a failure":           {turns: []turn{asked, found, toolResult(noBirch)}, replies: again, want: hasRun},
		"after a success that reads as a failure": {turns: []turn{asked, toolResult(noBirch)}, before: ranLookup(noBirch), replies: again, want: hasRun},
		"a tool that the run knows":               {turns: ran, before: ranLookup("found"), replies: again, want: hasRun},
		"a tool that the run knows is idempotent": {turns: ran, before: ranLookup("found", retry.Idempotent()), replies: again, want: allowed},

		"a call that was chosen unasked":          {turns: ran, replies: []upstream.Reply{cutOff(looksUp("Acme")), looksUp("Acme")}, want: allowed},
		"a repeat that was chosen unasked":        {turns: ran, replies: []upstream.Reply{cutOff(looksUp("Birch")), looksUp("Birch")}, want: allowed},
		"a chosen call, corrected":                {turns: ran, replies: []upstream.Reply{cutOff(looksUp("Ac")), looksUp("Acme")}, want: allowed},
		"a chosen call, turned into a repeat":     {turns: ran, replies: []upstream.Reply{cutOff(looksUp("Acme")), looksUp("Birch")}, want: hasRun},
		"more calls than were chosen":             {turns: ran, replies: []upstream.Reply{cutOff(looksUp("Acme")), looksUp("Acme", "Cole")}, want: hasRun},
		"a call that was chosen only on a re-ask": {turns: ran, replies: []upstream.Reply{early, cutOff(looksUp("Acme")), looksUp("Acme")}, want: hasRun},
	} {
		t.Run(name, func(t *testing.T) {
			for name, w := range guardedWays() {
				t.Run(name, func(t *testing.T) { c.follow(t, w) })
			}
		})
	}
}

func TestTheGuardJudgesACallAsItIsAfterItsMend(t *testing.T) {
	withArguments := func(arguments string) upstream.Reply {
		return upstream.Reply{Calls: []upstream.Call{{ID: "new", Name: "lookup", Arguments: arguments}}}
	}
	ran := []turn{user("Look up Birch."), toolResult("found")}
	for name, c := range map[string]guardCase{
		"into a new call":        {turns: ran, replies: []upstream.Reply{withArguments(`{}`), looksUp("Acme")}, want: allowed},
		"into a repeat":          {turns: ran, replies: []upstream.Reply{withArguments(`{}`), looksUp("Birch")}, want: hasRun},
		"into a repeat, by text": {turns: ran, replies: []upstream.Reply{withArguments(`{}`), {Text: `{"name":"Birch"}`}}, want: hasRun},
	} {
		for _, way := range []string{"Model that checks calls", "gateway that checks calls"} {
			t.Run(name+"/"+way, func(t *testing.T) { c.follow(t, guardedWays()[way]) })
		}
	}
}

func TestTheGatewayGuardsCallsThatItCannotCheck(t *testing.T) {
	const (
		custom   = `{"id":"x","type":"custom","custom":{"name":"lookup","input":"Birch"}}`
		function = `{"id":"n","type":"function","function":{"name":"notify","arguments":"{}"}}`
		// Groq reports a call that it could not parse as an error.
		malformed = `{"error":{"message":"Failed to call a function.","code":"tool_use_failed","failed_generation":"<function=lookup>{\"name\":\"Ac"}}`
	)
	calling := func(calls string) upstream.Reply {
		return upstream.Reply{Body: `{"choices":[{"finish_reason":"tool_calls","message":{"role":"assistant","tool_calls":[` + calls + `]}}]}`}
	}
	ran, early := []turn{user("Look up Birch."), toolResult("found")}, upstream.Reply{Text: "not yet"}
	for name, c := range map[string]guardCase{
		"a custom call":                            {turns: ran, replies: []upstream.Reply{early, calling(custom)}, want: hasRun},
		"a custom call beside a function":          {turns: ran, replies: []upstream.Reply{early, calling(function + "," + custom)}, want: hasRun},
		"a chosen call that the provider rejected": {turns: ran, replies: []upstream.Reply{{Status: http.StatusBadRequest, Body: malformed}, looksUp("Acme")}, want: allowed},
	} {
		t.Run(name, func(t *testing.T) { c.follow(t, guardedWays()["gateway that checks calls"]) })
	}
}

// Anthropic's and Gemini's formats let an app mark a result as a failure, whatever its text.
func TestAResultThatIsMarkedAsAFailureIsNoSource(t *testing.T) {
	for _, c := range []struct {
		format         format
		plain, flagged string
	}{
		{formats[2], `"type":"tool_result"`, `"type":"tool_result","is_error":true`},
		{formats[3], `"output":`, `"error":`},
	} {
		path, body := c.format.request([]turn{user(bill), toolResult("There is no vendor called Birch.")}, false)
		for body, want := range map[string]int{body: http.StatusOK, strings.Replace(body, c.plain, c.flagged, 1): http.StatusUnprocessableEntity} {
			server := upstream.Script(t, says(byBirch)...)
			ctx := gateway.Expect(t.Context(), invoiceSchema, retry.WithMaxRetries(0))
			expect.Equal(t, body, send(ctx, t, server.URL+path, body), want)
		}
	}
}

func TestASuccessThatReadsAsAProblemIsNotShortened(t *testing.T) {
	for name, w := range guardedWays() {
		t.Run(name, func(t *testing.T) {
			ctx, _ := retry.NewRun(t.Context())
			ranLookup(noBirch)(ctx, t)
			server := upstream.Script(t, says("done")...)
			w(ctx, t, ask{url: server.URL, turns: []turn{user("Read the log."), toolResult(noBirch)}})
			expect.Contains(t, strings.Join(stringsAt(decoded(server.Requests()[0].Body), nil), "\n"), noBirch)
		})
	}
}
