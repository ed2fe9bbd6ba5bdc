package released_test

import (
	"context"
	"errors"
	"net/http"
	"net/url"
	"regexp"
	"time"

	"github.com/tmc/langchaingo/agents"
	"github.com/tmc/langchaingo/chains"
	"github.com/tmc/langchaingo/llms"
	"github.com/tmc/langchaingo/tools"

	"github.com/redraft-go/redraft/adapters/gateway"
	"github.com/redraft-go/redraft/adapters/httpproblem"
	"github.com/redraft-go/redraft/adapters/langchain"
	"github.com/redraft-go/redraft/adapters/native"
	"github.com/redraft-go/redraft/adapters/otelredraft"
	"github.com/redraft-go/redraft/adapters/spec"
	"github.com/redraft-go/redraft/middleware"
	"github.com/redraft-go/redraft/middleware/middlewaretest"
	"github.com/redraft-go/redraft/middleware/problem"
	"github.com/redraft-go/redraft/middleware/reports"
	"github.com/redraft-go/redraft/middleware/retry"
	"github.com/redraft-go/redraft/schema"
	"github.com/redraft-go/redraft/validators"
)

// The functions in this file use what the manual at c42374f shows in its prose, beyond
// its snippets. They only have to compile. An option is given to each wrapper that the
// manual says it suits, since a misplaced option does not compile.

// is compiles only if the value can be used as a T.
func is[T any](T) {}

// The manual promises that these two interfaces never gain a method.
type (
	ownValidator struct{}
	ownObserver  struct{}
)

func (ownValidator) Validate(context.Context, string) (validators.Verdict, error) {
	return validators.Verdict{}, nil
}

func (ownObserver) Observe(context.Context, retry.Event) {}

// The loop's options: retrying.md, mending.md, observing.md, any-sdk.md and chains-and-agents.md.
func _(ctx context.Context, llm llms.Model, chain chains.Chain, agent agents.Agent, upstream *url.URL, v validators.Validator,
	attempt func(context.Context, *retry.Feedback) (retry.Reply, error),
) {
	retries, name, observer := retry.WithMaxRetries(3), retry.WithName("n"), retry.WithObserver(ownObserver{})
	bestEffort, salvage, mending := retry.WithBestEffort(), retry.WithSalvage(), retry.WithMending(true)
	source, label, request := retry.WithSource("text"), retry.WithLabel("k", "v"), retry.WithRequestInReport()
	own := retry.WithValidator(ownValidator{})

	is[llms.Model](middleware.Model(llm, v, retries, name, observer, bestEffort, salvage, mending, source, label, request))
	is[chains.Chain](langchain.Chain(chain, v, retries, name, observer, bestEffort, salvage, mending, source, label, request))
	is[agents.Agent](langchain.Agent(agent, v, retries, name, observer, bestEffort, salvage, mending, source, label, request))
	is[*http.Client](gateway.Client(nil, retries, name, observer, bestEffort, salvage, mending, source, label, request))
	is[http.Handler](gateway.Handler(upstream, retries, name, observer, bestEffort, salvage, mending, source, label, request))
	_, _ = middleware.Generate[int](ctx, llm, "", retries, name, observer, bestEffort, salvage, mending, source, label, request, own)
	_ = middleware.Stream[int](ctx, llm, nil, retries, name, observer, bestEffort, salvage, mending, source, label, request, own)
	_, _, _ = retry.Value[int](ctx, attempt, retries, name, observer, bestEffort, salvage, mending, source, label, request)
	_, _, _ = retry.Value[int](ctx, attempt, retry.WithSchema(schema.MustFor[int]()))
	report, err := retry.Do(ctx, v, attempt, retries, name, observer, bestEffort, salvage, mending, source, label, request)

	is[string](report.String())
	is[bool](errors.Is(err, retry.ErrTokenLimit))
	is[retry.Observer](reports.LogObserver{IncludeText: true})
	is[retry.Observer](&reports.Digest{})
	is[*reports.Writer](reports.NewWriter(nil))
	is[retry.Observer](otelredraft.New())

	_, run := retry.NewRun(ctx)
	is[[]*retry.Report](run.Reports())
	is[retry.Usage](run.Usage())
}

