package middleware_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"strings"
	"testing"

	"github.com/tmc/langchaingo/llms"

	"github.com/redraft-go/redraft/internal/testing/expect"
	"github.com/redraft-go/redraft/middleware"
	"github.com/redraft-go/redraft/middleware/middlewaretest"
	"github.com/redraft-go/redraft/middleware/problem"
	"github.com/redraft-go/redraft/middleware/reports"
	"github.com/redraft-go/redraft/middleware/retry"
	"github.com/redraft-go/redraft/schema"
)

type flight struct {
	City  string   `json:"city" redraft:"grounded"`
	Seat  string   `json:"seat,omitempty" jsonschema:"enum=aisle,enum=window"`
	Meals []string `json:"meals,omitempty" redraft:"grounded"`
}

const (
	toOslo      = `{"city":"Oslo"}`
	byTheWindow = `{"city":"Oslo","seat":"window"}`
)

func doubted(report *retry.Report) string {
	var all []string
	for _, d := range report.Doubts() {
		all = append(all, d.Path+" "+d.Kind)
	}
	return strings.Join(all, ", ")
}

func TestDoubtsAreSavedLoggedAndCounted(t *testing.T) {
	var saved, logged bytes.Buffer
	var digest reports.Digest
	_, report, err := middleware.GenerateWithReport[flight](t.Context(), middlewaretest.NewModel(byTheWindow), "Fly me to OSLO.",
		retry.WithObserver(reports.NewWriter(&saved)), retry.WithObserver(&digest),
		retry.WithObserver(reports.LogObserver{Logger: slog.New(slog.NewTextHandler(&logged, nil))}))
	expect.NoError(t, err)
	expect.Contains(t, saved.String(), `"evidence":[{"path":"/city","text":"OSLO","source":0,"start":10,"end":14}],"doubts":[{"path":"/seat","kind":"unsupported","detail":`)
	read, errs := readAll(saved.String())
	expect.Equal(t, "errors", len(errs), 0)
	expect.Equal(t, "evidence", read[0].Evidence(), report.Evidence())
	expect.Equal(t, "doubts", read[0].Doubts(), report.Doubts())
	expect.Contains(t, logged.String(), `doubts="/seat (unsupported)"`)
	expect.Lacks(t, logged.String(), "window", "OSLO")
	expect.Contains(t, digest.String(), "1 answer had doubts", "/seat (doubt by unsupported")
}

func TestAValueThatOnlyAnExampleHasIsDoubted(t *testing.T) {
	const prompt = `Answer like {"city":"Oslo"}. Fly me to `
	for rest, want := range map[string]string{"the sea.": "/city example", "Oslo.": ""} {
		_, report, err := middleware.GenerateWithReport[flight](t.Context(), middlewaretest.NewModel(toOslo), prompt+rest)
		expect.NoError(t, err)
		expect.Equal(t, rest, doubted(report), want)
	}
}

func TestAToolsRedactorMasksEvidenceAndDoubts(t *testing.T) {
	tool := middleware.NewTool("find", "Finds.", func(context.Context, struct{}) (string, error) { return "", nil },
		middleware.WithRendering(problem.WithRedactor(strings.NewReplacer("Oslo", "*", "window", "*").Replace)))
	var saved bytes.Buffer
	llm := middleware.Model(middlewaretest.NewModel(byTheWindow), schema.MustFor[flight](), retry.WithObserver(reports.NewWriter(&saved)))
	_, err := llm.Call(t.Context(), "Fly me to Oslo.", llms.WithTools([]llms.Tool{middleware.Definition(tool)}))
	expect.NoError(t, err)
	expect.Contains(t, saved.String(), `"text":"*"`, "unsupported")
	expect.Lacks(t, saved.String(), "Oslo", "window")
}

func TestARecordInThePromptIsNoExample(t *testing.T) {
	open, err := schema.Compile([]byte(`{"properties":{"city":{"x-grounded":true}}}`))
	expect.NoError(t, err)
	ctx, run := retry.NewRun(t.Context())
	_, err = middleware.Model(middlewaretest.NewModel(toOslo), open).Call(ctx, `Read this: {"id":7,"guest":"Mira","city":"Oslo"}`)
	expect.NoError(t, err)
	expect.Equal(t, "doubts", doubted(run.Reports()[0]), "")
}

