package middleware_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/tmc/langchaingo/llms"

	"github.com/redraft-go/redraft/internal/testing/expect"
	"github.com/redraft-go/redraft/internal/testing/loopback"
	"github.com/redraft-go/redraft/middleware"
	"github.com/redraft-go/redraft/middleware/middlewaretest"
	"github.com/redraft-go/redraft/middleware/reports"
	"github.com/redraft-go/redraft/middleware/retry"
	"github.com/redraft-go/redraft/schema"
	"github.com/redraft-go/redraft/validators"
)

func TestAModelMendsInOneTurn(t *testing.T) {
	for _, provider := range []loopback.Provider{loopback.OpenAI, loopback.Anthropic, loopback.Ollama, loopback.Mistral} {
		server := loopback.Script(t, provider, loopback.Reply{Text: badOrder}, loopback.Reply{Text: `{"/status":"paid"}`})
		answer, err := middleware.Model(server.Client(t), schema.MustFor[order]()).Call(t.Context(), "The order?")
		expect.NoError(t, err)
		expect.Equal(t, "answer", answer, goodOrder)

		reask := server.Requests()[1]
		expect.Equal(t, "turns", len(reask.Messages), 1)
		expect.Contains(t, reask.Body, "The order?", opening, "/status")
		expect.Lacks(t, reask.Body, "integer")
	}
}

func TestAStreamGetsTheMergedValue(t *testing.T) {
	var s screen
	model := middleware.Model(middlewaretest.NewModel(badOrder, `{"status":"paid"}`), schema.MustFor[order]())
	_, err := model.Call(t.Context(), "The order?", s.options()...)
	expect.NoError(t, err)
	expect.Equal(t, "streamed", s.text, goodOrder)
}

func TestMendingCanBeTurnedOff(t *testing.T) {
	llm := middlewaretest.NewModel(badOrder, goodOrder)
	_, report, err := middleware.GenerateWithReport[order](t.Context(), llm, "The order?", retry.WithMending(false))
	expect.NoError(t, err)
	expect.Equal(t, "places", report.Attempts[1].Places, nil)
	expect.Equal(t, "the rejected turn", llm.Requests()[1].Messages[1], llms.TextParts(llms.ChatMessageTypeAI, badOrder))
}

func TestDataIsNeverToldToBeShorter(t *testing.T) {
	for cut, v := range map[string]validators.Validator{`Here: {"status": "pa`: nil, "Let me think": schema.MustFor[order]()} {
		llm := middlewaretest.NewScript(middlewaretest.Reply{Text: cut, StopReason: "length"}, middlewaretest.Reply{Text: goodOrder})
		_, err := middleware.Model(llm, v).Call(t.Context(), "?")
		expect.NoError(t, err)
		expect.Contains(t, llm.Requests()[1].Text(), "cut off", "every item")
		expect.Lacks(t, llm.Requests()[1].Text(), "short")
	}
}

type trip struct {
	City  string `json:"city" redraft:"grounded"`
	Hotel string `json:"hotel,omitempty" redraft:"grounded" jsonschema_description:"Such as Ritz"`
	Seats int    `json:"seats"`
}

func TestAGroundedFieldIsFoundOnlyInTheCallersOwnWords(t *testing.T) {
	call := llms.MessageContent{Role: llms.ChatMessageTypeAI, Parts: []llms.ContentPart{middlewaretest.ToolCall("1", "find", `{"q":"Savoy"}`)}}
	result := func(text string) llms.MessageContent {
		return llms.MessageContent{Role: llms.ChatMessageTypeTool, Parts: []llms.ContentPart{llms.ToolCallResponse{ToolCallID: "1", Content: text}}}
	}
	failure, _, err := middleware.CallTool(t.Context(), returning("", errors.New("no hotel Savoy")), "x")
	expect.NoError(t, err)
	messages := []llms.MessageContent{
		llms.TextParts(llms.ChatMessageTypeSystem, "Our partner is Hotel Bristol."),
		llms.TextParts(llms.ChatMessageTypeHuman, "Two seats to OSLO, please."),
		llms.TextParts(llms.ChatMessageTypeAI, "The Plaza is nice."),
		call, result(failure), call, result("Found: Thon Opera"),
	}
	for hotel, found := range map[string]bool{"hotel bristol": true, "Thon Opera": true, "Plaza": false, "Savoy": false, "Ritz": false, "criteria": false, "": false} {
		reply := fmt.Sprintf(`{"city":"Oslo","hotel":%q,"seats":2}`, hotel)
		_, err := middleware.GenerateContent[trip](t.Context(), middlewaretest.NewModel(reply, reply), messages)
		if found {
			expect.NoError(t, err)
		} else {
			expect.Error(t, err, "grounded")
		}
	}
}

