package httpproblem

import (
	"net/http"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/redraft-go/redraft/middleware/problem"
)

// codeRules map the codes that services send to categories. The first rule
// with a matching code decides. A vague code counts only where the status is
// vague too: OpenAI sends invalid_request_error with a 401.
var codeRules = []struct {
	category problem.Category
	vague    bool
	codes    map[string]bool
}{
	{problem.Quota, false, set(`insufficient_quota credit_balance_exhausted enforced_spend_limit_reached billing_error
		billing_hard_limit_reached billing_not_active billing_disabled billingNotEnabled insufficient_credits
		insufficient_balance out_of_credits payment_required dailyLimitExceeded storageQuotaExceeded
		ServiceQuotaExceededException usage_limit_reached usage_limit_exceeded spend_limit_reached spend_limit_exceeded
		organization_spend_limit_exceeded project_spend_limit_exceeded organization_usage_limit_exceeded`)},
	{problem.Auth, false, set(`API_KEY_INVALID API_KEY_EXPIRED ACCESS_TOKEN_EXPIRED keyInvalid keyExpired authError
		invalid_api_key authentication_error authentication_failed UNAUTHENTICATED not_authenticated invalid_grant
		invalid_client invalid_token expired_token ExpiredTokenException token_expired token_revoked invalid_auth not_authed
		account_inactive bad_verification_code incorrect_client_credentials invalid_credentials InvalidAccessKeyId
		InvalidClientTokenId SignatureDoesNotMatch InvalidSignatureException UnrecognizedClientException AuthFailure
		IncompleteSignature MissingAuthenticationToken MissingAuthenticationTokenException InvalidAuthenticationToken
		TokenRefreshRequired INVALID_SESSION_ID`)},
	{problem.RateLimit, false, set(`Throttling ThrottlingException ThrottledException RequestThrottledException
		TooManyRequestsException ProvisionedThroughputExceededException TransactionInProgressException RequestLimitExceeded
		BandwidthLimitExceeded LimitExceededException RequestThrottled SlowDown PriorRequestNotComplete EC2ThrottledException
		rate_limit rate_limited rate_limit_error rate_limit_exceeded userRateLimitExceeded too_many_requests throttled
		RESOURCE_EXHAUSTED`)},
	{problem.Permission, false, set(`insufficient_scope missing_scope insufficient_permissions ACCESS_TOKEN_SCOPE_INSUFFICIENT`)},
	{problem.Auth, true, set(`unauthorized`)},
	{problem.Permission, true, set(`AccessDenied AccessDeniedException UnauthorizedOperation PERMISSION_DENIED
		permission_error forbidden unauthorized_client`)},
	{problem.NotFound, true, set(`not_found not_found_error ResourceNotFound ResourceNotFoundException NoSuchKey NoSuchBucket
		NoSuchEntity model_not_found channel_not_found user_not_found`)},
	{problem.Conflict, true, set(`conflict ConflictException already_exists ConditionalCheckFailedException
		TransactionConflictException ResourceInUseException ResourceAlreadyExistsException EntityAlreadyExists`)},
	{problem.Timeout, true, set(`timeout timeout_error ServerTimeout RequestTimeout RequestTimeoutException DEADLINE_EXCEEDED`)},
	{problem.Unavailable, true, set(`overloaded_error UNAVAILABLE ServiceUnavailable ServiceUnavailableException temporarily_unavailable`)},
}

// quotaCodes mean a spent quota at one service and a rate limit at another.
var quotaCodes = set(`quotaExceeded quota_exhausted`)

