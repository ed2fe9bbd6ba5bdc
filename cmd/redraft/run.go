package main

import (
	"cmp"
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"github.com/tmc/langchaingo/llms"

	"github.com/redraft-go/redraft/adapters/spec"
	"github.com/redraft-go/redraft/cmd/redraft/internal/batch"
	"github.com/redraft-go/redraft/cmd/redraft/internal/results"
	"github.com/redraft-go/redraft/internal/text"
)

func runCommand() command {
	return command{
		name:      "run",
		arguments: "-model NAME [flags] SPEC INPUTS.jsonl",
		summary:   "ask a model about each line of a file, and resume after a kill",
		help: `Fills the spec's prompt with each line of INPUTS, a JSON object, asks the model,
and checks and retries the answer. A line's "id" goes with its result, and its
"expected" value is compared with the output. INPUTS may be - for standard input.

The -out folder gets reports.jsonl, which grows as calls end, and at the end of
each run results.jsonl and dead.jsonl, in the order of the inputs. Run the same
command again to resume: it asks about the inputs that are new, were never
reached or ended in an error.

The key comes from OPENAI_API_KEY, ANTHROPIC_API_KEY or MISTRAL_API_KEY. For any
other provider, give its OpenAI-compatible -url, and its key in OPENAI_API_KEY.

The exit code is 0 if every input is accepted, 1 if there are dead letters, and 2
if the batch cannot run or stops before its end.`,
		run: runBatch,
	}
}

// runFlags are those of the run command.
type runFlags struct {
	loader      specLoader
	model       modelFlags
	job         batch.Job
	judgeModel  string
	maxTokens   int
	temperature float64
	quiet       bool
}

func (f *runFlags) declare(flags *flag.FlagSet) {
	f.loader.declareFlags(flags)
	f.model.Flags(flags)
	flags.BoolVar(&f.model.native, "native", false, "also send the schema as the provider's structured output")
	flags.IntVar(&f.model.httpRetries, "http-retries", 4, "times to send a request again after a 429, a server's error or a lost connection")
	flags.StringVar(&f.judgeModel, "judge-model", "", "`name` of the model for the spec's judges, at the same provider (default: -model)")
	flags.IntVar(&f.maxTokens, "max-tokens", 0, "most tokens in one reply (default: the client's own)")
	flags.Float64Var(&f.temperature, "temperature", 0, "sampling temperature (default: the client's own)")
	flags.StringVar(&f.job.Folder, "out", "", "`folder` for the results (default: INPUTS with the extension .out)")
	flags.IntVar(&f.job.Concurrency, "concurrency", 4, "most calls at once")
	flags.DurationVar(&f.job.Timeout, "timeout", 10*time.Minute, "time for all the attempts on one input")
	flags.IntVar(&f.job.TokenLimit, "token-limit", 0, "begin no attempt once this run has used so many tokens (default: no limit)")
	flags.BoolVar(&f.job.RetryDead, "retry-dead", false, "ask again about the rejected inputs, with the feedback on their last attempt")
	flags.BoolVar(&f.quiet, "quiet", false, "print no progress")
}

// complaint says what is wrong with the arguments, or is empty.
func (f *runFlags) complaint(args []string) string {
	const mostConcurrency = 1024
	switch {
	case len(args) != 2:
		return "it takes a spec and a file of inputs"
	case f.model.Model == "":
		return "-model is missing"
	case args[1] == "-" && f.job.Folder == "":
		return "inputs from standard input need -out"
	case f.job.Concurrency < 1 || f.job.Concurrency > mostConcurrency:
		return fmt.Sprintf("-concurrency must be from 1 to %d", mostConcurrency)
	case f.job.Timeout <= 0:
		return "-timeout must be above 0"
	case min(f.job.TokenLimit, f.maxTokens, f.model.httpRetries) < 0 || f.temperature < 0:
		return "-token-limit, -max-tokens, -http-retries and -temperature cannot be negative"
	}
	return ""
}

