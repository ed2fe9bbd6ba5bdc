package errorbody

import (
	"math"
	"net/http"
	"regexp"
	"strconv"
	"strings"
	"time"
)

// MaxWait keeps an absurd wait from overflowing.
const MaxWait = 10 * 365 * 24 * time.Hour

var (
	millisecondHeaders = []string{"Retry-After-Ms", "X-Ms-Retry-After-Ms", "X-Amz-Retry-After", "Grpc-Retry-Pushback-Ms"}
	secondHeaders      = []string{"Retry-After", "X-Retry-After", "X-Ratelimit-Retry-After"}
	verdictHeaders     = []string{"X-Should-Retry", "Stripe-Should-Retry"}
	waitMembers        = []struct {
		path string
		unit time.Duration
	}{
		{"retryafterms", time.Millisecond}, {"retryafter", time.Second}, {"retryafterseconds", time.Second},
		{"retrydelay", time.Second}, {"retrydelay.seconds", time.Second}, {"extensions.retryafter", time.Second},
		{"retryin", time.Second}, {"waitseconds", time.Second}, {"retryaftersec", time.Second}, {"retryaftersecs", time.Second},
		{"retrydelayms", time.Millisecond}, {"retryinms", time.Millisecond}, {"retryinseconds", time.Second},
		{"headers.retryafter", time.Second},
	}

	decimal       = regexp.MustCompile(`^\d+(?:\.\d+)?$`)
	limitParam    = regexp.MustCompile(`\b(r|t|remaining|reset)=([^;,\s]*)`)
	quotedPolicy  = regexp.MustCompile(`"[^"]*"`)
	waitInMessage = regexp.MustCompile(`(?:(?:try again|retry|available) (?:in|after)|\bwait) ` +
		`(?:((?:\d+(?:\.\d+)?(?:ms|s|m|h))+)\b|(\d+(?:\.\d+)?) ?(millisecond|sec|min|hour))`)
	units = map[string]time.Duration{"millisecond": time.Millisecond, "sec": time.Second, "min": time.Minute, "hour": time.Hour}
)

// Limits is what the headers say about waiting.
type Limits struct {
	Now    time.Time     // by the server's clock
	Stated bool          // a header states a wait, perhaps of zero
	Exact  bool          // in milliseconds, so other figures are its rounding
	Wait   time.Duration // that wait
	Spent  bool          // some allowance is at zero
	Reset  time.Duration // until all those at zero are refilled
	// LooseReset is the latest reset that comes with no count of what remains.
	LooseReset time.Duration
}

// RetryVerdict is what a header says outright about calling again, if one does.
func RetryVerdict(header http.Header) (retry, ok bool) {
	for _, name := range verdictHeaders {
		if value := strings.ToLower(header.Get(name)); value == "true" || value == "false" {
			return value == "true", true
		}
	}
	pushback := header.Get("Grpc-Retry-Pushback-Ms")
	return false, pushback != "" && !decimal.MatchString(pushback)
}

// ReadLimits reads the waits and allowances in canonical headers.
func ReadLimits(header http.Header) Limits {
	l := Limits{Now: time.Now()}
	if date, ok := parseDate(header.Get("Date")); ok {
		l.Now = date
	}
	for _, name := range millisecondHeaders {
		if !l.Stated && decimal.MatchString(header.Get(name)) {
			l.Wait, l.Stated = parseWait(header.Get(name), time.Millisecond, l.Now)
			l.Exact = true
		}
	}
	for _, name := range secondHeaders {
		if !l.Stated {
			l.Wait, l.Stated = parseWait(header.Get(name), time.Second, l.Now)
		}
	}
	// Vendors pair their headers by name: x-ratelimit-reset-tokens and x-ratelimit-remaining-tokens.
	values := map[string]string{}
	for name := range header {
		if folded := Fold(name); strings.Contains(folded, "ratelimit") {
			values[folded] = header.Get(name)
		}
	}
	for name, value := range values {
		switch {
		case strings.Contains(name, "remaining"):
			l.note(value, 0)
		case strings.Contains(name, "reset") && values[name+"after"] == "":
			counter := strings.Replace(strings.TrimSuffix(name, "after"), "reset", "remaining", 1)
			l.note(values[counter], parseReset(value, l.Now))
		}
	}
	l.readRateLimitField(strings.Join(header.Values("RateLimit"), ","))
	return l
}

