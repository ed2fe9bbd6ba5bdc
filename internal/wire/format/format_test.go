package format_test

import (
	"encoding/json"
	"math/rand/v2"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/redraft-go/redraft/internal/chat"
	"github.com/redraft-go/redraft/internal/jsontree"
	"github.com/redraft-go/redraft/internal/testing/expect"
	"github.com/redraft-go/redraft/internal/testing/upstream"
	"github.com/redraft-go/redraft/internal/wire"
	"github.com/redraft-go/redraft/internal/wire/format"
)

var paths = []string{"/chat/completions", "/responses", "/messages", "/api/chat", "/m:generateContent", "/m:streamGenerateContent"}

// anyRequest is a request of every API at once.
func anyRequest(streams bool) string {
	stream, _ := json.Marshal(streams)
	return `{"stream":` + string(stream) + `,"input":"Hi","contents":[{"parts":[{"text":"Hi"}]}],` +
		`"messages":[{"role":"user","content":[{"type":"text","text":"Hi"}]},{"role":"tool","content":"{}"}],` +
		`"generationConfig":{"responseSchema":{"type":"ARRAY","items":{"nullable":true,"enum":["1"],"anyOf":[{}]}}},` +
		`"tools":[{"type":"function","name":"f","function":{"name":"f"},"functionDeclarations":[{"name":"f"}]}]}`
}

var seedReply = upstream.Reply{Text: "Some text.", Thinking: "Hm.", Calls: []upstream.Call{{ID: "c1", Name: "f", Arguments: `{"a":1}`}}}

// faultySeeds have the servers' faults, by the index of their path.
var faultySeeds = map[int]string{
	0: `{"choices":[{"message":{"content":"","reasoning":"{}"},"finish_reason":"stop"},{"index":1,"message":{"tool_calls":[{"id":"a","function":{"name":"f","arguments":""}},` +
		`{"function":{"arguments":"{\"a\":1}"}},{"id":"a","function":{"name":"f","arguments":"{}{}"}}]},"finish_reason":"tool_calls"}]}`,
	5: `{"candidates":[{"content":{"parts":[{"functionCall":{"name":"f"}},{"functionCall":{"args":{"a":1}}}]}},{"index":1,"content":{"parts":[{"text":"A"}]}}]}`,
}

func eachSeed(visit func(api int, request, response string)) {
	for _, api := range []int{0, 5} {
		visit(api, anyRequest(false), faultySeeds[api])
		visit(api, anyRequest(true), "data: "+faultySeeds[api]+"\n\n")
	}
	for api, path := range paths {
		for _, streams := range []bool{false, true} {
			w := httptest.NewRecorder()
			seedReply.Write(w, upstream.Request{Path: path, Body: anyRequest(streams)})
			visit(api, anyRequest(streams), w.Body.String())
		}
	}
}

// checkEdits requires that whatever can be read can be edited, and then reads back as edited.
// It reports whether it got that far.
func checkEdits(t *testing.T, api int, requestBody, responseBody string) bool {
	request, err := format.ForPath(paths[api]).ReadRequest(requestBody)
	if err != nil || request == nil {
		return false
	}
	edit := request.Edit()
	for _, use := range request.Uses() {
		if use.ResultAt.Turn != chat.Nowhere {
			edit.Problems = append(edit.Problems, chat.Problem{At: use.ResultAt, Text: "failed"})
		}
	}
	edit.Ask(chat.Ask{Statement: "statement", Feedback: "feedback"}, chat.NewTurns)
	reask := request.WithEdit(edit).WithoutSchema().Encode()
	if !json.Valid([]byte(reask)) || !strings.Contains(reask, "feedback") {
		t.Fatalf("the re-ask of %s is %s", requestBody, reask)
	}

	response, err := request.ReadResponse(responseBody)
	if err != nil || response.End != (wire.Dropped{}) {
		return false
	}
	const text = "new \"text\"\n"
	edited := response.WithText(text)
	calls := []format.Call{{ID: "c1", Name: "f", Arguments: `{"a":12345678901234567890}`}}
	changesCalls := len(response.Calls) > 0 && request.Tools[0].Name == "f"
	if changesCalls {
		edited = edited.WithCalls(calls)
	}
	again, err := request.ReadResponse(edited.ForAll([]*format.Response{response, response}).Encode())
	if err != nil || again.Text != text || changesCalls && (len(again.Calls) != 1 || again.Calls[0].Arguments != calls[0].Arguments) {
		t.Fatalf("%s: got %+v, %v\nfrom %s\nas %s", paths[api], again, err, responseBody, edited.Encode())
	}
	return true
}

func FuzzEditsReadBack(f *testing.F) {
	eachSeed(func(api int, request, response string) { f.Add(uint8(api), request, response) })
	f.Fuzz(func(t *testing.T, api uint8, request, response string) {
		checkEdits(t, int(api)%len(paths), request, response)
	})
}

// A server or a caller may put a value of any type anywhere.
func TestEditsReadBackWhateverStandsInAnyPlace(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	strays := []string{`null`, `7`, `"x"`, `""`, `true`, `[]`, `{}`, `[null]`, `["x"]`, `[[]]`, `[{}]`, `{"text":7}`}
	damage := func(body string) string {
		lines := strings.Split(body, "\n")
		at := random.IntN(len(lines))
		data := strings.TrimPrefix(lines[at], "data: ")
		root := jsontree.Whole(data, jsontree.Strict).Value
		if root == nil {
			return body
		}
		var all []*jsontree.Value
		root.Contains(func(v *jsontree.Value) bool { all = append(all, v); return false })
		old, stray := all[random.IntN(len(all))], jsontree.Whole(strays[random.IntN(len(strays))], jsontree.Strict).Value
		lines[at] = strings.TrimSuffix(lines[at], data) + root.Replace(map[*jsontree.Value]*jsontree.Value{old: stray.WithKey(old.Key)}).JSON()
		return strings.Join(lines, "\n")
	}
	eachSeed(func(api int, request, response string) {
		expect.Equal(t, paths[api]+" is read undamaged", checkEdits(t, api, request, response), true)
		for range 300 {
			checkEdits(t, api, damage(request), response)
			checkEdits(t, api, request, damage(response))
		}
	})
}
