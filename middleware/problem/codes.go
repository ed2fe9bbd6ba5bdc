package problem

import (
	"net/http"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/redraft-go/redraft/internal/errorbody"
)

// codeRules map the codes that services send to categories. The first rule
// with a matching code decides. A vague code counts only where the status is
// vague too: OpenAI sends invalid_request_error with a 401.
var codeRules = []struct {
	category Category
	vague    bool
	codes    map[string]bool
}{
	// A customer's card is input, although its refusal comes as a 402.
	{InvalidInput, false, errorbody.Set(`card_error card_declined expired_card incorrect_cvc incorrect_number incorrect_zip
		PAYMENT_METHOD_ERROR INSTRUMENT_DECLINED`)},
	{Quota, false, errorbody.Set(`insufficient_quota credit_balance_exhausted enforced_spend_limit_reached billing_error
		billing_hard_limit_reached billing_not_active billing_disabled billingNotEnabled insufficient_credits
		insufficient_balance out_of_credits payment_required dailyLimitExceeded storageQuotaExceeded
		ServiceQuotaExceededException usage_limit_reached usage_limit_exceeded spend_limit_reached spend_limit_exceeded
		organization_spend_limit_exceeded project_spend_limit_exceeded organization_usage_limit_exceeded`)},
	{Auth, false, errorbody.Set(`API_KEY_INVALID API_KEY_EXPIRED ACCESS_TOKEN_EXPIRED keyInvalid keyExpired authError
		invalid_api_key authentication_error authentication_failed UNAUTHENTICATED not_authenticated invalid_grant
		invalid_client invalid_token expired_token ExpiredTokenException token_expired token_revoked invalid_auth not_authed
		account_inactive bad_verification_code incorrect_client_credentials invalid_credentials InvalidAccessKeyId
		InvalidClientTokenId SignatureDoesNotMatch InvalidSignatureException UnrecognizedClientException AuthFailure
		IncompleteSignature MissingAuthenticationToken MissingAuthenticationTokenException InvalidAuthenticationToken
		TokenRefreshRequired INVALID_SESSION_ID`)},
	{RateLimit, false, errorbody.Set(`Throttling ThrottlingException ThrottledException RequestThrottledException
		TooManyRequestsException ProvisionedThroughputExceededException TransactionInProgressException RequestLimitExceeded
		BandwidthLimitExceeded LimitExceededException RequestThrottled SlowDown PriorRequestNotComplete EC2ThrottledException
		rate_limit rate_limited rate_limit_error rate_limit_exceeded userRateLimitExceeded too_many_requests throttled
		RESOURCE_EXHAUSTED OVER_QUERY_LIMIT`)},
	{Permission, false, errorbody.Set(`insufficient_scope missing_scope insufficient_permissions ACCESS_TOKEN_SCOPE_INSUFFICIENT`)},
	{Auth, true, errorbody.Set(`unauthorized`)},
	{Permission, true, errorbody.Set(`AccessDenied AccessDeniedException UnauthorizedOperation PERMISSION_DENIED
		permission_error forbidden unauthorized_client REQUEST_DENIED no_permission not_in_channel restricted_action`)},
	{NotFound, true, errorbody.Set(`not_found not_found_error ResourceNotFound ResourceNotFoundException NoSuchKey NoSuchBucket
		NoSuchEntity model_not_found channel_not_found user_not_found`)},
	{Conflict, true, errorbody.Set(`conflict ConflictException already_exists ConditionalCheckFailedException
		TransactionConflictException ResourceInUseException ResourceAlreadyExistsException EntityAlreadyExists
		FAILED_PRECONDITION precondition_failed PreconditionFailedException IncorrectState IncorrectInstanceState
		InvalidStateException DependencyViolation ABORTED authorization_pending is_archived`)},
	{Timeout, true, errorbody.Set(`timeout timeout_error ServerTimeout RequestTimeout RequestTimeoutException DEADLINE_EXCEEDED`)},
	{Unavailable, true, errorbody.Set(`overloaded_error UNAVAILABLE ServiceUnavailable ServiceUnavailableException temporarily_unavailable`)},
}

// codeShapes read a code that no rule lists, where there is no status to go by.
var codeShapes = []struct {
	category Category
	folded   *regexp.Regexp
}{
	{Internal, regexp.MustCompile(`internal|response|output|result`)}, // invalid_response is not the caller's fault
	{NotFound, regexp.MustCompile(`notfound$|^nosuch|doesnotexist$`)},
	{Conflict, regexp.MustCompile(`^already|exists$|taken$|^duplicate|^invalidstate`)},
	{Permission, regexp.MustCompile(`permission|denied$|^notauthorized$`)},
	{InvalidInput, regexp.MustCompile(`^(?:invalid|missing|malformed)|validation|^bad(?:request|userinput)|parsefailed$|toolong$`)},
}

// passingCodes name a state that ends by itself, so that the same call can
// succeed: a transaction that lost a race, or RFC 8628's user who has yet to confirm.
var passingCodes = errorbody.Set(`ABORTED TransactionConflictException authorization_pending`)

// lastingCodes name a failure that no later call mends, whatever status or wait they
// come with. Google's AIP-194 rules out a retry for the first two.
var lastingCodes = errorbody.Set(`DATA_LOSS UNIMPLEMENTED NotImplemented NotImplementedException`)