// Models: retrying.md, streaming.md, providers.md and tool-errors.md.
func _(ctx context.Context, llm llms.Model, agent agents.Agent) {
	live := middleware.WithLiveStreaming(func(context.Context) error { return nil })
	is[llms.Model](middleware.Model(llm, nil, live, middleware.WithFreshContext(), middleware.WithCompaction(), middleware.WithRetryModel(llm)))
	is[agents.Agent](langchain.Agent(agent, nil, live))
	is[agents.Agent](langchain.NewToolAgent(llm, nil, middleware.WithCompaction()))
	for partial := range middleware.Stream[int](ctx, llm, nil) {
		is[int](partial.Attempt)
	}
	for _, hook := range []func(*http.Client) *http.Client{native.OpenAI, native.Anthropic, native.Ollama, native.Gemini} {
		is[*http.Client](gateway.Client(hook(nil), retry.Idempotent(), gateway.WithMaxBodyBytes(1<<20)))
	}
}

// Tools and problems: tool-errors.md, tool-calls.md, http-errors.md, mcp.md and types.md.
func _(ctx context.Context, tool tools.Tool, checkpoint langchain.Checkpoint, w http.ResponseWriter, response *http.Response, err error) {
	rendering := middleware.WithRendering(problem.Brief(), problem.WithRedactor(func(s string) string { return s }))
	is[tools.Tool](middleware.Tool(tool, rendering, retry.Idempotent(), middleware.WithTimeout(time.Second), middleware.WithBackoff(0)))
	is[[]tools.Tool](middleware.Tools(nil, rendering, retry.Idempotent(), retry.WithMaxRetries(2), retry.WithObserver(ownObserver{})))
	double := func(_ context.Context, n int) (int, error) { return 2 * n, nil }
	is[tools.Tool](middleware.NewTool("double", "", double, middleware.WithSchema(schema.MustFor[int]())))

	result, p, _ := middleware.CallTool(ctx, tool, "")
	is[*problem.Problem](p)
	is[string](problem.Shorten(result, tool.Name()))
	is[func(string) (*problem.Problem, bool)](problem.Parse)
	is[error](problem.NothingRan(err))
	is[*problem.Problem](problem.FromCall(err, problem.Call{}))
	is[error](httpproblem.CheckBody(response))
	httpproblem.Write(w, err)
	is[string](checkpoint.Pending[0].ToolInput)
}

// Checks: validators.md, mending.md, structured-output.md and specs.md.
func _(ctx context.Context, v validators.Validator, llm llms.Model) {
	is[[]validators.Validator]([]validators.Validator{
		validators.Rule("name", func(string) error { return nil }),
		validators.Func(ownValidator{}.Validate),
		validators.Final(v),
		validators.NoMatch(regexp.MustCompile("TODO"), "a note to self"),
		validators.Chars(1, 80),
		validators.OneOf("yes", "no"),
		validators.Quotes("source", "/quote"),
		validators.Grounded("source", "/city"),
		validators.Command{KeepFence: true},
	})
	is[error](&validators.Failure{Path: "/total", Related: []string{"/lines/*/amount"}, Final: true})

	strict, _ := schema.For[int](schema.Strict())
	_, _ = schema.Compile(nil, schema.Strict())
	verdict, _ := strict.Validate(ctx, "")
	is[[]validators.Repair](verdict.Repairs)

	judge := func(name, rubric string, threshold float64) validators.Validator {
		return middleware.Judge(llm, name, rubric, threshold)
	}
	loaded, _ := spec.Loader{AllowCommands: true, Judge: judge}.Load(nil, "task.yaml")
	is[context.Context](gateway.Expect(ctx, loaded))
}

// Test doubles: testing.md.
func _() {
	reply := middlewaretest.Reply{Text: "", ToolCalls: nil, StopReason: "length", Err: nil, InputTokens: 1, OutputTokens: 1}
	is[llms.Model](middlewaretest.NewScript(reply))
	is[llms.Model](middlewaretest.NewFunc(func(middlewaretest.Request) middlewaretest.Reply { return reply }))
}
