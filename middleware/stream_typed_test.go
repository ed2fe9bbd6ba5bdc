package middleware_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"testing"
	"testing/synctest"
	"time"
	"unicode/utf8"

	"github.com/shopspring/decimal"
	"github.com/tmc/langchaingo/llms"
	"github.com/tmc/langchaingo/llms/anthropic"
	"github.com/tmc/langchaingo/llms/openai"

	"github.com/redraft-go/redraft/internal/testing/expect"
	"github.com/redraft-go/redraft/middleware"
	"github.com/redraft-go/redraft/middleware/retry"
	"github.com/redraft-go/redraft/schema"
)

// A typist streams each reply in turn, size bytes at a time. With no size it does not stream.
type typist struct {
	llms.Model
	size    int
	replies []string
	// then, if set, runs after the last chunk.
	then func(context.Context) error
}

func (m *typist) GenerateContent(ctx context.Context, _ []llms.MessageContent, options ...llms.CallOption) (*llms.ContentResponse, error) {
	var call llms.CallOptions
	for _, set := range options {
		set(&call)
	}
	reply := m.replies[0]
	m.replies = m.replies[1:]
	for at := 0; m.size > 0 && at < len(reply); at += m.size {
		if err := call.StreamingFunc(ctx, []byte(reply[at:min(at+m.size, len(reply))])); err != nil {
			return nil, err
		}
	}
	if m.then != nil {
		if err := m.then(ctx); err != nil {
			return nil, err
		}
	}
	return &llms.ContentResponse{Choices: []*llms.ContentChoice{{Content: reply}}}, nil
}

func typing(replies ...string) *typist { return &typist{size: 1, replies: replies} }

func tripRequest() []llms.MessageContent {
	return []llms.MessageContent{llms.TextParts(llms.ChatMessageTypeHuman, "Plan a trip.")}
}

func collect[T any](t *testing.T, llm llms.Model, opts ...middleware.ModelOption) []middleware.Partial[T] {
	t.Helper()
	var all []middleware.Partial[T]
	for partial, err := range middleware.Stream[T](t.Context(), llm, tripRequest(), opts...) {
		expect.NoError(t, err)
		all = append(all, partial)
	}
	if first := slices.IndexFunc(all, func(p middleware.Partial[T]) bool { return p.Done }); first != len(all)-1 || first < 0 {
		t.Fatalf("value %d of %d is Done", first+1, len(all))
	}
	return all
}

// changes lists the values that a field takes, one after another.
func changes[T any](all []middleware.Partial[T], field func(T) any) string {
	var seen []string
	for _, partial := range all {
		seen = append(seen, fmt.Sprint(field(partial.Value)))
	}
	return strings.Join(slices.Compact(seen), "|")
}

// cents decodes itself, and would take the start of a price for a price.
type cents int

func (c *cents) UnmarshalText(text []byte) error {
	n, err := strconv.Atoi(string(text))
	*c = cents(n)
	return err
}

type journey struct {
	Title  string    `json:"title"`
	Pace   string    `json:"pace" jsonschema:"enum=slow,enum=slower"`
	Km     int       `json:"km" jsonschema:"minimum=1"`
	Day    string    `json:"day" jsonschema:"format=date"`
	Leaves time.Time `json:"leaves"`
	Price  *cents    `json:"price"`
	Stops  []string  `json:"stops"`
}

const goodTrip = `{"title":"Å😀\u00e9\ud83d\ude00\n","pace":"Slower","km":1250,"day":"2026-03-14","leaves":"2026-03-14T08:00:00Z","price":"995","stops":["ab","c"]}`

func TestStreamShowsOnlyWhatIsComplete(t *testing.T) {
	const draft = `{"title":"draft","km":7}`
	for _, reply := range []string{
		goodTrip,
		"```json\n" + goodTrip + "\n```",
		"Here is the trip:\n\n" + goodTrip + "\nEnjoy!",
		"<think>\nOne way:\n" + draft + "\n</think>\n```json\n" + goodTrip + "\n```",
		"[THINK]" + draft + "[/THINK]" + goodTrip,
		"Maybe " + draft + " will do. No.\n</think>\n" + goodTrip,
		"<|channel|>analysis<|message|>" + draft + "<|end|><|start|>assistant<|channel|>final<|message|>" + goodTrip,
	} {
		t.Run(reply[:12], func(t *testing.T) {
			all := collect[journey](t, typing(reply))
			expect.Equal(t, "title", changes(all, func(v journey) any { return v.Title }), "Å|Å😀|Å😀é|Å😀é😀|Å😀é😀\n")
			expect.Equal(t, "pace", changes(all, func(v journey) any { return v.Pace }), "|slower")
			expect.Equal(t, "km", changes(all, func(v journey) any { return v.Km }), "0|1250")
			expect.Equal(t, "day", changes(all, func(v journey) any { return v.Day }), "|2026-03-14")
			expect.Equal(t, "hour", changes(all, func(v journey) any { return v.Leaves.Hour() }), "0|8")
			expect.Equal(t, "price", changes(all, func(v journey) any { text, _ := json.Marshal(v.Price); return string(text) }), "null|995")
			expect.Equal(t, "stops", changes(all, func(v journey) any { return v.Stops }), "[]|[a]|[ab]|[ab c]")
			expect.Equal(t, "attempt", all[len(all)-1].Attempt, 1)
		})
	}
}

