package gateway

import (
	"errors"
	"net/http"
	"path"
	"regexp"

	"github.com/redraft-go/redraft/internal/wire/format"
)

// admit reads a request, and returns the one to send on with what it says. That
// is nil for a request that may pass unread. One that asks for a check and cannot be
// read is a *failure, since its caller would take any reply for checked.
func admit(req *http.Request, config config) (*http.Request, *format.Request, error) {
	if config.limit.share.isTurnedAway() {
		closeBody(req)
		return nil, nil, overloaded()
	}
	api := format.ForPath(req.URL.Path)
	if api == nil || req.Method != http.MethodPost || req.Body == nil || req.Body == http.NoBody {
		if config.mustRead() && !bringsNoReply(req) {
			closeBody(req)
			return nil, nil, badRequest("A check or a cap on tokens was asked for, but the gateway checks only a POST of JSON to a chat endpoint, " +
				"such as /chat/completions, /responses or /messages. Use one of those, or send this request without the check.")
		}
		return req, nil, nil
	}

	req, body, err := takeRequestBody(req, config.limit)
	if err != nil {
		return nil, nil, err
	}
	request, err := api.ReadRequest(body)
	if body == "" || request == nil && err == nil && config.mustRead() {
		err = errors.New("it is no JSON object with the turns of a conversation")
	}
	switch {
	case err != nil && (config.mustRead() || declaration.MatchString(body)):
		closeBody(req)
		return nil, nil, badRequest("The request's body cannot be checked: " + err.Error() + ".")
	case request == nil:
		return req, nil, nil
	case request.Deferred && config.mustRead():
		return nil, nil, badRequest("A reply that is made in the background cannot be checked. Ask for a stream, or leave background out.")
	}
	request.Signed = format.IsSigned(req.Header)
	return req, request, nil
}

// declaration finds, in a body that cannot be read, a key by which it may declare a schema or tools.
var declaration = regexp.MustCompile(`(?i)"(tools|functions|format|(response|output)_?(format|schema|json_?schema|mime_?type))"\s*:`)

// These are the endpoints that an SDK uses beside its chats, and that are known to
// bring no text of a model's. They are listed, and the others are not, because any path that nobody thought of may bring some.
var (
	noReplyPath = regexp.MustCompile(`/(files|uploads|vector_stores|fine_tuning|cachedContents)(/[\w./-]*)?$` +
		`|/(embeddings|embed|rerank|moderations|(de)?tokenize|count_tokens|input_tokens|token|audio/speech|images/\w+)$` +
		`|/api/(tags|show|ps|pull|version)$` +
		`|(:countTokens|:embedContent|:batchEmbedContents|/count-tokens(:rawPredict)?)$`)
	// A POST to a model's own path asks it, on some servers.
	modelsPath = regexp.MustCompile(`/models(/.*)?$`)
)

// bringsNoReply reports whether a request has nothing that a check could be meant for, as when a client lists the models.
func bringsNoReply(req *http.Request) bool {
	endpoint := path.Clean(req.URL.Path)
	switch req.Method {
	case http.MethodHead, http.MethodOptions, http.MethodDelete:
		return true
	case http.MethodGet, "":
		return noReplyPath.MatchString(endpoint) || modelsPath.MatchString(endpoint)
	}
	return noReplyPath.MatchString(endpoint)
}
