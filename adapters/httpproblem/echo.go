package httpproblem

import (
	"cmp"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/redraft-go/redraft/internal/redact"
)

var (
	// echoNames are the members in which servers repeat what was submitted.
	echoNames = set(`input inputs input_value value values rejected_value invalid_value attempted_value received
		received_value submitted submitted_value actual given body request_body request payload params parameters
		arguments args headers request_headers cookies ctx context config env data`)
	traceNames = set(`trace stack stack_trace stack_entries traceback backtrace frames exception exceptions
		exception_details inner_exception debug debug_info file line`)
	// echoInText matches where Pydantic and Spring quote a submitted value.
	echoInText = regexp.MustCompile(`(?m)(input_value=).*?(, input_type=|$)|(rejected value \[).*?(\];|\]?$)`)
)

func isTrace(name string) bool { return traceNames[fold(name)] }
func isEcho(name string) bool  { return echoNames[fold(name)] }

func withoutEchoes(text string) string {
	if !strings.Contains(text, "input_value=") && !strings.Contains(text, "rejected value [") {
		return text
	}
	return echoInText.ReplaceAllString(text, "${1}${3}…${2}${4}")
}

// withoutEchoedMembers copies value, less submitted values and stack traces.
func withoutEchoedMembers(value any) any {
	switch value := value.(type) {
	case object:
		kept := object{}
		for name, member := range value {
			if !isEcho(name) && !isTrace(name) {
				kept[name] = withoutEchoedMembers(member)
			}
		}
		return kept
	case []any:
		kept := make([]any, len(value))
		for i, item := range value {
			kept[i] = withoutEchoedMembers(item)
		}
		return kept
	}
	return value
}

// echoedSecrets lists the submitted values whose field is named as a
// credential, since a message may repeat them with no label.
func echoedSecrets(root object) []string {
	var secrets []string
	var walk func(value any, echoed, secret bool)
	walk = func(value any, echoed, secret bool) {
		switch value := value.(type) {
		case object:
			aboutSecret := redact.Field(pointer(firstAt(value, locationPaths)))
			for name, member := range value {
				walk(member, echoed || isEcho(name), redact.Field(name) || aboutSecret && isEcho(name))
			}
		case []any:
			for _, item := range value {
				walk(item, echoed, secret)
			}
		case string:
			if echoed && secret {
				secrets = append(secrets, value)
			}
		}
	}
	walk(root, false, false)
	return secrets
}

// sentCredentials lists the credentials in a request, whatever their format.
func sentCredentials(req *http.Request) []string {
	if req == nil {
		return nil
	}
	var secrets []string
	for name, values := range req.Header {
		isKey := strings.HasSuffix(name, "-Key") && redact.Parameter(name)
		if name != "Cookie" && (redact.Field(name) || isKey) { // cookies are taken one by one, below
			for _, value := range values {
				secrets = append(secrets, value[strings.LastIndexByte(value, ' ')+1:])
			}
		}
	}
	for _, cookie := range req.Cookies() {
		if len(cookie.Value) >= 12 { // shorter ones are settings
			secrets = append(secrets, cookie.Value)
		}
	}
	if user, password, ok := req.BasicAuth(); ok {
		secrets = append(secrets, cmp.Or(password, user))
	}
	if req.URL == nil {
		return secrets
	}
	password, _ := req.URL.User.Password()
	secrets = append(secrets, cmp.Or(password, req.URL.User.Username()))
	for name, values := range req.URL.Query() {
		for _, value := range values {
			if redact.Field(name) || redact.Parameter(name) && len(value) >= 16 {
				secrets = append(secrets, value, url.QueryEscape(value))
			}
		}
	}
	return secrets
}

// masker masks the secrets that are long enough not to occur by chance.
func masker(secrets []string) func(string) string {
	const minLength, maxLength, maxSecrets = 6, 8 << 10, 100
	secrets = slices.DeleteFunc(secrets, func(s string) bool { return len(s) < minLength || len(s) > maxLength })
	slices.SortFunc(secrets, func(a, b string) int { return cmp.Or(len(b)-len(a), cmp.Compare(a, b)) })
	secrets = slices.Compact(secrets)
	secrets = secrets[:min(len(secrets), maxSecrets)]
	return func(text string) string {
		for _, secret := range secrets {
			if !strings.Contains(redact.Mask, secret) {
				text = strings.ReplaceAll(text, secret, redact.Mask)
			}
		}
		return text
	}
}
