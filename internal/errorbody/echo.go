package errorbody

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/redraft-go/redraft/internal/redact"
)

var (
	// echoNames are the members in which servers repeat what was submitted.
	echoNames = Set(`input inputs input_value value values rejected_value invalid_value attempted_value received
		received_value submitted submitted_value actual given body request_body request payload params parameters
		arguments args headers request_headers cookies ctx context config env data`)
	traceNames = Set(`trace stack stack_trace stack_entries traceback backtrace frames exception exceptions
		exception_details inner_exception debug debug_info file line`)
	// echoInText matches where Pydantic and Spring quote a submitted value.
	echoInText = regexp.MustCompile(`(?m)(input_value=).*?(, input_type=|$)|(rejected value \[).*?(\];|\]?$)`)
)

func isTrace(name string) bool { return traceNames[Fold(name)] }
func isEcho(name string) bool  { return echoNames[Fold(name)] }

func withoutEchoes(text string) string {
	if !strings.Contains(text, "input_value=") && !strings.Contains(text, "rejected value [") {
		return text
	}
	return echoInText.ReplaceAllString(text, "${1}${3}…${2}${4}")
}

// WithoutEchoedMembers copies value, less submitted values and stack traces.
func WithoutEchoedMembers(value any) any {
	switch value := value.(type) {
	case object:
		kept := object{}
		for name, member := range value {
			if !isEcho(name) && !isTrace(name) {
				kept[name] = WithoutEchoedMembers(member)
			}
		}
		return kept
	case []any:
		kept := make([]any, len(value))
		for i, item := range value {
			kept[i] = WithoutEchoedMembers(item)
		}
		return kept
	}
	return value
}

// EchoedSecrets lists the submitted values whose field is named as a
// credential, since a message may repeat them with no label.
func EchoedSecrets(root object) []string {
	var secrets []string
	// place is the JSON Pointer of the field that the value belongs to, without its indexes.
	var walk func(value any, place string, echoed bool)
	walk = func(value any, place string, echoed bool) {
		switch value := value.(type) {
		case object:
			about := pointer(firstAt(value, locationPaths))
			aboutSecret := redact.Field(about) || redact.FieldAt(about)
			for name, member := range value {
				inner := place + pointer(name)
				if aboutSecret && isEcho(name) {
					inner = "/secret" // the member stands for the field that its entry names
				}
				walk(member, inner[max(len(inner)-maxPointer, 0):], echoed || isEcho(name))
			}
		case []any:
			for _, item := range value {
				walk(item, place, echoed)
			}
		case string:
			if echoed && redact.MemberAt(place, value) {
				secrets = append(secrets, value)
			}
		}
	}
	walk(root, "", false)
	return secrets
}

// Masker masks the secrets that are long enough not to occur by chance.
func Masker(secrets []string) func(string) string {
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
