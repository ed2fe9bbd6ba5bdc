package problem

import (
	"cmp"
	"net/http"
	"slices"
)

// Category is the kind of a failure. Any value but the ten below counts as unset.
type Category string

// The categories.
const (
	InvalidInput Category = "invalid_input" // the arguments have to change
	NotFound     Category = "not_found"     // what they name does not exist
	Conflict     Category = "conflict"      // the current state forbids the call
	Auth         Category = "auth"          // credentials are missing or were rejected
	Permission   Category = "permission"    // the caller is known, and not allowed
	Quota        Category = "quota"         // an allowance is spent, and waiting will not refill it
	RateLimit    Category = "rate_limit"    // too many calls for now
	Timeout      Category = "timeout"       // no answer came in time
	Unavailable  Category = "unavailable"   // the service is down or out of reach
	Internal     Category = "internal"      // a fault in the tool or the service
)

type kind struct {
	title                 string
	retryable, needsOwner bool
}

var kinds = map[Category]kind{
	InvalidInput: {title: "Invalid input"},
	NotFound:     {title: "Not found"},
	Conflict:     {title: "Conflict"},
	Auth:         {title: "Authentication failed", needsOwner: true},
	Permission:   {title: "Permission denied", needsOwner: true},
	Quota:        {title: "Quota spent", needsOwner: true},
	RateLimit:    {title: "Rate limit reached", retryable: true},
	Timeout:      {title: "Timed out", retryable: true},
	Unavailable:  {title: "Service unavailable", retryable: true},
	Internal:     {title: "Internal error"},
}

// ifKnown returns c if it is one of the ten, and else "".
func (c Category) ifKnown() Category {
	if _, ok := kinds[c]; ok {
		return c
	}
	return ""
}

// FromStatus returns the problem that an HTTP status alone stands for, as a
// start for a [Classifier]. Timeouts, rate limits, 425 and every 5xx but 501,
// 511, 525 and 526 are retryable. A status outside 400 to 599 gives [Internal].
func FromStatus(status int) *Problem {
	p := New(statusCategory(status), "", "")
	p.Status = status
	p.Title = cmp.Or(statusPhrase(status), p.Title)
	if status >= 500 && status <= 599 {
		p.Retryable = status != 501 && status != 511 && status != 525 && status != 526
	}
	return p
}

// statusCategories holds the statuses that are more than invalid input (4xx) or an outage (5xx).
var statusCategories = map[int]Category{
	401: Auth, 407: Auth, 511: Auth,
	402: Quota,
	403: Permission, 451: Permission,
	404: NotFound, 410: NotFound,
	409: Conflict, 412: Conflict, 423: Conflict, 424: Conflict,
	408: Timeout, 504: Timeout, 524: Timeout,
	425: Unavailable,
	429: RateLimit,
	499: Internal, 500: Internal, 501: Internal,
}

// refusesRequestForm is true of the statuses that refuse a request's method,
// headers or protocol. The tool's code chose those, so no argument mends them.
func refusesRequestForm(status int) bool {
	return slices.Contains([]int{405, 406, 411, 415, 417, 421, 426, 428, 431}, status)
}

func statusCategory(status int) Category {
	if refusesRequestForm(status) {
		return Internal
	}
	switch status / 100 {
	case 4:
		return cmp.Or(statusCategories[status], InvalidInput)
	case 5:
		return cmp.Or(statusCategories[status], Unavailable)
	}
	return Internal
}

// statusPhrase is empty for a status that has no phrase or is no failure.
func statusPhrase(status int) string {
	if status < 400 {
		return ""
	}
	return http.StatusText(status)
}
