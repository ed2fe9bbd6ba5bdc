package problem

import (
	"cmp"
	"fmt"
	"net/http"
	"regexp"
	"strings"
	"time"
)

const (
	hintTellOwner = " Tell the user that the service's owner may have to act."
	hintCheck     = "The call may have taken effect. Check whether it did before repeating it."
	hintIfNot     = " If it did not: "
	hintElseAsk   = " If you cannot check, tell the user."
)

var (
	sentence = regexp.MustCompile(`(?s).+?(?:[.!?](?:\s+|$)|$)`)
	// repeatAdvice finds a sentence that advises the same call again.
	repeatAdvice = regexp.MustCompile(`(?i)^(?:(?:please|just|simply|then|you (?:can|may|should)|it is safe to|safe to)\s+)*` +
		`(?:re-?try|re-?send|repeat|(?:try|call|run|send)\b.{0,30}\b(?:again|once more|later)|` +
		`(?:wait|pause|back off)\b.*\b(?:again|re-?try|retrying|once more))`)
)

// hasOwnHint is true of a hint that an author wrote, which is never replaced.
func (p *Problem) hasOwnHint() bool {
	return strings.TrimSpace(p.Hint) != "" && p.Hint != p.derivedHint
}

func (p *Problem) defaultHint() string {
	switch {
	case p.Retryable && p.OwnerActionRequired:
		return p.retryHint() + hintTellOwner
	case p.Retryable:
		return p.retryHint()
	case p.OwnerActionRequired:
		return cmp.Or(ownerHints[p.Category], "Do not repeat this call. Tell the user that the service's owner has to fix this.")
	case p.isDeclinedPayment():
		return "Do not repeat this call. Tell the user that the payment was declined."
	case p.isTooLarge():
		return "The request is too large. Send less, or tell the user."
	case p.Category == InvalidInput && len(p.Errors) > 0:
		return "Fix the fields listed in errors, then call again."
	case p.Category == InvalidInput:
		return "Call the same tool now, with corrected arguments."
	case p.Category == NotFound:
		return "Check the name or ID, or look it up first. The same call will fail again."
	case p.Category == Conflict:
		return "Read the current state, then change the call to fit it."
	}
	return "Do not repeat this call. Try another way, or tell the user what failed."
}

// isDeclinedPayment is true of input that is well formed, and that only its owner can replace.
func (p *Problem) isDeclinedPayment() bool {
	return p.Category == InvalidInput && p.Status == http.StatusPaymentRequired
}

// isTooLarge is true of input that may be right in every part.
func (p *Problem) isTooLarge() bool {
	return p.Category == InvalidInput && (p.Status == http.StatusRequestEntityTooLarge || p.Status == http.StatusRequestURITooLong)
}

func (p *Problem) retryHint() string {
	switch {
	case p.RetryAfter > 0:
		return "Wait " + spell(p.RetryAfter) + " before calling again."
	case p.Category == RateLimit:
		return "Wait a little before calling again, and make fewer calls."
	case p.Category == Timeout:
		return "Call again, or ask for less at once. If it keeps failing, tell the user."
	}
	return "This may be temporary: call again. If it keeps failing, tell the user."
}

var ownerHints = map[Category]string{
	Auth:       "Do not call again. Tell the user that the credentials need fixing.",
	Permission: "Do not repeat this call. Tell the user that access is needed.",
	Quota:      "Do not call again. Tell the user that the quota or billing needs attention.",
}

// cautiousHint is the hint of a filled problem whose call may have run. What
// the author wrote is kept as the step after the check, less any plain advice
// to repeat the call.
func (p *Problem) cautiousHint() string {
	if strings.HasPrefix(p.Hint, hintCheck) {
		return p.Hint // it was rendered before, and parsed
	}
	var kept strings.Builder
	if p.hasOwnHint() {
		for _, s := range sentence.FindAllString(p.Hint, -1) {
			if !repeatAdvice.MatchString(s) {
				kept.WriteString(s)
			}
		}
	}
	if rest := strings.TrimSpace(kept.String()); rest != "" {
		return hintCheck + hintIfNot + rest
	}
	return p.defaultCaution()
}

func (p *Problem) defaultCaution() string {
	switch {
	case p.OwnerActionRequired:
		return hintCheck + hintTellOwner
	case p.Retryable && p.RetryAfter > 0:
		return hintCheck + hintIfNot + "wait " + spell(p.RetryAfter) + " first."
	}
	return hintCheck + hintElseAsk
}

// spell writes a wait in words, rounded up.
func spell(d time.Duration) string {
	unit, name := time.Second, "second"
	switch {
	case d > 3*time.Hour:
		unit, name = time.Hour, "hour"
	case d > 5*time.Minute:
		unit, name = time.Minute, "minute"
	}
	n := roundUp(d, unit)
	if n != 1 {
		name += "s"
	}
	return fmt.Sprintf("%d %s", n, name)
}

// roundUp counts the units in a d that is not negative.
func roundUp(d, unit time.Duration) int64 {
	return int64(d/unit) + int64(min(d%unit, 1))
}
