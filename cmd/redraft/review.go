package main

import (
	"context"
	"errors"
	"fmt"
	"net"
	"time"

	"github.com/redraft-go/redraft/adapters/spec"
	"github.com/redraft-go/redraft/cmd/redraft/internal/review"
	"github.com/redraft-go/redraft/validators"
)

func reviewCommand() command {
	return command{
		name:      "review",
		arguments: "[flags] FOLDER...",
		summary:   "accept and correct a run's answers in the browser",
		help: `Serves a page that shows each answer of a run beside its source, the rejected
and the doubted first. Several folders must be of one spec, as shards are.

A correction must pass the spec, though a person may overrule its grounding and
stands in for its judges. Each decision is added to decisions.jsonl in the folder
before the page says that it is saved. The results then hold the settled values,
and corrections.jsonl has them as examples for a spec. In a large folder those two
lag behind, until the review ends or the next one or a run starts.`,
		run: runReview,
	}
}

func runReview(c *console, args []string) int {
	ctx, stop := untilInterrupt()
	defer stop()
	return reviewUntil(ctx, c, args)
}

// reviewUntil serves the page until the context ends.
func reviewUntil(ctx context.Context, c *console, args []string) int {
	var loader specLoader
	loader.declareFlags(&c.flags)
	address := c.flags.String("listen", "127.0.0.1:8485", "the loopback `address` to serve; the port 0 picks a free one")
	specName := c.flags.String("spec", "", "the run's spec `file`, for a folder of an earlier release, which has no copy of it")
	folders, code, ok := c.parse(args)
	if !ok {
		return code
	}
	if len(folders) == 0 {
		return c.badUsage("no folder is named")
	}
	// An address with no host, or a port alone, means loopback.
	if host, _, _ := net.SplitHostPort(*address); host != "" && !review.IsLoopback(host) {
		return c.badUsage("-listen must be on loopback, since the page has no login; from another machine, use an SSH tunnel")
	}
	listener, err := listen(*address)
	if err != nil {
		return c.cannotRun(fmt.Errorf("%w; choose another -listen", err))
	}
	defer listener.Close()

	config := review.Config{Folders: folders, Warn: c.warn, Loader: spec.Loader{AllowCommands: loader.allowCommands, Judge: personAsJudge}}
	if *specName != "" {
		config.Spec, err = config.Loader.Load(disk{}, *specName)
	}
	var page *review.Server
	if err == nil {
		page, err = review.Open(ctx, config)
	}
	if err != nil {
		return c.cannotRun(withCommandAdvice(err))
	}
	fmt.Fprintf(c.stdout, "redraft: serving http://%s for %s\n", listener.Addr(), page.Name())
	times := serverTimes{timeout: 5 * time.Minute, grace: 5 * time.Second}
	err = times.serve(ctx, listener, page)
	if err = errors.Join(err, page.Close()); err != nil {
		c.warn(err)
		return exitFailed
	}
	return exitOK
}

// personAsJudge passes every value, because a judge only stands in for the person who now decides.
func personAsJudge(string, string, float64) validators.Validator {
	return validators.Func(func(context.Context, string) (validators.Verdict, error) { return validators.Verdict{}, nil })
}