// Phrases count only on statuses that services are known to misuse, and only
// outside quotation marks, where a message repeats its input.
var (
	quotedText  = regexp.MustCompile(`"[^"]*"|“[^”]*”|(?:^|\W)'[^']*'|` + "`[^`]*`")
	shortWindow = regexp.MustCompile(`per[ -]?(?:sec|min|hour)|hourly|/(?:s|sec|min)\b|\b[rt]pm\b|concurren`)
	longWindow  = regexp.MustCompile(`(?i)per[ _-]?(?:day|month)|daily|monthly`)
	ratePhrase  = regexp.MustCompile(`(?:secondary|primary) rate limit|rate[ -]?limit(?: \w+){0,2} (?:exceeded|reached|hit)|` +
		`(?:exceeded|reached|hit) (?:\w+ ){0,3}rate[ -]?limit|(?:are|being|been|was) (?:rate[ -]?limited|throttled)|` +
		`too many requests|rate exceeded|abuse detection|error(?: code:)? 1015`)
	quotaPhrase = regexp.MustCompile(`credit balance|(?:insufficient|out of|no(?: more| remaining)?|not enough) (?:prepaid |api )?(?:credits?|quota)\b|` +
		`credits? (?:\w+ ){0,2}(?:exhausted|depleted|used up)|exceeded your (?:current |monthly |daily )?quota|exceeded quota|` +
		`(?:reached|exceeded|hit) (?:[\w'-]+ ){0,5}(?:usage|spend|spending|billing|budget) (?:limit|cap)|` +
		`(?:quota|(?:usage|spend|spending|billing|budget|hard|monthly) (?:limit|cap)|monthly \w+(?: \w+)?) (?:\w+ ){0,5}(?:exceeded|reached|exhausted|spent|used up)`)
	authPhrase = regexp.MustCompile(`credentials were not provided|(?:invalid|incorrect|expired|missing|bad) (?:api[ _-]?key|(?:access |auth |bearer )token|credentials)|` +
		`^invalid token\.?$|^not authenticated|^authentication (?:error|failed|required)|invalid username/password|(?:api[ _-]?key|access token|security token)(?: \w+){0,5} (?:not valid|invalid|expired)`)
	challengeError = regexp.MustCompile(`\berror="?(\w+)`)
)

// categorize lets what the body and the headers say outrank the status.
func categorize(status int, said *statement, header http.Header, limits limits) problem.Category {
	for _, holder := range said.holders {
		stated := problem.Category(textAt(holder, "errorcategory"))
		if problem.New(stated, "", "").Category == stated {
			return stated
		}
	}
	category, decided := byCode(status, codesIn(said, header))
	if !decided {
		category = problem.FromStatus(status).Category
	}
	words := said.words(status)
	wait := max(limits.wait, limits.reset, said.wait(limits.now))
	healsSoon := shortWindow.MatchString(words) || wait > 0 && wait <= 24*time.Hour
	quotaCode := slices.ContainsFunc(said.codes, func(code string) bool { return quotaCodes[fold(code)] })
	switch {
	case category == problem.RateLimit && said.spentLongQuota():
		return problem.Quota
	case decided:
		return category
	case quotaCode && healsSoon:
		return problem.RateLimit
	case quotaCode:
		return problem.Quota
	case !slices.Contains([]int{400, 403, 420, 429, 503}, status): // only these are misused, so no phrase overrules another
		return category
	case status != 503 && quotaPhrase.MatchString(words):
		if healsSoon {
			return problem.RateLimit
		}
		return problem.Quota
	case ratePhrase.MatchString(words), status == 403 && (limits.spent || limits.stated): // GitHub's limits are 403s
		return problem.RateLimit
	case status <= 403 && authPhrase.MatchString(words):
		return problem.Auth
	}
	return category
}

func codesIn(said *statement, header http.Header) []string {
	codes := append(slices.Clone(said.codes), bareCode(header.Get("X-Amzn-Errortype")), header.Get("X-Ms-Error-Code"))
	if match := challengeError.FindStringSubmatch(header.Get("WWW-Authenticate")); match != nil {
		codes = append(codes, match[1])
	}
	for i, code := range codes {
		codes[i] = fold(code)
	}
	return codes
}

func byCode(status int, codes []string) (problem.Category, bool) {
	for _, rule := range codeRules {
		applies := !rule.vague || status == 400 || status == 500
		if applies && slices.ContainsFunc(codes, func(code string) bool { return rule.codes[code] }) {
			return rule.category, true
		}
	}
	return "", false
}

// words is the start of the service's own wording, in lower case.
func (said *statement) words(status int) string {
	const maxBytes = 2000
	text := strings.TrimSpace(said.title + "\n" + said.detail)
	text = quotedText.ReplaceAllString(strings.ToLower(text[:min(len(text), maxBytes)]), " ")
	if status == http.StatusBadRequest {
		// Most of these are about the input, and what follows a colon repeats it.
		if len(said.fields) > 0 {
			return ""
		}
		text, _, _ = strings.Cut(text, ": ")
	}
	return text
}

// spentLongQuota tells Google's daily limits from its short ones, which share a code.
func (said *statement) spentLongQuota() bool {
	if !slices.ContainsFunc(said.codes, func(code string) bool { return fold(code) == "resourceexhausted" }) {
		return false
	}
	named := false
	for _, holder := range said.holders {
		limit := textAt(holder, "quotaid", "metadata.quotalimit")
		if longWindow.MatchString(limit) {
			return true
		}
		named = named || limit != ""
	}
	words := strings.ToLower(said.detail)
	return !named && longWindow.MatchString(words) && !shortWindow.MatchString(words)
}