// readRateLimitField reads the IETF draft's list of `"name";r=0;t=50`, and its
// earlier form `limit=10, remaining=0, reset=50`.
func (l *Limits) readRateLimitField(field string) {
	field = quotedPolicy.ReplaceAllString(field, "")
	if strings.Contains(field, "remaining=") {
		field = strings.ReplaceAll(field, ",", ";")
	}
	for policy := range strings.SplitSeq(field, ",") {
		var remaining string
		var reset time.Duration
		for _, param := range limitParam.FindAllStringSubmatch(policy, -1) {
			if param[1] == "r" || param[1] == "remaining" {
				remaining = param[2]
			} else if decimal.MatchString(param[2]) {
				reset, _ = parseWait(param[2], time.Second, l.Now)
			}
		}
		l.note(remaining, reset)
	}
}

// note records one allowance. Its reset means nothing while some of it remains.
func (l *Limits) note(remaining string, reset time.Duration) {
	if remaining == "" {
		l.LooseReset = max(l.LooseReset, reset)
	} else if n, err := strconv.ParseFloat(remaining, 64); err == nil && n == 0 {
		l.Spent, l.Reset = true, max(l.Reset, reset)
	}
}

// parseReset tells by its size whether a number is an epoch time or a delay,
// and whether it is in seconds or milliseconds.
func parseReset(value string, now time.Time) time.Duration {
	const hour, day = 3600, 86400
	unit := time.Second
	n, _ := strconv.ParseFloat(value, 64)
	// As seconds, these would be unlikely windows: 90,000 is 25 hours, or else 90 s.
	oddDays := n > day && math.Mod(n, day) != 0
	roundMilliseconds := n > hour && math.Mod(n, 500) == 0 && math.Mod(n, hour) != 0
	isEpoch := n >= 1e9
	if !isEpoch && (oddDays || roundMilliseconds) {
		unit = time.Millisecond
	}
	wait, _ := parseWait(value, unit, now)
	return wait
}

// parseWait reads a number of units, an epoch time, a duration such as 2m0s or a date.
func parseWait(value string, unit time.Duration, now time.Time) (time.Duration, bool) {
	if decimal.MatchString(value) {
		n, _ := strconv.ParseFloat(value, 64) // infinite if too large
		switch {
		case unit == time.Second && n >= 1e9 && n < 4e9:
			return until(time.UnixMilli(int64(n*1000)), now), true
		case n >= 1e12 && n < 4e12:
			return until(time.UnixMilli(int64(n)), now), true
		}
		return time.Duration(math.Round(min(n*float64(unit), float64(MaxWait)))), true
	}
	if wait, err := time.ParseDuration(value); err == nil && value[0] != '-' && value[0] != '+' {
		return min(wait, MaxWait), true
	}
	date, ok := parseDate(value)
	return until(date, now), ok
}

func until(then, now time.Time) time.Duration { return min(max(then.Sub(now), 0), MaxWait) }

func parseDate(value string) (time.Time, bool) {
	for _, layout := range []string{http.TimeFormat, time.RFC850, time.ANSIC, time.RFC3339, time.RFC1123Z, time.RFC1123} {
		if date, err := time.Parse(layout, value); err == nil {
			return date, true
		}
	}
	return time.Time{}, false
}

// Wait is the first wait that a member of the body states.
func (said *Statement) Wait(now time.Time) time.Duration {
	for _, holder := range said.holders {
		for _, member := range waitMembers {
			value := at(holder, member.path)
			_, isText := value.(string)
			if isText && said.isProblem && member.path == "retryafter" {
				continue // in a problem, a member of the wrong type is absent
			}
			if wait, _ := parseWait(spelling(value), member.unit, now); wait > 0 {
				return wait
			}
		}
	}
	return 0
}

// WaitInWords reads "try again in 20s" and "available in 30 seconds".
func WaitInWords(words string) time.Duration {
	match := waitInMessage.FindStringSubmatch(words)
	if match == nil {
		return 0
	}
	wait, _ := parseWait(match[1]+match[2], units[match[3]], time.Now())
	return wait
}
