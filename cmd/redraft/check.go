package main

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/redraft-go/redraft/adapters/spec"
	"github.com/redraft-go/redraft/cmd/redraft/internal/review"
	"github.com/redraft-go/redraft/internal/ground"
	"github.com/redraft-go/redraft/internal/text"
	"github.com/redraft-go/redraft/internal/text/quote"
	"github.com/redraft-go/redraft/middleware/retry"
)

func checkCommand() command {
	return command{
		name:      "check",
		arguments: "[flags] SPEC [FILE...]",
		summary:   "judge outputs against a spec, or check the spec itself",
		help: `Judges each FILE as one output of a model, and prints the feedback that the model
would get. A FILE of - is standard input. With no FILE it checks the spec, and
runs nothing. No model is asked, unless the spec has a judge.

The exit code is 0 if all pass, 1 if any fails, and 2 if the check cannot run.`,
		run: runCheck,
	}
}

func runCheck(c *console, args []string) int {
	var loader specLoader
	var judge modelFlags
	loader.declareFlags(&c.flags)
	judge.Flags(&c.flags)
	c.flags.Lookup("model").Usage = "name of the model, for a spec that has a judge"
	sourceName := c.flags.String("source", "", "`file` with the text in which grounded values and quotes must be found")
	args, code, ok := c.parse(args)
	if !ok {
		return code
	}
	if len(args) == 0 {
		return c.badUsage("no spec is named")
	}
	specName, files := args[0], args[1:]
	if len(files) == 0 {
		loader.allowCommands = true // none will run
	}
	var err error
	if judge.Model != "" {
		loader.judge, err = judge.client()
		if err != nil {
			return c.cannotRun(err)
		}
	}
	s, err := loader.load(specName)
	if err != nil {
		return c.cannotRun(err)
	}
	if len(files) == 0 {
		fmt.Fprintf(c.stdout, "ok   %s\n", quote.Line(specName))
		return exitOK
	}
	if loader.lacksJudge {
		return c.cannotRun(fmt.Errorf("%w: give -model", errNoJudge))
	}
	var source []string
	if *sourceName != "" {
		content, err := c.readText(*sourceName)
		if err != nil {
			return c.cannotRun(err)
		}
		source = []string{content}
	}

	// A command runs in a process group of its own, which only this ends on an interrupt.
	ctx, stop := untilInterrupt()
	defer stop()
	for _, name := range files {
		code = max(code, checkFile(ctx, c, s, name, source))
		if ctx.Err() != nil {
			return exitCannotRun
		}
	}
	return code
}

// checkFile prints a file's verdict, and returns its exit code.
func checkFile(ctx context.Context, c *console, s *spec.Spec, name string, source []string) int {
	output, err := c.readText(name)
	if err != nil {
		return c.cannotRun(err)
	}
	// An editor ends a file with a line break, and on Windows each line with two characters. A model does neither.
	output = strings.TrimSuffix(strings.ReplaceAll(output, "\r\n", "\n"), "\n")
	attempt, feedback, err := judgeOutput(ctx, s, output, source)
	if err != nil {
		return c.cannotRun(fmt.Errorf("%s: %w", name, err))
	}
	status, code := "ok  ", exitOK
	if !attempt.Verdict.OK() {
		status, code = "FAIL", exitFailed
	}
	fmt.Fprintf(c.stdout, "%s %s\n", status, quote.Line(name))
	for line := range strings.Lines(feedback) {
		fmt.Fprintf(c.stdout, "     %s\n", strings.TrimSuffix(line, "\n"))
	}
	for _, f := range attempt.Verdict.Failures {
		switch {
		case f.Advisory:
			fmt.Fprintf(c.stdout, "     advisory: %s\n", quote.Line(f.Error()))
		case f.Final:
			fmt.Fprintf(c.stdout, "     final: %s\n", quote.Line(f.Error()))
		case feedback == "":
			fmt.Fprintf(c.stdout, "     %s\n", quote.Line(f.Error()))
		}
	}
	for _, repair := range attempt.Verdict.Repairs {
		fmt.Fprintf(c.stdout, "     repaired: %s\n", quote.Line(strings.TrimSpace(repair.Kind+" "+repair.Path)))
	}
	return code
}

// judgeOutput gives the output to the loop as a first attempt, and catches the
// feedback for the second. There is none if the output passed, or if a failure is final.
func judgeOutput(ctx context.Context, s *spec.Spec, output string, source []string) (first retry.Attempt, feedback string, err error) {
	const feedbackBytes = 64 << 10 // a person wants every point
	errCaught := errors.New("the feedback is caught")
	options := []retry.Option{retry.WithMaxFeedbackBytes(feedbackBytes), retry.WithSource(source...)}
	// A second reading needs a model, but the free doubts reject here as they do in a run.
	config := retry.Config{Checks: retry.Checks{}.With(s)}.Settled()
	config.ReadsTwice = false
	if config.RejectsDoubts && config.CheckDoubting() == nil {
		options = append(options, retry.RejectDoubts())
	}
	report, err := retry.Do(ctx, review.ChecksOf{Spec: s}, func(_ context.Context, told *retry.Feedback) (retry.Reply, error) {
		if told == nil {
			return retry.Reply{Output: output}, nil
		}
		feedback = told.Message
		return retry.Reply{}, errCaught
	}, options...)
	first, judged := report.Best()
	switch {
	case judged:
		return first, feedback, nil
	case errors.Is(err, ground.ErrNoText):
		return first, "", errors.New("the spec looks for values in a source: name a file with its text in -source")
	}
	return first, "", err
}

// readText reads a file, or for - the standard input.
func (c *console) readText(name string) (string, error) {
	const mostMiB = 64
	in, err := c.open(name)
	if err != nil {
		return "", err
	}
	defer in.Close()
	return text.ReadFile(in, name, mostMiB)
}