func TestEvidenceKeepsItsOffsetsInsideAnotherLoop(t *testing.T) {
	prompt := schema.MustFor[flight]().Instruction() + "\nFly me to Oslo."
	_, _, err := retry.Value[flight](t.Context(), func(ctx context.Context, _ *retry.Feedback) (retry.Reply, error) {
		_, report, err := middleware.GenerateWithReport[flight](ctx, middlewaretest.NewModel(toOslo), prompt)
		e := report.Evidence()[0]
		expect.Equal(t, "evidence", fmt.Sprint(e.Source, " ", prompt[e.Start:e.End]), "0 Oslo")
		return retry.Reply{Output: toOslo}, err
	}, retry.WithSource("Oslo"))
	expect.NoError(t, err)
}

func TestCascade(t *testing.T) {
	for name, c := range map[string]struct {
		cheap, strong, seat string
		asked               int
		isRejected          bool
	}{
		"a sure answer stands":            {cheap: toOslo},
		"the strong model corrects":       {cheap: byTheWindow, strong: toOslo, asked: 1},
		"two models settle a doubt":       {cheap: byTheWindow, strong: byTheWindow, seat: "window", asked: 1},
		"the strong model guesses itself": {cheap: byTheWindow, strong: `{"city":"Oslo","seat":"aisle"}`, asked: 1, isRejected: true},
	} {
		strong := middlewaretest.NewModel(c.strong)
		got, report, err := middleware.GenerateWithReport[flight](t.Context(), middlewaretest.NewModel(c.cheap), "Fly me to Oslo, with a view.",
			retry.RejectDoubts(), middleware.WithRetryModel(strong))
		expect.Equal(t, name, fmt.Sprint(got.Seat, len(strong.Requests()), errors.Is(err, retry.ErrRejected), doubted(report)), fmt.Sprint(c.seat, c.asked, c.isRejected, ""))
	}
}

func TestSecondReading(t *testing.T) {
	const first = `{"city":"Oslo","meals":["fish"]}`
	for second, want := range map[string]string{
		`{"city":"oslo","meals/*":["fish"],"seat":null}`: "",
		"```json\n" + first + "\n```":                    "",
		`{"city":"Bergen","meals/*":["fish"]}`:           "/city disputed",
		`{"city":"Oslo","meals/*":["soup","fish"]}`:      "/meals disputed",
		`{"city":"Oslo","meals/*":["fish","caviar"]}`:    "",
		`{"city":"Oslo","seat":"aisle"}`:                 "/meals/0 disputed", // the seat is a guess
		"I cannot say.":                                  "/city unconfirmed, /meals/0 unconfirmed, /seat unconfirmed",
	} {
		llm := middlewaretest.NewScript(middlewaretest.Reply{Text: first, InputTokens: 10}, middlewaretest.Reply{Text: second, InputTokens: 7})
		ctx, run := retry.NewRun(t.Context(), retry.WithRetryBudget(0))
		got, report, err := middleware.GenerateWithReport[flight](ctx, llm, "From Bergen to Oslo, with soup and fish.", retry.WithSecondReading(), retry.WithMaxRetries(0))
		expect.NoError(t, err)
		expect.Equal(t, "value", got, flight{City: "Oslo", Meals: []string{"fish"}})
		expect.Equal(t, second, doubted(report), want)
		expect.Equal(t, "attempts and tokens", fmt.Sprint(len(report.Attempts), report.Usage.TotalTokens, run.Usage().TotalTokens), "1 17 17")
		asked := llm.Requests()[1].Text()
		expect.Equal(t, "times that the first answer's words are shown", strings.Count(asked, "Oslo")+strings.Count(asked, "fish"), 2)
	}
}

func TestSecondReadingByTheRetryModelSettlesADoubt(t *testing.T) {
	strong := middlewaretest.NewModel(byTheWindow)
	_, report, err := middleware.GenerateWithReport[flight](t.Context(), middlewaretest.NewModel(byTheWindow), "Fly me to Oslo, with a view.",
		retry.WithSecondReading(), retry.RejectDoubts(), middleware.WithRetryModel(strong))
	expect.NoError(t, err)
	expect.Equal(t, "attempts", len(report.Attempts), 1)

	_, report, err = middleware.GenerateWithReport[flight](t.Context(), middlewaretest.NewModel(byTheWindow, byTheWindow), "Fly me to Oslo.", retry.WithSecondReading())
	expect.NoError(t, err)
	expect.Equal(t, "where a model agrees with itself", doubted(report), "/seat unsupported")
}

