package httpproblem

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"regexp"
	"strings"

	"github.com/redraft-go/redraft/internal/errorbody"
)

// maxSuccessBytes is generous, since GraphQL's errors may follow all of its data.
const maxSuccessBytes = 16 << 20

var (
	// unreadType matches the bodies that may never end, or that hold no envelope.
	unreadType = regexp.MustCompile(`event-stream|ndjson|jsonl|json-seq|^(?:multipart|image|audio|video)/`)
	xmlError   = regexp.MustCompile(`^(?:<\?[^>]*>\s*)?<(?:Error|ErrorResponse)[\s>]`)
)

// CheckBody is [Check] for a service that also sends failures with a 2xx
// status: GraphQL's errors, "ok": false, "success": false, "status": "error",
// or an error member that is not empty. Use it only where no success looks like
// that. A failure of no known kind is internal and not retryable, and one that
// comes with partial data has MayHaveRun set.
//
// A boolean ok or success decides alone. A record with an id and a status other
// than "error", such as a failed job's, is a success, and so is a list. Else a
// status of "fail", "failed", "failure" or 400 to 599 is a failure too, as are a
// problem's content type and XML whose root is Error.
//
// It reads a 2xx body to its end, within the request's own deadline, and puts
// it back whole in resp.Body, which the caller still closes. An error in reading
// is returned. A stream, or a body of more than 16 MiB, counts as a success.
func CheckBody(resp *http.Response) error {
	if resp == nil || resp.StatusCode/100 != 2 {
		return Check(resp)
	}
	header := canonical(resp.Header)
	contentType := strings.ToLower(header.Get("Content-Type"))
	if resp.Body == nil || unreadType.MatchString(contentType) {
		return nil
	}
	raw, err := io.ReadAll(io.LimitReader(resp.Body, maxSuccessBytes+1))
	resp.Body = replayedBody{io.MultiReader(bytes.NewReader(raw), resp.Body), resp.Body}
	if err != nil {
		return fmt.Errorf("reading the body of an HTTP %d: %w", resp.StatusCode, err)
	}
	if len(raw) > maxSuccessBytes {
		return nil
	}
	// A list or a text is a result here, although in a failed response it is the error.
	text := decodeText(raw, header)
	isXMLError := xmlError.MatchString(text)
	if !isXMLError && !strings.HasPrefix(text, "{") && !formBody.MatchString(text) {
		return nil
	}
	doc := readDocument(text, contentType)
	if !isXMLError && !doc.isProblem && !errorbody.Failed(doc.root) {
		return nil
	}
	return interpret(resp, doc, &responseError{status: resp.StatusCode, body: raw})
}

// replayedBody gives what was read of a body, and then its rest.
type replayedBody struct {
	io.Reader
	io.Closer
}