func TestAnInventionIsMendedByNull(t *testing.T) {
	llm := middlewaretest.NewModel(`{"city":"Oslo","hotel":"Grand","seats":2}`, `{"/hotel":null}`)
	got, err := middleware.Generate[trip](t.Context(), llm, "Two seats to Oslo.")
	expect.NoError(t, err)
	expect.Equal(t, "trip", got, trip{City: "Oslo", Seats: 2})
	expect.Lacks(t, llm.Requests()[1].Text(), "Grand", "Change it")
}

func TestWithNothingToSearchGroundingIsBroken(t *testing.T) {
	const reply = `{"city":"Oslo","seats":2}`
	scan := human("The trip to Oslo.")
	scan[0].Parts = append(scan[0].Parts, llms.ImageURLPart("https://example.com/scan.png"))
	for cause, messages := range map[string][]llms.MessageContent{"image": scan, "no text": human(" ?")} {
		llm := middlewaretest.NewModel(reply)
		_, err := middleware.GenerateContent[trip](t.Context(), llm, messages)
		expect.Error(t, err, cause, "WithSource")
		expect.Equal(t, "rejected, and requests", []any{errors.Is(err, retry.ErrRejected), len(llm.Requests())}, []any{false, 0})

		_, err = middleware.GenerateContent[trip](t.Context(), llm, messages, retry.WithSource("Ticket: Oslo"))
		expect.NoError(t, err)
	}
	_, _, err := retry.Value[trip](t.Context(), replying(reply))
	expect.Error(t, err, "no text")
	_, err = middleware.Generate[trip](t.Context(), middlewaretest.NewModel(reply, reply), "To Oslo.", retry.WithSource("To Rome."))
	expect.Error(t, err, "grounded")
}

func TestAnOuterLoopsWordsAreNoSource(t *testing.T) {
	const first, invented = `{"city":"Oslo","seats":2}`, `{"city":"Oslo","hotel":"Grand","seats":2}`
	inner := middleware.Model(middlewaretest.NewModel(first, invented), schema.MustFor[trip](), retry.WithMaxRetries(0))
	hinting := validators.Rule("hotel", func(string) error { return errors.New("name a hotel, such as Grand") })
	_, err := middleware.Model(struct{ llms.Model }{inner}, hinting).Call(t.Context(), "Two seats to Oslo.")
	expect.Error(t, err, "grounded")
}

type (
	booking struct {
		Status string `json:"status" jsonschema:"enum=open,enum=paid"`
		Stay   stay   `json:"stay"`
		Payer  string `json:"payer"`
		Other  []int  `json:"other"`
	}
	stay struct {
		Room   room `json:"room"`
		Nights int  `json:"nights"`
	}
	room struct {
		Beds int `json:"beds"`
	}
)

func (r room) Validate() error {
	if r.Beds == 0 {
		return &validators.Failure{Path: "/beds", Expected: "a bed"}
	}
	return nil
}

func (s stay) Validate() error {
	if s.Nights == 0 {
		return &validators.Failure{Path: "/nights", Expected: "a night"}
	}
	return nil
}