func TestSecondReadingIsNeitherStreamedNorPassedOver(t *testing.T) {
	var streamed strings.Builder
	llm := middlewaretest.NewScript(middlewaretest.Reply{Text: toOslo, InputTokens: 10}, middlewaretest.Reply{Text: `{"city":"Rome"}`, InputTokens: 7})
	checked := middleware.Model(llm, schema.MustFor[flight](), retry.WithSecondReading())
	response, err := checked.GenerateContent(t.Context(), human("To Oslo."), llms.WithStreamingFunc(func(_ context.Context, chunk []byte) error {
		streamed.Write(chunk)
		return nil
	}))
	expect.NoError(t, err)
	expect.Equal(t, "streamed and returned", streamed.String()+response.Choices[0].Content, toOslo+toOslo)
	expect.Equal[any](t, "tokens", response.Choices[0].GenerationInfo["PromptTokens"], 17)

	for partial, err := range middleware.Stream[flight](t.Context(), middlewaretest.NewModel(toOslo, `{"city":"Rome"}`), human("To Oslo."), retry.WithSecondReading()) {
		expect.NoError(t, err)
		expect.Lacks(t, partial.Value.City, "R")
	}

	_, err = middleware.Generate[flight](t.Context(), middlewaretest.NewModel(toOslo), "To Oslo.", retry.WithSecondReading())
	expect.Equal(t, "the provider's error", errors.Is(err, middlewaretest.ErrScriptEnded), true)
	_, err = middleware.Model(middlewaretest.NewModel(), nil, retry.WithSecondReading()).Call(t.Context(), "Hello.")
	expect.Error(t, err, "needs a schema")
}

func TestTheNearestExamplesAreShownAsTurns(t *testing.T) {
	var examples []retry.Example
	for i := range 5000 {
		examples = append(examples, retry.Example{Input: fmt.Sprintf("Fly me to gate%d.", i), Output: fmt.Sprintf(`{"city":"gate%d"}`, i)})
	}
	examples = append(examples, retry.Example{Input: "A night ferry to Rome.", Output: `{"city":"Rome"}`}, retry.Example{Input: "A ferry to Bari.", Output: `{"city":"Bari"}`})
	llm := middlewaretest.NewModel(`{"city":"Rome"}`, toOslo)
	messages := append([]llms.MessageContent{llms.TextParts(llms.ChatMessageTypeSystem, "Be brief.")}, human("Fly me, or a night ferry, to Oslo.")...)
	got, report, err := middleware.GenerateContentWithReport[flight](t.Context(), llm, messages, retry.WithExamples(examples...))
	expect.NoError(t, err)
	expect.Equal(t, "an example is no source", got.City, "Oslo")
	expect.Equal(t, "the evidence's text", report.Evidence()[0].Source, 1)

	first := llm.Requests()[0]
	var roles []string
	for _, m := range first.Messages {
		roles = append(roles, string(m.Role))
	}
	expect.Equal(t, "roles", strings.Join(roles, " "), "system human ai human ai human ai human")
	expect.Contains(t, first.Text(), "A ferry to Bari.\n{\"city\":\"Bari\"}\nA night ferry to Rome.\n{\"city\":\"Rome\"}\nReply with")
}

func TestExamplesKeepToTheirSizeAndTheSchema(t *testing.T) {
	large := retry.Example{Input: strings.Repeat("Oslo ", 1000), Output: toOslo}
	llm := middlewaretest.NewModel(toOslo)
	_, err := middleware.Generate[flight](t.Context(), llm, "To Oslo.", retry.WithExamples(large, large, large))
	expect.NoError(t, err)
	expect.Equal(t, "messages", len(llm.Requests()[0].Messages), 3)

	for want, bad := range map[string]retry.Example{
		"example 2 fails the schema: /seat": {Input: "To Oslo.", Output: `{"city":"Oslo","seat":"roof"}`},
		"example 2 needs an input":          {Input: " ", Output: toOslo},
		"at most 8000 bytes":                {Input: large.Input + large.Input, Output: toOslo},
	} {
		_, err = middleware.Generate[flight](t.Context(), middlewaretest.NewModel(), "To Oslo.", retry.WithExamples(large, bad))
		expect.Error(t, err, want)
	}
}
