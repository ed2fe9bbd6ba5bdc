package sse_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/redraft-go/redraft/internal/testing/expect"
	"github.com/redraft-go/redraft/internal/wire/sse"
)

func TestEvents(t *testing.T) {
	const stream = "\ufeffevent: a\ndata: 1\ndata:  2\n\n: ping\n\nevent: lost\n\nid: 7\ndata:3"
	for _, ending := range []string{"\n", "\r\n", "\r"} {
		got := slices.Collect(sse.Events(strings.ReplaceAll(stream, "\n", ending)))
		expect.Equal(t, "events", got, []sse.Event{{Name: "a", Data: "1\n 2"}, {Data: "3"}})
	}
}

func FuzzWhatIsWrittenReadsBack(f *testing.F) {
	f.Add("message_start", ` {"a":1}`)
	f.Add("", "")
	f.Fuzz(func(t *testing.T, name, data string) {
		for range sse.Events(name + data) { //nolint:revive // it must not panic
		}
		if strings.ContainsAny(name+data, "\r\n") {
			return
		}
		var stream strings.Builder
		sse.Write(&stream, sse.Event{Name: name, Data: data})
		expect.Equal(t, "events", slices.Collect(sse.Events(stream.String())), []sse.Event{{Name: name, Data: data}})
	})
}
