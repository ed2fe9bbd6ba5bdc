package native_test

import (
	"errors"
	"fmt"
	"strings"
	"sync"
	"testing"

	"github.com/tmc/langchaingo/llms"

	"github.com/redraft-go/redraft/middleware"
	"github.com/redraft-go/redraft/middleware/retry"
	"github.com/redraft-go/redraft/schema"
)

type place struct {
	Name  string `json:"name" jsonschema:"maxLength=6"`
	Motto string `json:"motto,omitempty"`
}

func TestFullSchemaIsStillChecked(t *testing.T) {
	eachProvider(t, func(t *testing.T, p provider) {
		eachMode(t, func(t *testing.T, streamed bool, options []llms.CallOption) {
			s := serve(t, p.reply(`{"name":"Christiania"}`, p.finished, streamed), p.reply(`{"name":"Oslo"}`, p.finished, streamed))
			got, err := middleware.Generate[place](t.Context(), p.model(t, s), "Which city?", middleware.WithCallOptions(options...))
			if got != (place{Name: "Oslo"}) || err != nil {
				t.Fatalf("got %+v, %v", got, err)
			}
			for _, request := range s.requests() {
				// An optional property stays optional, so no null is forced on it.
				sent := at(request, p.schemaPath...)
				if at(sent, "required") != `["name"]` || strings.Contains(sent, "maxLength") || strings.Contains(request, `"strict":true`) {
					t.Errorf("sent %s", request)
				}
			}
		})
	})
}

func TestCutOffReplyIsAskedAgain(t *testing.T) {
	eachProvider(t, func(t *testing.T, p provider) {
		eachMode(t, func(t *testing.T, streamed bool, options []llms.CallOption) {
			s := serve(t, p.reply("12", p.cutOff, streamed), p.reply("1234", p.finished, streamed))
			got, err := middleware.Generate[int](t.Context(), p.model(t, s), "How many?", middleware.WithCallOptions(options...))
			if got != 1234 || err != nil || !strings.Contains(s.requests()[1], retry.CutOff) {
				t.Errorf("got %d, %v, after %q", got, err, s.requests())
			}
		})
	})
}

func TestRefusalIsFinal(t *testing.T) {
	eachRefusal(t, func(t *testing.T, llm llms.Model, options []llms.CallOption) {
		_, err := middleware.Generate[place](t.Context(), llm, "Which city?", middleware.WithCallOptions(options...))
		var rejected *retry.RejectedError
		if !errors.As(err, &rejected) {
			t.Fatalf("got %v", err)
		}
		if f := rejected.Report.Attempts[0].Verdict.Failures[0]; f.Criterion != retry.Refused || !strings.Contains(f.Received, "I cannot help.") {
			t.Errorf("got %+v", f)
		}
	})
}

func TestRefusedSchemaUsesNoRetry(t *testing.T) {
	eachProvider(t, func(t *testing.T, p provider) {
		s := serve(t, p.failure(400, "json_schema is not supported"), p.reply(`{"name":"Oslo"}`, p.finished, false))
		if got, err := middleware.Generate[place](t.Context(), p.model(t, s), "Which city?", retry.WithMaxRetries(0)); got.Name != "Oslo" || err != nil {
			t.Errorf("got %+v, %v", got, err)
		}
	})
}

func TestConcurrentCallsKeepTheirOwnSchemas(t *testing.T) {
	eachProvider(t, func(t *testing.T, p provider) {
		const calls = 8
		replies := make([]response, calls)
		for i := range replies {
			replies[i] = p.reply(`{}`, p.finished, false)
		}
		s := serve(t, replies...)
		llm := p.model(t, s)
		var group sync.WaitGroup
		for i := range calls {
			group.Go(func() {
				checked := middleware.Model(llm, must(schema.Compile(fmt.Appendf(nil, `{"type":"object","description":"%d","additionalProperties":false}`, i))))
				if _, err := llms.GenerateFromSinglePrompt(t.Context(), checked, "Anything.", llms.WithModel(fmt.Sprint(i))); err != nil {
					t.Error(err)
				}
			})
		}
		group.Wait()
		for _, request := range s.requests() {
			if at(at(request, p.schemaPath...), "description") != at(request, "model") {
				t.Errorf("sent %s", request)
			}
		}
	})
}

func TestAMendSendsTheSchemaOfItsPlaces(t *testing.T) {
	type stay struct {
		City   string `json:"city"`
		Hotel  string `json:"hotel,omitempty"`
		Nights int    `json:"nights" jsonschema:"minimum=1"`
	}
	eachProvider(t, func(t *testing.T, p provider) {
		s := serve(t, p.reply(`{"city":"Oslo","hotel":null,"nights":0}`, p.finished, false), p.reply(`{"nights":2}`, p.finished, false))
		got, err := middleware.Generate[stay](t.Context(), p.model(t, s), "Which stay?")
		if got != (stay{City: "Oslo", Nights: 2}) || err != nil {
			t.Fatalf("got %+v, %v", got, err)
		}
		first, second := at(s.requests()[0], p.schemaPath...), at(s.requests()[1], p.schemaPath...)
		if !strings.Contains(at(first, "properties", "hotel"), "null") || strings.Contains(at(first, "properties", "city"), "null") {
			t.Errorf("null is for the optional property alone, in %s", first)
		}
		if at(second, "required") != `["nights"]` || strings.Contains(second, "city") {
			t.Errorf("the mend sent %s", second)
		}
	})
}
