package middlewaretest

import (
	"net/http"
	"strings"

	"github.com/redraft-go/redraft/internal/jsontree"
	"github.com/redraft-go/redraft/internal/recording"
	"github.com/redraft-go/redraft/internal/redact"
)

// shortestSecret keeps a stand-in key, such as "none" or "ollama", from being masked in the model's words.
const shortestSecret = 8

// exchangeOf returns what is saved of a response, and whether the server granted a token in it.
func exchangeOf(req *http.Request, resp *http.Response, body string) (e recording.Exchange, grantsToken bool) {
	s := scrubber{sent: redact.Sent(req)}
	e.Response = s.body(body)
	if resp.StatusCode != http.StatusOK {
		e.Status = resp.StatusCode
	}
	contentType := resp.Header.Get("Content-Type")
	if contentType != jsonType {
		e.Type = contentType
	}
	// A proxy's page, or an error inside a stream, would else be replayed for good.
	failed := resp.StatusCode >= http.StatusBadRequest || s.sawError || strings.HasPrefix(contentType, "text/html")
	e.Provisional = failed || s.sawToken
	return e, s.sawToken
}

// A scrubber masks the credentials in a response, and leaves all other bytes as they are.
//
// It does not go by labels in the text, as redact.Text does: a mask over "token:
// expired" in a model's reply would have the test run on what the model never said.
type scrubber struct {
	sent               []string
	sawError, sawToken bool
}

// body takes one JSON value, JSON Lines, server-sent events or plain text.
func (s *scrubber) body(body string) string {
	if value := jsontree.Whole(body, jsontree.Strict).Value; value != nil {
		return s.event(body, value)
	}
	var b, plain strings.Builder // plain text is searched in one piece, since a private key has many lines
	for line := range strings.Lines(body) {
		payload := strings.TrimSpace(strings.TrimPrefix(line, "data:"))
		value := jsontree.Whole(payload, jsontree.Strict).Value
		if value == nil {
			plain.WriteString(line)
			continue
		}
		b.WriteString(s.text(plain.String()))
		plain.Reset()
		b.WriteString(strings.Replace(line, payload, s.event(payload, value), 1))
	}
	return b.String() + s.text(plain.String())
}

func (s *scrubber) event(source string, value *jsontree.Value) string {
	failure := value.Get("error")
	if failure != nil && failure.Kind != jsontree.Null {
		s.sawError = true
	}
	// Only at the top is a member the server's own. Deeper, "token" may be a log probability's.
	masked := value.Map(func(_ int, member *jsontree.Value) *jsontree.Value {
		if member.Kind == jsontree.String && len(member.Text) >= shortestSecret && redact.Field(member.Key) {
			s.sawToken = true
			return jsontree.NewString(redact.Mask).WithKey(member.Key)
		}
		return member
	})
	masked = s.strings(masked)
	if masked == value {
		return source
	}
	return masked.JSON()
}

func (s *scrubber) strings(v *jsontree.Value) *jsontree.Value {
	if v.Kind != jsontree.String {
		return v.Map(func(_ int, item *jsontree.Value) *jsontree.Value { return s.strings(item) })
	}
	masked := s.text(v.Text)
	if masked == v.Text {
		return v
	}
	return jsontree.NewString(masked).WithKey(v.Key)
}

func (s *scrubber) text(text string) string {
	for _, secret := range s.sent {
		if len(secret) >= shortestSecret {
			text = strings.ReplaceAll(text, secret, redact.Mask)
		}
	}
	return redact.Keys(text)
}
