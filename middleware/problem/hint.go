package problem

import (
	"net/http"
	"regexp"
	"strings"
	"time"

	"github.com/redraft-go/redraft/internal/text"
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

// An advice is a default hint in the words of each form. In them {tool} stands for the
// tool's name, and {wait} for the wait.
type advice struct{ full, brief string }

// advice says what to do next, if the call is known not to have run or is safe to repeat.
func (p *Problem) advice() advice {
	switch {
	case p.Retryable && p.RetryAfter > 0:
		return advice{"Wait {wait} before calling again.", "Wait {wait}, then call {tool} again."}
	case p.Retryable && p.Category == RateLimit:
		return advice{"Wait a little before calling again, and make fewer calls.", "Wait a little, then call {tool} again."}
	case p.Retryable && p.Category == Timeout:
		return advice{"Call again, or ask for less at once. If it keeps failing, tell the user.", "Call {tool} again."}
	case p.Retryable:
		return advice{"This may be temporary: call again. If it keeps failing, tell the user.", "Call {tool} again."}
	case p.OwnerActionRequired && p.Category == Auth:
		return stopAndTell("Do not call again.", "the credentials need fixing")
	case p.OwnerActionRequired && p.Category == Permission:
		return stopAndTell("Do not repeat this call.", "access is needed")
	case p.OwnerActionRequired && p.Category == Quota:
		return stopAndTell("Do not call again.", "the quota or billing needs attention")
	case p.OwnerActionRequired:
		return advice{
			"Do not repeat this call. Tell the user that the service's owner has to fix this.",
			"Do not call {tool} again. Tell the user that a person has to fix this.",
		}
	case p.isDeclinedPayment():
		return stopAndTell("Do not repeat this call.", "the payment was declined")
	case p.isTooLarge():
		return advice{"The request is too large. Send less, or tell the user.", "Call {tool} with less input, or else tell the user."}
	case p.Category == InvalidInput && len(p.Errors) > 0:
		return advice{"Fix the fields listed in errors, then call again.", "Fix the arguments and call {tool} again."}
	case p.Category == InvalidInput:
		return advice{"Call the same tool now, with corrected arguments.", "Fix the arguments and call {tool} again."}
	case p.Category == NotFound:
		return advice{
			"Check the name or ID, or look it up first. The same call will fail again.",
			"Look up the right name or ID and call {tool} again, or else tell the user.",
		}
	case p.Category == Conflict:
		return advice{"Read the current state, then change the call to fit it.", "Call {tool} in a way that avoids the conflict, or else tell the user."}
	}
	return advice{"Do not repeat this call. Try another way, or tell the user what failed.", "Do not repeat this call to {tool}. Tell the user what failed."}
}

func stopAndTell(stop, news string) advice {
	tell := " Tell the user that " + news + "."
	return advice{stop + tell, "Do not call {tool} again." + tell}
}

// defaultHint is the hint of the full form, where no author wrote one.
func (p *Problem) defaultHint() string {
	hint := strings.Replace(p.advice().full, "{wait}", spell(p.RetryAfter), 1)
	if p.Retryable && p.OwnerActionRequired {
		return hint + hintTellOwner
	}
	return hint
}

// isDeclinedPayment is true of input that is well formed, and that only its owner can replace.
func (p *Problem) isDeclinedPayment() bool {
	return p.Category == InvalidInput && p.Status == http.StatusPaymentRequired
}

// isTooLarge is true of input that may be right in every part.
func (p *Problem) isTooLarge() bool {
	return p.Category == InvalidInput && (p.Status == http.StatusRequestEntityTooLarge || p.Status == http.StatusRequestURITooLong)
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
	return text.Count(int(roundUp(d, unit)), name)
}

// roundUp counts the units in a d that is not negative.
func roundUp(d, unit time.Duration) int64 {
	return int64(d/unit) + int64(min(d%unit, 1))
}
