package main

import (
	"cmp"
	"errors"
	"flag"
	"fmt"
	"path/filepath"
	"strings"
	"time"

	"github.com/tmc/langchaingo/llms"
	"github.com/tmc/langchaingo/llms/openai"

	"github.com/redraft-go/redraft/adapters/spec"
	"github.com/redraft-go/redraft/cmd/redraft/internal/batch"
	"github.com/redraft-go/redraft/cmd/redraft/internal/input"
	"github.com/redraft-go/redraft/cmd/redraft/internal/results"
	"github.com/redraft-go/redraft/internal/text"
)

func runCommand() command {
	return command{
		name:      "run",
		arguments: "-model NAME [flags] SPEC INPUTS",
		summary:   "ask a model about each of many inputs, and resume after a kill",
		help: `Fills the spec's prompt with each input, asks the model, and checks and retries
the answer. INPUTS is one of these, or - for standard input:

  a CSV file         whose header names the prompt's fields
  a JSON Lines file  with one object on each line
  a folder           of text files, each of which gives an "id" and a "text"

An input's "id" goes with its result. Its "expected" value, or in CSV the columns
named expected.FIELD, are compared with the output and never reach the model.
A cell is text, unless the prompt compares or formats it, or it is expected where the
schema has another type or a date. One with two readings, such as 1,234 or 3/4/2026,
is then refused. To an if or a with, 0, FALSE, null and a blank cell are false.
A folder's subfolders are read too, but not its hidden files.
An input may have 64 MiB, in UTF-8 or in UTF-16 with a byte order mark.

The -out folder gets a copy of the inputs and the spec, reports.jsonl, which grows
as calls end, and at the end of each run results.jsonl and dead.jsonl, in the order
of the inputs. In results.csv, a text that a spreadsheet would run as a formula gets
an apostrophe before it. To keep the zeros of a text such as 007, import it as text.
Under -shard the default folder is named for the share, as notes.0-of-8.out is.

Run the same command again to resume: it asks about the inputs that are new, were
never reached or ended in an error that may pass. An input is known by its prompt
and its id, so inputs may be added, edited or moved. A folder with the results of
another spec, model or file is refused. Twenty errors in a row stop a run.

The key comes from OPENAI_API_KEY, ANTHROPIC_API_KEY or MISTRAL_API_KEY. For any
other provider, give its OpenAI-compatible -url, and its key in OPENAI_API_KEY.

The exit code is 0 if every input has a result, 1 if some are in dead.jsonl, and 2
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
	// replay and record name a recording.
	replay, record string
}

func (f *runFlags) declare(flags *flag.FlagSet) {
	f.loader.declareFlags(flags)
	f.model.Flags(flags)
	flags.BoolVar(&f.model.native, "native", false, "also send the schema as the provider's structured output")
	flags.IntVar(&f.model.httpRetries, "http-retries", 4, "times to send a request again after a 429, a server's error or a lost connection")
	flags.StringVar(&f.judgeModel, "judge-model", "", "`name` of the model for the spec's judges, at the same provider (default: -model)")
	flags.StringVar(&f.job.RetryModelName, "retry-model", "", "`name` of a stronger model at the same provider, which gets the failed and the doubted answers")
	flags.IntVar(&f.maxTokens, "max-tokens", 0, "most tokens in one reply (default: the client's own)")
	flags.Float64Var(&f.temperature, "temperature", 0, "sampling temperature (default: 0, and none for a reasoning model)")
	flags.StringVar(&f.job.Folder, "out", "", "`folder` for the results (default: INPUTS with the extension .out)")
	flags.BoolVar(&f.job.CSV, "csv", false, "also write results.csv, with a column for each field")
	flags.Var(&f.job.Shard, "shard", "take only share `K/N` of the inputs, where K counts from 0; each needs its own folder")
	flags.IntVar(&f.job.Concurrency, "concurrency", 4, "most calls at once")
	flags.DurationVar(&f.job.Timeout, "timeout", 10*time.Minute, "time for all the attempts on one input")
	flags.IntVar(&f.job.TokenLimit, "token-limit", 0, "begin no attempt once this run has used so many tokens (default: no limit)")
	flags.BoolVar(&f.job.RetryDead, "retry-dead", false, "ask again about the rejected inputs, with their last feedback, and those that the provider refused")
	flags.StringVar(&f.record, "record", "", "save the model's replies to this `file`, and ask only for those that it lacks")
	flags.StringVar(&f.replay, "replay", "", "take the replies from a `file` that -record wrote, with no key, network or -model")
	flags.BoolVar(&f.quiet, "quiet", false, "print no progress")
}

// complaint says what is wrong with the arguments, or is empty.
func (f *runFlags) complaint(args []string) string {
	const mostConcurrency = 1024
	switch {
	case len(args) != 2:
		return "it takes a spec and the inputs"
	case f.model.Model == "" && f.replay == "":
		return "-model is missing"
	case f.replay != "" && f.record+f.model.URL+f.model.Provider != "":
		return "-replay reaches no provider, so it takes no -record, -url or -provider"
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

// connect returns the function that ends the recording or the replay, if there is one.
func (f *runFlags) connect() (stop func(), err error) {
	f.job.Settings = fmt.Sprintln(f.model.Provider, f.model.URL, f.maxTokens, f.job.RetryModelName)
	switch {
	case f.replay != "":
		return f.model.replayFrom(f.replay)
	case f.record != "":
		return f.model.recordTo(f.record)
	}
	return func() {}, nil
}

// prepare fills in the job's spec and model.
func (f *runFlags) prepare(flags *flag.FlagSet, specName string) error {
	var err error
	f.model.connections = f.job.Concurrency
	f.loader.judge, err = f.model.named(cmp.Or(f.judgeModel, f.model.Model)).client()
	if err != nil {
		return err
	}
	f.model.hasTemperature = isGiven(flags, "temperature")
	f.job.Model, err = f.model.client()
	if err == nil && f.job.RetryModelName != "" {
		f.job.RetryModel, err = f.model.named(f.job.RetryModelName).client()
	}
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
	if f.model.Provider == "mistral" { // It refuses max_completion_tokens.
		f.job.CallOptions = append(f.job.CallOptions, openai.WithLegacyMaxTokensField())
	}
	if f.model.hasTemperature {
		f.job.CallOptions = append(f.job.CallOptions, llms.WithTemperature(f.temperature))
	}
	// The URL and the limits may change between runs. What shapes an answer may not.
	f.job.ModelName = f.model.Model
	flags.Visit(func(set *flag.Flag) {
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
	disconnect, err := f.connect()
	if err != nil {
		return c.cannotRun(err)
	}
	defer disconnect()
	if err := f.prepare(&c.flags, args[0]); err != nil {
		return c.cannotRun(err)
	}

	job, meter := f.job, newProgressMeter(c, f.quiet)
	job.Inputs = input.Reader{Name: args[1], Stdin: c.stdin}
	if job.Folder == "" {
		job.Folder = job.DefaultFolder()
	}
	job.Warn, job.Progress = meter.warn, meter.show

	ctx, stop := untilInterrupt()
	defer stop()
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
	if s.HasCSV {
		fmt.Fprintf(c.stdout, "sheet: %s\n", filepath.Join(folder, results.CSVFile))
	}
	code := exitOK
	if s.Accepted+s.Revived+s.Waiting() < s.Inputs {
		fmt.Fprintf(c.stdout, "dead letters: %s\n", filepath.Join(folder, results.DeadFile))
		code = exitFailed
	}
	if s.Doubted+s.Rejected > 0 && s.Stopped == nil {
		fmt.Fprintf(c.stdout, "review: redraft review %s\n", folder)
	}
	if s.Gone > 0 {
		c.warn(fmt.Errorf("%s of earlier runs changed or left the file, and only %s has those reports", text.Count(s.Gone, "input"), results.JournalFile))
	}
	switch {
	case s.Stopped != nil:
		return c.cannotRun(fmt.Errorf("stopped early (%s); run the same command to go on", strings.TrimPrefix(s.Stopped.Error(), "redraft: ")))
	case s.Errored > s.Refused:
		c.warn(fmt.Errorf("%s ended in an error; run the same command to ask again", text.Count(s.Errored-s.Refused, "input")))
	}
	if s.Refused > 0 {
		c.warn(fmt.Errorf("the provider called %s invalid; mend the cause, or give -retry-dead to send the same again", text.Count(s.Refused, "request")))
	}
	return code
}