func TestStreamShowsNoControlCharacterForTeX(t *testing.T) {
	all := collect[string](t, typing(`"2 \times \frac{1}{2}"`))
	expect.Lacks(t, changes(all, func(v string) any { return v }), "\t", "\f")
}

func TestStreamOfOtherRoots(t *testing.T) {
	expect.Equal(t, "number", changes(collect[int](t, typing("1250")), func(v int) any { return v }), "1250")
	expect.Equal(t, "text", changes(collect[string](t, typing(`"abc"`)), func(v string) any { return v }), "a|ab|abc")
	expect.Equal(t, "list", changes(collect[[]int](t, typing(`[12, 345]`)), func(v []int) any { return v }), "[12]|[12 345]")
	all := collect[map[string]any](t, typing(`{'a': 'xy', b: [10]}`))
	expect.Equal(t, "map", changes(all, func(v map[string]any) any { return v }), "map[a:x]|map[a:xy]|map[a:xy b:[10]]")
}

type (
	payment interface{ isPayment() }
	byCard  struct {
		Note   string          `json:"note"`
		Amount decimal.Decimal `json:"amount"`
		Parts  int             `json:"parts,omitempty" jsonschema:"default=1"`
	}
)

func (byCard) isPayment() {}

func TestStreamOfVariantsMoneyAndDefaults(t *testing.T) {
	s := schema.MustFor[[]payment](schema.WithVariants("kind", map[string]payment{"card": byCard{}}))
	all := collect[[]payment](t, typing(`[{"note":"ab","kind":"card","amount":"12.50","parts":3}]`), middleware.WithSchema(s))
	expect.Equal(t, "values", changes(all, func(v []payment) any { return v }), "[{ab 0 0}]|[{ab 12.5 0}]|[{ab 12.5 3}]")
}

func TestStreamMendChangesOnlyItsField(t *testing.T) {
	all := collect[journey](t, typing(strings.Replace(goodTrip, "1250", "-5", 1), `{"km":1250}`))
	before, last := all[len(all)-2], all[len(all)-1]
	expect.Equal(t, "km", changes(all, func(v journey) any { return v.Km }), "0|1250")
	expect.Equal(t, "attempts", []int{before.Attempt, last.Attempt}, []int{1, 2})
	before.Value.Km = 1250
	expect.Equal(t, "the rest", before.Value, last.Value)
}

func TestStreamStartsAgainAndGivesUp(t *testing.T) {
	var seen []string
	var last error
	for partial, err := range middleware.Stream[journey](t.Context(), typing(`{"title":"a`, `{"title":"bc`), tripRequest()) {
		seen, last = append(seen, fmt.Sprint(partial.Attempt, partial.Value.Title, partial.Done)), err
	}
	var rejected *retry.RejectedError
	expect.Equal(t, "values", seen, []string{"1afalse", "2bfalse", "2bcfalse", "0false"})
	expect.Equal(t, "gave up", errors.As(last, &rejected), true)
}

func TestStreamOfAClientThatDoesNotStream(t *testing.T) {
	all := collect[journey](t, &typist{replies: []string{goodTrip}})
	expect.Equal(t, "km", changes(all, func(v journey) any { return v.Km }), "1250")
}

func TestStreamKeepsTheCallersCallback(t *testing.T) {
	var got string
	collect[order](t, typing(badOrder, goodOrder), middleware.WithCallOptions(llms.WithStreamingFunc(func(_ context.Context, chunk []byte) error {
		got += string(chunk)
		return nil
	})))
	expect.Equal(t, "streamed", got, goodOrder)
}

type picky struct {
	Text string `json:"text"`
}

func (c picky) Validate() error {
	if c.Text != "whole" {
		panic("a part was validated")
	}
	return nil
}

func TestStreamValidatesOnlyTheWholeAndSharesNothing(t *testing.T) {
	var seen []string
	for partial, err := range middleware.Stream[[]picky](t.Context(), typing(`[{"text":"whole"},{"text":"whole"}]`), tripRequest()) {
		expect.NoError(t, err)
		seen = append(seen, partial.Value[0].Text)
		partial.Value[0].Text = "changed"
	}
	expect.Equal(t, "first item", slices.Compact(seen), []string{"w", "wh", "who", "whol", "whole"})
}

func longList(items int) string {
	return "[" + strings.Repeat(goodOrder+",", items-1) + goodOrder + "]"
}