func TestIndependentFaultsComeInOneRound(t *testing.T) {
	var judged int
	checks := []middleware.ModelOption{
		retry.WithValidator(validators.Typed("payer", func(b booking) error {
			if b.Status != "open" && b.Status != "paid" {
				t.Errorf("a rule saw the status %q", b.Status)
			}
			if b.Payer == "" {
				return &validators.Failure{Path: "/payer", Expected: "a name"}
			}
			return nil
		})),
		retry.WithValidator(validators.Scored("costly", 0, func(context.Context, string) (float64, string, error) {
			judged++
			return 1, "", nil
		})),
	}
	for first, want := range map[string]string{
		`{"status":"open","stay":{"room":{"beds":0},"nights":0},"payer":"","other":[1,2,3]}`:  "/stay/room/beds /stay/nights /payer",
		`{"status":"gone","stay":{"room":{"beds":0},"nights":0},"payer":"A","other":[1,2,3]}`: "/status /stay/room/beds /stay/nights",
	} {
		judged = 0
		llm := middlewaretest.NewModel(first, `{"/status":"paid","/stay/room/beds":1,"/stay/nights":1,"/payer":"A"}`)
		_, report, err := middleware.GenerateWithReport[booking](t.Context(), llm, "?", checks...)
		expect.NoError(t, err)
		expect.Equal(t, "places", strings.Join(report.Attempts[1].Places, " "), want)
		expect.Equal(t, "runs of the costly check", judged, 1)
	}
}

func TestTheDigestKeepsRulesApart(t *testing.T) {
	outOfRange := func(name string) validators.Validator {
		return validators.Rule(name, func(string) error { return &validators.Failure{Criterion: "range"} })
	}
	var digest reports.Digest
	_, err := retry.Do(t.Context(), validators.All(outOfRange("price"), outOfRange("weight")), replying("x"), retry.WithMaxRetries(0), retry.WithObserver(&digest))
	rejection(t, err)
	expect.Contains(t, digest.String(), "(range by price)", "(range by weight)")
}

var errOutage = errors.New("dial tcp db.internal:5432: connection refused")

type lookedUp struct {
	SKU string `json:"sku"`
}

func (l lookedUp) Validate(context.Context) error {
	if l.SKU == "type" {
		return fmt.Errorf("looking up: %w", validators.Broken(errOutage))
	}
	return nil
}

func TestALookupThatBreaksEndsTheCall(t *testing.T) {
	known := retry.WithValidator(validators.TypedContext("known_sku", func(context.Context, lookedUp) error {
		return errors.Join(errors.New("unknown SKU"), validators.Broken(errOutage))
	}))
	for _, sku := range []string{"type", "rule"} {
		llm := middlewaretest.NewModel(`{"sku":"` + sku + `"}`)
		_, report, err := middleware.GenerateWithReport[lookedUp](t.Context(), llm, "?", known, retry.WithSalvage())
		expect.Equal(t, "cause", errors.Is(err, errOutage) && !errors.Is(err, retry.ErrRejected), true)
		expect.Equal(t, "stop", report.Stop, retry.StopError)
		expect.Equal(t, "requests", len(llm.Requests()), 1)
	}
}

func TestAMendAndASalvageAreSaved(t *testing.T) {
	var file strings.Builder
	llm := middlewaretest.NewModel(`{"city":"Oslo","hotel":"Grand","seats":2}`, `{"/hotel":"Plaza"}`)
	got, report, err := middleware.GenerateWithReport[trip](t.Context(), llm, "To Oslo.", retry.WithSalvage(), retry.WithObserver(reports.NewWriter(&file)))
	expect.NoError(t, err)
	expect.Equal(t, "trip", got, trip{City: "Oslo", Seats: 2})
	var loaded []*retry.Report
	for r, err := range reports.Read(strings.NewReader(file.String())) {
		expect.NoError(t, err)
		loaded = append(loaded, r)
	}
	expect.Equal(t, "reports", loaded, []*retry.Report{report})
	expect.Equal(t, "drop", report.Salvaged.Verdict.Repairs[0].Path, "/hotel")
}
