package main

import (
	"errors"
	"flag"
	"fmt"
	"net/url"
	"os"
	"strings"
	"time"

	"github.com/redraft-go/redraft/adapters/gateway"
	"github.com/redraft-go/redraft/middleware/retry"
)

// serveFlags are what the user may set.
type serveFlags struct {
	upstream, listen, admin, reports string
	specs                            string
	loader                           specLoader
	audit                            bool
	maxRetries, maxRequests          int
	maxBody, maxHeld                 int64
	keepAlive                        time.Duration
	serverTimes
}

func (f *serveFlags) declare(flags *flag.FlagSet) {
	flags.StringVar(&f.upstream, "upstream", "", "the provider's base `URL`, such as https://api.openai.com/v1")
	flags.StringVar(&f.listen, "listen", "127.0.0.1:8484", "the `address` to serve; with no host it is loopback, and 0.0.0.0 is every interface")
	flags.StringVar(&f.admin, "admin", "", "serve /healthz, /readyz and Prometheus's /metrics at this `address`")
	flags.BoolVar(&f.audit, "audit", false, "check and report, but change nothing: streams are live, and nothing is asked again or refused")
	flags.StringVar(&f.reports, "reports", "", "append each call's report to this `file`, for redraft digest")
	flags.StringVar(&f.specs, "specs", "", "a `folder` of specs, of which a request picks one by its name in the header "+specHeader)
	f.loader.declareFlags(flags)
	flags.IntVar(&f.maxRetries, "max-retries", 1, "re-asks after the first attempt, from 0 to 10")
	flags.IntVar(&f.maxRequests, "max-requests", 1024, "the most requests under way; one more gets a 503")
	flags.Int64Var(&f.maxBody, "max-body", 64<<20, "the most `bytes` in a request to a model, or in a response that is checked")
	flags.Int64Var(&f.maxHeld, "max-held", 512<<20, "the most `bytes` held of all bodies; once half are, a new request gets a 503")
	flags.DurationVar(&f.timeout, "timeout", 10*time.Minute, "the longest that a request may take, with all its attempts")
	flags.DurationVar(&f.keepAlive, "keep-alive", 10*time.Second, "the time between the signs of life of a held stream")
	flags.DurationVar(&f.drain, "drain", 0, "how long a shutdown still takes requests, so that a load balancer can see /readyz fail")
	flags.DurationVar(&f.grace, "grace", 30*time.Second, "how long a shutdown waits for the requests under way")
}

// setFromEnvironment gives each flag that the command line leaves out its variable, as REDRAFT_MAX_BODY is that of -max-body.
func setFromEnvironment(flags *flag.FlagSet) error {
	var faults []error
	flags.VisitAll(func(f *flag.Flag) {
		variable := "REDRAFT_" + strings.ToUpper(strings.ReplaceAll(f.Name, "-", "_"))
		value := os.Getenv(variable)
		if value == "" || isGiven(flags, f.Name) {
			return
		}
		if err := flags.Set(f.Name, value); err != nil {
			faults = append(faults, fmt.Errorf("invalid value %q for %s: %w; it takes %s", value, variable, err, formOf(f)))
		}
	})
	return errors.Join(faults...)
}

// formOf says how the value of a flag that is no text is written.
func formOf(f *flag.Flag) string {
	switch kind, _ := flag.UnquoteUsage(f); kind {
	case "":
		return "true or false"
	case "duration":
		return "a time with its unit, such as 30s or 10m"
	}
	return "a whole number in digits, such as " + f.DefValue
}

// check returns the upstream. Its error never repeats the URL, which may hold a key.
func (f *serveFlags) check() (*url.URL, error) {
	upstream, err := url.Parse(f.upstream)
	switch {
	case f.upstream == "":
		return nil, errors.New("-upstream is required")
	case err != nil || upstream.Host == "" || upstream.Scheme != "http" && upstream.Scheme != "https":
		return nil, errors.New("-upstream must start with http:// or https:// and name a host")
	case upstream.User != nil || upstream.RawQuery != "":
		return nil, errors.New("-upstream takes no user or query: each client sends its own credentials and parameters")
	case f.maxRetries < 0 || f.maxRetries > 10:
		return nil, errors.New("-max-retries must be from 0 to 10")
	case f.maxRequests <= 0 || f.maxBody <= 0 || f.maxHeld <= 0 || f.timeout <= 0 || f.keepAlive <= 0:
		return nil, errors.New("-max-requests, -max-body, -max-held, -timeout and -keep-alive must be above zero")
	case f.drain < 0 || f.grace < 0:
		return nil, errors.New("-drain and -grace must not be below zero")
	}
	return upstream, nil
}

// options returns what the flags say of the gateway.
func (f *serveFlags) options(flags *flag.FlagSet) []gateway.Option {
	opts := []gateway.Option{
		gateway.WithMaxBodyBytes(f.maxBody), gateway.WithMaxInFlight(f.maxRequests, f.maxHeld), gateway.WithKeepAlive(f.keepAlive),
	}
	if isGiven(flags, "max-retries") { // otherwise a check may bring its own cap
		opts = append(opts, retry.WithMaxRetries(f.maxRetries))
	}
	if f.audit {
		opts = append(opts, gateway.WithAudit())
	}
	return opts
}