// prepare fills in the job's spec and model.
func (f *runFlags) prepare(flags *flag.FlagSet, specName string) error {
	var err error
	f.model.connections = f.job.Concurrency
	judge := f.model
	judge.Model = cmp.Or(f.judgeModel, judge.Model)
	f.loader.judge, err = judge.client()
	if err != nil {
		return err
	}
	f.job.Model, err = f.model.client()
	if err != nil {
		return err
	}
	f.job.SpecCopy = results.SpecCopy{Name: filepath.ToSlash(specName), Files: map[string][]byte{}}
	f.job.Spec, err = f.loader.loadFrom(f.job.SpecCopy.Filling(disk{}), specName)
	if err != nil {
		return err
	}
	if _, err := f.job.Spec.Prompt(nil); errors.Is(err, spec.ErrNoPrompt) {
		return fmt.Errorf("%s: %w; add one, as in \"prompt: 'Summarise: {{.text}}'\"", specName, err)
	}

	if f.maxTokens > 0 {
		f.job.CallOptions = append(f.job.CallOptions, llms.WithMaxTokens(f.maxTokens))
	}
	// The URL and the limits may change between runs. What shapes an answer may not.
	f.job.ModelName = f.model.Model
	flags.Visit(func(set *flag.Flag) {
		if set.Name == "temperature" {
			f.job.CallOptions = append(f.job.CallOptions, llms.WithTemperature(f.temperature))
		}
		if set.Name == "temperature" || set.Name == "native" || set.Name == "judge-model" {
			f.job.ModelName += " -" + set.Name + "=" + set.Value.String()
		}
	})
	return nil
}

func runBatch(c *console, args []string) int {
	var f runFlags
	f.declare(&c.flags)
	args, code, ok := c.parse(args)
	if !ok {
		return code
	}
	if complaint := f.complaint(args); complaint != "" {
		return c.badUsage(complaint)
	}
	if err := f.prepare(&c.flags, args[0]); err != nil {
		return c.cannotRun(err)
	}
	inputs, err := c.open(args[1])
	if err != nil {
		return c.cannotRun(err)
	}
	defer inputs.Close()

	job, meter := f.job, newProgressMeter(c, f.quiet)
	job.Inputs, job.InputsName = inputs, args[1]
	job.Folder = cmp.Or(job.Folder, strings.TrimSuffix(args[1], filepath.Ext(args[1]))+".out")
	job.Warn, job.Progress = meter.warn, meter.show

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	context.AfterFunc(ctx, stop) // a second signal kills, which is safe too
	summary, err := job.Run(ctx)
	meter.endLine()
	if err != nil {
		return c.cannotRun(err)
	}
	return conclude(c, job.Folder, summary)
}

// conclude prints the summary and what to do next, and returns the exit code.
func conclude(c *console, folder string, s *results.Summary) int {
	fmt.Fprintf(c.stdout, "%s\nresults: %s\n", s, filepath.Join(folder, results.ResultsFile))
	code := exitOK
	if s.Accepted+s.Revived+s.Waiting() < s.Inputs {
		fmt.Fprintf(c.stdout, "dead letters: %s\n", filepath.Join(folder, results.DeadFile))
		code = exitFailed
	}
	if s.Gone > 0 {
		c.warn(fmt.Errorf("%s of earlier runs changed or left the file, and only %s has those reports", text.Count(s.Gone, "input"), results.JournalFile))
	}
	switch {
	case s.Stopped != nil:
		return c.cannotRun(fmt.Errorf("stopped early (%s); run the same command to go on", strings.TrimPrefix(s.Stopped.Error(), "redraft: ")))
	case s.Errored > 0:
		c.warn(fmt.Errorf("%s ended in an error; run the same command to ask again", text.Count(s.Errored, "input")))
	}
	return code
}
