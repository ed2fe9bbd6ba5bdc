package format_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/redraft-go/redraft/internal/testing/expect"
	"github.com/redraft-go/redraft/internal/wire/format"
)

func TestKeyThatComesTwiceIsSeenInAnyEvent(t *testing.T) {
	request, err := format.ForPath("/chat/completions").ReadRequest(anyRequest(true))
	expect.NoError(t, err)
	const event = `data: {"choices":[{"delta":{"content":%q,"content":"a"}}]}` + "\n\n"
	_, err = request.ReadResponse(fmt.Sprintf(event+event, "a", "b"))
	expect.Error(t, err, "twice")
}

// Events that are laid out alike are joined unparsed. The same events must read the same when no two are.
func TestLikeEventsReadAsUnlikeOnes(t *testing.T) {
	shapes := map[string][]string{
		"/chat/completions": {
			`{"choices":[{"index":0,"delta":{"content":P},"finish_reason":null}],"obfuscation":"N"}`,
			`{"choices": [{"delta": {"role": "assistant", "content": P, "reasoning_content": null}}]}`,
			`{"choices":[{"delta":{"reasoning_content":P}}]}`,
			`{"choices":[{"delta":{"content":P,"reasoning_content":"r"}}]}`,
			`{"choices":[{"index":1,"delta":{"content":P}}]}`,
			`{"choices":[{"delta":{"content":P}},{"delta":{"content":"twice"}}]}`,
			`{"choices":[{"delta":{"content":P},"logprobs":{"content":[{"logprob":-1}]}}]}`,
			`{"choices":[{"delta":{"content":P,"tool_calls":[{"function":{"arguments":"a"}}]}}]}`,
			`{"choices":[{"delta":{"tool_calls":[{"index":0,"function":{"arguments":P}}]}}]}`,
		},
		"/messages": {
			`{"type":"content_block_delta","index":0,"delta":{"type":"text_delta","text":P}}`,
			`{"type":"content_block_delta","index":1,"delta":{"type":"text_delta","text":P}}`,
		},
		"/api/chat":                {`{"created_at":"N","message":{"role":"assistant","content":P},"done":false}`, `{"message":{"thinking":P}}`},
		"/m:streamGenerateContent": {`{"candidates":[{"content":{"parts":[{"text":P}]}}]}`, `{"candidates":[{"content":{"parts":[{"text":P,"thought":true}]}}]}`},
	}
	pieces := []string{`"a"`, `""`, `"\"},"`, `"é\n\\"`, `null`, `"b","refusal":"c"`}
	for path, events := range shapes {
		random := rand.New(rand.NewPCG(3, 4))
		request, err := format.ForPath(path).ReadRequest(anyRequest(true))
		expect.NoError(t, err)
		prefix := "data: "
		if path == "/api/chat" {
			prefix = ""
		}
		for range 100 {
			var like, unlike strings.Builder
			shape := events[0]
			for n := range 20 {
				if random.IntN(4) == 0 {
					shape = events[random.IntN(len(events))]
				}
				event := strings.NewReplacer("P", pieces[random.IntN(len(pieces))], "N", fmt.Sprint(n/19*n)).Replace(shape)
				fmt.Fprintf(&like, "%s%s\n\n", prefix, event)
				fmt.Fprintf(&unlike, "%s{%*s%s\n\n", prefix, n, "", event[1:])
			}
			read := func(stream string) string {
				response, err := request.ReadResponse(stream)
				expect.NoError(t, err)
				rewritten := response.ForAll([]*format.Response{response, response}).Encode()
				return strings.NewReplacer(" ", "", `"19"`, `"0"`).Replace(fmt.Sprint(response.Reply, rewritten))
			}
			expect.Equal(t, like.String(), read(like.String()), read(unlike.String()))
		}
	}
}

// However a sound call is cut into pieces, none may be taken for a copy or for another call.
func TestSoundCallIsLeftAsItCame(t *testing.T) {
	request, err := format.ForPath("/chat/completions").ReadRequest(anyRequest(true))
	expect.NoError(t, err)
	random := rand.New(rand.NewPCG(5, 6))
	const event = `data: {"choices":[{"delta":{"tool_calls":[{"index":0,"id":"a","function":{"name":%q,"arguments":%q}}]},"finish_reason":"tool_calls"}]}` + "\n\n"
	for _, arguments := range []string{`{"a":{"a":{"a":{}}}}`, `{"a":"{}{}\"}{\\","b":[{},{}]}`, `{"a":"aaaa"} `, `{}`} {
		for try := range 100 {
			var stream strings.Builder
			for rest, name := arguments, "f"; rest != ""; name = name[:try%2] {
				n := 1 + random.IntN(min(len(rest), 6))
				fmt.Fprintf(&stream, event, name, rest[:n])
				rest = rest[n:]
			}
			response, err := request.ReadResponse(stream.String())
			expect.NoError(t, err)
			expect.Equal(t, "calls", response.Calls, []format.Call{{ID: "a", Name: "f", Arguments: arguments}})
			if namesOnce := try%2 == 0; namesOnce { // a name that is repeated would be joined by an SDK
				expect.Equal(t, "stream", response.Encode(), stream.String())
			}
		}
	}
}