// quotaCodes mean a spent quota at one service and a rate limit at another.
var quotaCodes = errorbody.Set(`quotaExceeded quota_exhausted`)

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
	// No wait refills an empty balance. An offer to add funds may also come with a plain rate limit.
	emptyBalance = regexp.MustCompile(`\b(?:balance|funds|wallet) (?:\w+ ){0,3}(?:used up|too low|insufficient|exhausted|depleted|empty|negative|zero|run out|not enough)|` +
		`(?:insufficient|out of|not enough|negative|no(?: remaining)?) (?:account |prepaid )?(?:balance|funds)\b`)
	addFunds   = regexp.MustCompile(`\b(?:add|buy|purchase) (?:more )?(?:funds|credits)|\btop[ -]up\b|\brecharge\b`)
	authPhrase = regexp.MustCompile(`credentials were not provided|(?:invalid|incorrect|expired|missing|bad) (?:api[ _-]?key|(?:access |auth |bearer )token|credentials)|` +
		`^invalid token\.?$|^not authenticated|^authentication (?:error|failed|required)|invalid username/password|(?:api[ _-]?key|access token|security token)(?: \w+){0,5} (?:not valid|invalid|expired)`)
	challengeError = regexp.MustCompile(`\berror="?(\w+)`)
)

// categorize lets what the body and the headers say outrank the status, which
// is zero if there is none.
func categorize(status int, said *errorbody.Statement, header http.Header, limits errorbody.Limits) Category {
	for _, text := range said.Texts("errorcategory") {
		if stated := Category(text).ifKnown(); stated != "" {
			return stated
		}
	}
	codes := codesIn(said, header)
	category, decided := byCode(status, codes)
	if !decided {
		category = statusCategory(status)
	}
	words := wordsOf(said, status)
	wait := max(limits.Wait, limits.Reset, said.Wait(limits.Now))
	healsSoon := shortWindow.MatchString(words) || wait > 0 && wait <= 24*time.Hour
	quotaCode := hasCode(said, quotaCodes)
	// On a 400 the balance is more likely that of an account in the arguments.
	aboutOwnBalance := category == RateLimit || !decided && status == http.StatusForbidden
	unpaid := emptyBalance.MatchString(words) || addFunds.MatchString(words) && !healsSoon && !ratePhrase.MatchString(words)
	switch {
	case category == RateLimit && spentLongQuota(said), aboutOwnBalance && unpaid:
		return Quota
	case decided:
		return category
	case refusesRequestForm(status) && len(said.Fields) > 0: // such as an upload of the wrong type
		return InvalidInput
	case quotaCode && healsSoon:
		return RateLimit
	case quotaCode:
		return Quota
	case !slices.Contains([]int{0, 400, 403, 420, 429, 503}, status): // only these are misused, so no phrase overrules another
		return category
	case status != 503 && quotaPhrase.MatchString(words):
		if healsSoon {
			return RateLimit
		}
		return Quota
	case ratePhrase.MatchString(words), status == 403 && (limits.Spent || limits.Stated): // GitHub's limits are 403s
		return RateLimit
	case status <= 403 && authPhrase.MatchString(words):
		return Auth
	case status == 0 && said.BadQuery:
		return InvalidInput
	case status == 0:
		return byShape(codes)
	}
	return category
}

// codesIn lists the folded codes of the body and the headers.
func codesIn(said *errorbody.Statement, header http.Header) []string {
	codes := append(slices.Clone(said.Codes), errorbody.BareCode(header.Get("X-Amzn-Errortype")), header.Get("X-Ms-Error-Code"))
	if match := challengeError.FindStringSubmatch(header.Get("WWW-Authenticate")); match != nil {
		codes = append(codes, match[1])
	}
	for i, code := range codes {
		codes[i] = errorbody.Fold(code)
	}
	return codes
}

func hasCode(said *errorbody.Statement, codes map[string]bool) bool {
	return slices.ContainsFunc(said.Codes, func(code string) bool { return codes[errorbody.Fold(code)] })
}

func byCode(status int, codes []string) (Category, bool) {
	for _, rule := range codeRules {
		applies := !rule.vague || status == 0 || status == 400 || status == 500
		if applies && slices.ContainsFunc(codes, func(code string) bool { return rule.codes[code] }) {
			return rule.category, true
		}
	}
	return "", false
}

func byShape(codes []string) Category {
	for _, shape := range codeShapes {
		if slices.ContainsFunc(codes, shape.folded.MatchString) {
			return shape.category
		}
	}
	return Internal
}

// wordsOf is the start of the service's own wording, in lower case.
func wordsOf(said *errorbody.Statement, status int) string {
	const maxBytes = 2000
	text := strings.TrimSpace(said.Title + "\n" + said.Detail)
	if status == 0 && text == "" && len(said.Fields) > 0 {
		text = said.Fields[0].Detail // a GraphQL error with a path
	}
	text = quotedText.ReplaceAllString(strings.ToLower(text[:min(len(text), maxBytes)]), " ")
	if status == http.StatusBadRequest {
		// Most of these are about the input, and what follows a colon repeats it.
		if len(said.Fields) > 0 {
			return ""
		}
		text, _, _ = strings.Cut(text, ": ")
	}
	return text
}

// spentLongQuota tells Google's daily limits from its short ones, which share a code.
func spentLongQuota(said *errorbody.Statement) bool {
	if !hasCode(said, errorbody.Set("RESOURCE_EXHAUSTED")) {
		return false
	}
	if named := said.Texts("quotaid", "metadata.quotalimit"); len(named) > 0 {
		return slices.ContainsFunc(named, longWindow.MatchString)
	}
	words := strings.ToLower(said.Detail)
	return longWindow.MatchString(words) && !shortWindow.MatchString(words)
}
