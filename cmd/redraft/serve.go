package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log/slog"
	"net/url"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/redraft-go/redraft/adapters/gateway"
	"github.com/redraft-go/redraft/middleware/reports"
	"github.com/redraft-go/redraft/middleware/retry"
)

func serveCommand() command {
	return command{
		name:      "serve",
		arguments: "-upstream URL [flags]",
		summary:   "check and mend a provider's replies, as a proxy for any language",
		help: `Serves a proxy to one provider. Point a client's base URL at it, and each reply
is checked against the output schema and the tools that its request declares,
repaired, and asked for again with feedback if it fails. Giving up is a 422.

With -specs, a request may also name a spec in the header Redraft-Spec, and its
reply must then pass that spec's schema and criteria. The prompt stays the request's.

The proxy forwards the caller's credentials and has none of its own. Its log, on
standard error, holds no prompt, reply, header or URL. The file of reports does
hold the model's text.

An interrupt lets the requests under way finish, for as long as -grace allows.
The exit code is 1 if some had to be cut short, or a report could not be saved.`,
		run: runServe,
	}
}

// serveFlags are what the user may set.
type serveFlags struct {
	upstream, listen, reports string
	specs                     string
	loader                    specLoader
	maxRetries                int
	maxBody                   int64
	timeout, grace            time.Duration
}

func (f *serveFlags) declare(flags *flag.FlagSet) {
	flags.StringVar(&f.upstream, "upstream", "", "the provider's base `URL`, such as https://api.openai.com/v1")
	flags.StringVar(&f.listen, "listen", "127.0.0.1:8484", "the `address` to serve; with no host it is loopback, and 0.0.0.0 is every interface")
	flags.StringVar(&f.reports, "reports", "", "append each call's report to this `file`, for redraft digest")
	flags.StringVar(&f.specs, "specs", "", "a `folder` of specs, of which a request picks one by its name in the header "+specHeader)
	f.loader.declareFlags(flags)
	flags.IntVar(&f.maxRetries, "max-retries", 1, "re-asks after the first attempt, from 0 to 10")
	flags.Int64Var(&f.maxBody, "max-body", 64<<20, "the most `bytes` in a request to a model, or in a response that is checked")
	flags.DurationVar(&f.timeout, "timeout", 10*time.Minute, "the longest that a request may take, with all its attempts")
	flags.DurationVar(&f.grace, "grace", 30*time.Second, "how long a shutdown waits for the requests under way")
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
	case f.maxBody <= 0 || f.timeout <= 0 || f.grace < 0:
		return nil, errors.New("-max-body and -timeout must be above zero, and -grace must not be below")
	}
	return upstream, nil
}

func runServe(c *console, args []string) int {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	context.AfterFunc(ctx, stop) // a second interrupt then ends the program at once
	return serveUntil(ctx, c, args)
}

// serveUntil serves until the context ends.
func serveUntil(ctx context.Context, c *console, args []string) int {
	var f serveFlags
	f.declare(&c.flags)
	positional, code, ok := c.parse(args)
	if !ok {
		return code
	}
	if len(positional) > 0 {
		return c.badUsage("it takes only flags; name a folder of specs with -specs")
	}
	upstream, err := f.check()
	if err != nil {
		return c.badUsage(err.Error())
	}

	logger := slog.New(slog.NewTextHandler(c.stderr, nil))
	var specs specSet
	if f.specs != "" {
		specs, err = f.loader.loadFolder(f.specs)
		if err != nil {
			return c.cannotRun(err)
		}
		logger.Info("redraft specs", "names", specs.names())
	}
	opts := []gateway.Option{gateway.WithMaxBodyBytes(f.maxBody), retry.WithObserver(reports.LogObserver{Logger: logger})}
	c.flags.Visit(func(given *flag.Flag) {
		if given.Name == "max-retries" { // otherwise a check may bring its own cap
			opts = append(opts, retry.WithMaxRetries(f.maxRetries))
		}
	})
	var saved *reports.Writer
	if f.reports != "" {
		file, err := os.OpenFile(f.reports, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
		if err != nil {
			return c.cannotRun(err)
		}
		defer file.Close()
		saved = reports.NewWriter(file)
		opts = append(opts, retry.WithObserver(saving(saved, logger)))
	}

	handler := specs.pick(gateway.Handler(upstream, opts...))

	listener, err := listen(f.listen)
	if err != nil {
		return c.cannotRun(err)
	}
	fmt.Fprintf(c.stdout, "redraft: serving http://%s for %s\n", listener.Addr(), upstream.Host)
	err = serve(ctx, listener, logged(handler, logger), f.timeout, f.grace)
	if saved != nil {
		err = errors.Join(err, saved.Err())
	}
	if err != nil {
		c.warn(err)
		return exitFailed
	}
	return exitOK
}

// saving saves each report, and says at once when it cannot, since a server may run for months.
func saving(w *reports.Writer, logger *slog.Logger) retry.Observer {
	return retry.ObserverFunc(func(_ context.Context, e retry.Event) {
		if e.Type != retry.EventStop {
			return
		}
		if err := w.Write(e.Report); err != nil {
			logger.Error("redraft report lost", "error", err)
		}
	})
}
