package validatetags

import (
	"reflect"
	"regexp"
	"strings"
	"time"

	"github.com/redraft-go/redraft/internal/text/quote"
)

// words completes "expected ..." for a rule that looks at one value, of type t.
// It is empty for any other rule. t may be nil.
func words(rule, param string, t reflect.Type) string {
	if t == nil {
		t = reflect.TypeFor[any]()
	}
	quoted := quote.String(param)
	switch rule {
	case "required":
		return given(t)
	case "min", "gte", "max", "lte", "gt", "lt", "len", "eq", "ne":
		return bound(rule, param, t)
	case "oneof", "oneofci":
		return "one of " + listed(param, t)
	case "noneof", "noneofci":
		return "none of " + listed(param, t)
	case "unique":
		if param != "" {
			return "no two items with the same " + itemField(t, param)
		}
		return "no repeated items"
	case "contains", "containsrune":
		return "text that contains " + quoted
	case "containsany":
		return "text with at least one of the characters " + quoted
	case "excludes", "excludesrune":
		return "text without " + quoted
	case "excludesall":
		return "text with none of the characters " + quoted
	case "startswith":
		return "text that starts with " + quoted
	case "endswith":
		return "text that ends with " + quoted
	case "startsnotwith":
		return "text that does not start with " + quoted
	case "endsnotwith":
		return "text that does not end with " + quoted
	case "eq_ignore_case":
		return quoted + " in any letter case"
	case "ne_ignore_case":
		return "anything but " + quoted
	case "datetime":
		// A form, since a model would copy the layout's own date.
		form := strings.NewReplacer("2006", "YYYY", "01", "MM", "02", "DD", "15", "hh", "04", "mm", "05", "ss", "Z07:00", "Z")
		return "a date or time as " + form.Replace(param)
	}
	return forms[rule]
}

// forms words the rules that take no argument.
var forms = map[string]string{
	"email": "an email address, as name@domain", "e164": "a phone number as + and digits, with no spaces (E.164)",
	"url": "a full URL that starts with a scheme such as https://", "uri": "a URI",
	"http_url": "a URL that starts with http:// or https://", "https_url": "a URL that starts with https://",
	"uuid": "a UUID, as 8-4-4-4-12 hex digits", "uuid4": "a version 4 UUID in lower case", "ulid": "a ULID",
	"alpha": "only the letters a-z and A-Z", "alphanum": "only the letters a-z and A-Z and digits",
	"alphaspace": "only the letters a-z and A-Z and spaces", "alphaunicode": "only letters", "alphanumunicode": "only letters and digits",
	"ascii": "only ASCII characters", "printascii": "only printable ASCII characters",
	"lowercase": "text in lower case", "uppercase": "text in upper case",
	"numeric": "a plain number, with no units or separators", "number": "only digits", "boolean": "true or false",
	"hexadecimal": "only hex digits", "hexcolor": "a colour as #rrggbb", "base64": "base64 text", "json": "text that is valid JSON",
	"ip": "an IP address", "ipv4": "an IPv4 address", "ipv6": "an IPv6 address", "cidr": "an IP network, as address/bits",
	"mac": "a MAC address", "hostname": "a host name", "hostname_rfc1123": "a host name", "fqdn": "a full domain name",
	"hostname_port": "a host and a port, as host:port", "latitude": "a latitude from -90 to 90", "longitude": "a longitude from -180 to 180",
	"iso3166_1_alpha2": "a country code of two capitals (ISO 3166-1)", "iso3166_1_alpha3": "a country code of three capitals (ISO 3166-1)",
	"iso4217": "a currency code of three capitals (ISO 4217)", "bcp47_language_tag": "a language tag (BCP 47)",
	"timezone": "an IANA time zone, as Area/City", "semver": "a version as MAJOR.MINOR.PATCH", "cron": "a cron expression",
	"isbn": "an ISBN with a right check digit", "credit_card": "a card number with a right check digit",
}

// given words the rule required, which refuses a type's zero value.
func given(t reflect.Type) string {
	switch {
	case t.Kind() == reflect.String:
		return "text that is not empty"
	case t.Kind() == reflect.Bool:
		return "true"
	case reflect.Int <= t.Kind() && t.Kind() <= reflect.Float64:
		return "a number other than 0"
	}
	return "a value other than null"
}

var comparisons = map[string]string{
	"min": "at least", "gte": "at least", "max": "at most", "lte": "at most",
	"gt": "more than", "lt": "less than", "len": "exactly", "eq": "exactly", "ne": "anything but",
}

var timeComparisons = map[string]string{
	"min": "not before", "gte": "not before", "max": "not after", "lte": "not after",
	"gt": "after", "lt": "before", "eq": "the same as", "ne": "other than",
}

func isTime(t reflect.Type) bool { return t.ConvertibleTo(reflect.TypeFor[time.Time]()) }

// bound words a comparison, which is about the length of a string, slice or map.
func bound(rule, param string, t reflect.Type) string {
	limit := comparisons[rule] + " " + param
	plural := "s"
	if param == "1" {
		plural = ""
	}
	switch {
	case isTime(t):
		return "a time " + timeComparisons[rule] + " now"
	case t.Kind() == reflect.String && (rule == "eq" || rule == "ne"):
		return comparisons[rule] + " " + quote.String(param)
	case t.Kind() == reflect.String:
		return limit + " character" + plural
	case hasItems(t):
		return limit + " item" + plural
	}
	return limit
}

// alternatives words a rule such as rgb|hexcolor, or gives "" if it lacks the words for a part.
func alternatives(rule string, t reflect.Type) string {
	var parts []string
	for part := range strings.SplitSeq(rule, "|") {
		name, param, _ := strings.Cut(part, "=")
		said := words(name, unescape(param), t)
		if said == "" {
			return ""
		}
		parts = append(parts, said)
	}
	return strings.Join(parts, ", or ")
}

// unescape reads the validator's spelling of a comma and a bar in an argument.
func unescape(param string) string {
	return strings.NewReplacer("0x2C", ",", "0x7C", "|").Replace(param)
}

var argument = regexp.MustCompile(`'[^']*'|\S+`)

// choices splits an argument at spaces, but not inside single quotes.
func choices(param string) []string {
	return mapped(argument.FindAllString(param, -1), func(choice string) string { return strings.Trim(choice, "'") })
}

func listed(param string, t reflect.Type) string {
	values := choices(param)
	if t.Kind() == reflect.String {
		values = mapped(values, quote.String)
	}
	return strings.Join(values, ", ")
}

func mapped(texts []string, change func(string) string) []string {
	for i, text := range texts {
		texts[i] = change(text)
	}
	return texts
}

// itemField gives the JSON name of a field of a list's items.
func itemField(list reflect.Type, name string) string {
	if hasItems(list) && indirect(list.Elem()).Kind() == reflect.Struct {
		if f, ok := indirect(list.Elem()).FieldByName(name); ok && jsonName(f) != "" {
			name = jsonName(f)
		}
	}
	return quote.String(name)
}