// Allocated bytes stand for the work. They would grow a hundredfold if it were quadratic.
func TestStreamWorkIsLinear(t *testing.T) {
	allocated := func(items int) uint64 {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		for partial, err := range middleware.Stream[[]order](t.Context(), &typist{size: 4, replies: []string{longList(items)}}, tripRequest()) {
			if err != nil || partial.Done && len(partial.Value) != items {
				t.Fatalf("got %d items, %v", len(partial.Value), err)
			}
		}
		runtime.ReadMemStats(&after)
		return after.TotalAlloc - before.TotalAlloc
	}
	if small, large := allocated(200), allocated(2000); large > 15*small {
		t.Errorf("ten times the reply allocates %d bytes, against %d", large, small)
	}
}

func TestStreamCatchesUpWhenTheModelPauses(t *testing.T) {
	const items = 300
	caughtUp := make(chan struct{})
	llm := &typist{size: 4, replies: []string{longList(items)}, then: func(context.Context) error {
		<-caughtUp // a stream that waited for more text would hang here
		return nil
	}}
	closed := false
	for partial, err := range middleware.Stream[[]order](t.Context(), llm, tripRequest()) {
		expect.NoError(t, err)
		if !closed && len(partial.Value) == items && partial.Value[items-1].Qty == 2 {
			closed = true
			close(caughtUp)
		}
	}
}

// The bubble fails the test if a goroutine is left in it.
func TestLeavingAStreamLeavesNoGoroutine(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var ended error
		llm := &typist{size: 100, replies: []string{`{"title":"a`}, then: func(ctx context.Context) error {
			<-ctx.Done()
			ended = ctx.Err()
			return ended
		}}
		for range middleware.Stream[journey](t.Context(), llm, tripRequest()) {
			break
		}
		expect.Equal(t, "the request's end", ended, context.Canceled)
	})
}

func TestStreamRaisesAClientsPanicInTheCaller(t *testing.T) {
	defer func() { expect.Equal[any](t, "panic", recover(), "boom") }()
	collect[journey](t, &typist{replies: []string{goodTrip}, then: func(context.Context) error { panic("boom") }})
}

func TestStreamThroughRealClients(t *testing.T) {
	for name, test := range map[string]struct {
		events  []string
		connect func(url string) (llms.Model, error)
	}{
		"OpenAI": {
			[]string{
				`{"choices":[{"delta":{"reasoning_content":"{\"title\":\"draft\"}"}}]}`,
				`{"choices":[{"delta":{"content":"{\"title\":\"Oslo"}}]}`,
			},
			func(url string) (llms.Model, error) {
				return openai.New(openai.WithBaseURL(url), openai.WithToken("test"))
			},
		},
		"Anthropic": {
			[]string{
				`{"type":"content_block_start","index":0,"content_block":{"type":"thinking"}}`,
				`{"type":"content_block_delta","index":0,"delta":{"type":"thinking_delta","thinking":"{\"title\":\"draft\"}"}}`,
				`{"type":"content_block_start","index":1,"content_block":{"type":"text"}}`,
				`{"type":"content_block_delta","index":1,"delta":{"type":"text_delta","text":"{\"title\":\"Oslo"}}`,
			},
			func(url string) (llms.Model, error) {
				return anthropic.New(anthropic.WithBaseURL(url), anthropic.WithToken("test"))
			},
		},
	} {
		t.Run(name, func(t *testing.T) {
			cancelled := make(chan struct{})
			server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				fmt.Fprint(w, "data: "+strings.Join(test.events, "\n\ndata: ")+"\n\n")
				w.(http.Flusher).Flush()
				<-r.Context().Done()
				close(cancelled)
			}))
			defer server.Close()
			llm, err := test.connect(server.URL)
			expect.NoError(t, err)
			// Only a panic on the caller's own goroutine can be recovered here.
			defer func() {
				expect.Equal[any](t, "the first title", recover(), "Oslo")
				<-cancelled
			}()
			for partial := range middleware.Stream[journey](t.Context(), llm, tripRequest()) {
				panic(partial.Value.Title)
			}
		})
	}
}

func FuzzStream(f *testing.F) {
	f.Add(goodTrip)
	f.Add("<think>a</think>Sure:\n{title: 'a\\q', stops: [1, {}, \"\xff\"], km: \"12\", price: [")
	f.Fuzz(func(t *testing.T, reply string) {
		llm := &typist{size: 3, replies: []string{reply[:min(len(reply), 400)]}}
		for partial := range middleware.Stream[journey](t.Context(), llm, tripRequest(), retry.WithMaxRetries(0)) {
			v := partial.Value
			if !utf8.ValidString(v.Title) || v.Km < 0 || !slices.Contains([]string{"", "slow", "slower"}, v.Pace) {
				t.Fatalf("got %+v", v)
			}
		}
	})
}
