// Eval measures what redraft's retry gains and costs on a real model, against
// simpler strategies and against Python's pydantic-ai or instructor.
//
// From the repository's root, with SGD in REDRAFT_PUBLIC_DATA:
//
//	go run ./eval -replay
//	go run ./eval -url URL -model NAME -recordings FOLDER [-tasks FILE]
//
// docs/evaluation.md has the results and the method, and -help lists the flags.
//
// # Tasks
//
// A task is one line of JSON:
//
//	{"prompt":"Two pizzas.","schema":{"type":"object","properties":{"count":{"type":"integer"}}},"expected":{"count":2}}
//
// Its other members:
//
//   - id, kind: optional names for the task, and for its reports.
//   - expected: strings match but for letter case and outer spaces. {"$anyOf":[…]} accepts
//     any of a list, and "$optional":true beside it lets the member be left out.
//   - source, copied: a text, and the paths whose values must be found in it.
//   - max_tokens: the limit of each reply.
//   - rules: a list of {"sum":["/lines/*/amount"],"equals":"/total"} or {"ascending":["/start","/end"]}.
//   - sections, max_words, mentions: for prose, in place of schema and expected.
//
// # BFCL
//
// These are the "simple" tasks of the Berkeley Function Calling Leaderboard (Apache-2.0)
// whose index ends in 0, 3 or 6, with its authors' accepted answers and way of comparing
// strings. From berkeley-function-call-leaderboard/bfcl_eval/data of ShishirPatil/gorilla at
// 6ea5797, save BFCL_v4_simple_python.json as bfcl/questions.jsonl, and its namesake under
// possible_answer as bfcl/answers.jsonl, in the folder that REDRAFT_PUBLIC_DATA names.
//
// # Peers
//
// A peer does not depend on redraft's wording. To run one again, delete
// eval/recordings/peers, and name pydantic-ai or instructor:
//
//	pip install -r eval/peers/requirements.txt
//	go run ./eval -export > peer-tasks.jsonl
//	python eval/peers/run.py pydantic-ai peer-tasks.jsonl
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"os/signal"
	"path/filepath"
	"slices"
	"strings"

	"github.com/redraft-go/redraft/eval/internal/episode"
	"github.com/redraft-go/redraft/eval/internal/strategy"
	"github.com/redraft-go/redraft/eval/internal/task"
	"github.com/redraft-go/redraft/internal/provider"
)

// The built-in sets beside those of package task.
const (
	reportedSet    = "reported"
	tuningSet      = "tuning"
	toolsSet       = "tools"
	toolsTuningSet = "tools-tuning"
)

func isPartOfReported(set string) bool { return set == task.SGD || set == task.Own }

type settings struct {
	live                       provider.Config
	replay, prune, json, peers bool
	export, checkSource        bool
	tasks, recordings          string
	reports, chart, outcomes   string
	strategies                 []string
	parallel, maxTokens        int
	stdout, stderr             io.Writer
}

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	err := run(ctx, os.Args[1:], os.Stdout, os.Stderr)
	stop()
	if err != nil && !errors.Is(err, flag.ErrHelp) {
		fmt.Fprintln(os.Stderr, "eval:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context, args []string, stdout, stderr io.Writer) error {
	s := &settings{stdout: stdout, stderr: stderr}
	if err := s.parse(args); err != nil {
		return err
	}
	if s.checkSource {
		return serveSourceCheck(os.Stdin, stdout)
	}
	if s.hasEpisodes() {
		return s.runEpisodes(ctx)
	}
	return s.runTasks(ctx)
}

func (s *settings) parse(args []string) error {
	flags := flag.NewFlagSet("eval", flag.ContinueOnError)
	flags.SetOutput(s.stderr)
	s.live.Flags(flags)
	all := strategy.Names()
	names := flags.String("strategies", strings.Join(strategy.Default(), ","),
		"a list of strategies; or published, which adds "+strings.Join(strategy.Published()[len(strategy.Default()):], ", ")+"; or all, which also adds "+strategy.NoRepair)
	flags.StringVar(&s.tasks, "tasks", reportedSet, "reported or one of its parts (sgd, own), long, bfcl, tuning, tools or tools-tuning (the tool-error episodes), or a JSON Lines `file` of your own")
	flags.StringVar(&s.recordings, "recordings", filepath.Join("eval", "recordings"), "`folder` of the recordings; use one for each model")
	flags.BoolVar(&s.replay, "replay", false, "use no model; a request with no recording is an error")
	flags.BoolVar(&s.prune, "prune", false, "after a live run, drop the recorded exchanges that it did not use")
	flags.BoolVar(&s.json, "json", false, "print one JSON row for each strategy, not tables")
	flags.BoolVar(&s.peers, "peers", false, "also score the answers that eval/peers/run.py saved")
	flags.BoolVar(&s.export, "export", false, "print the peers' tasks as JSON Lines, and run nothing")
	flags.BoolVar(&s.checkSource, "check-source", false, "answer a peer's source checks on standard input, and run nothing")
	flags.StringVar(&s.reports, "reports", "", "save the redraft strategy's reports to this JSON Lines `file`")
	flags.StringVar(&s.outcomes, "outcomes", "", "save each task's outputs and scores to this JSON Lines `file`")
	flags.StringVar(&s.chart, "chart", "", "draw the results in this SVG `file`")
	flags.IntVar(&s.parallel, "parallel", 8, "tasks to run at once")
	flags.IntVar(&s.maxTokens, "max-tokens", 400, "token limit of each reply; 80 by default in an episode")
	if err := flags.Parse(args); err != nil {
		return err
	}
	if s.hasEpisodes() {
		given := map[string]bool{}
		flags.Visit(func(f *flag.Flag) { given[f.Name] = true })
		if !given["max-tokens"] {
			s.maxTokens = episodeMaxTokens
		}
		all = episode.Ways()
		if !given["strategies"] || *names == "published" {
			*names = "all"
		}
	}
	switch *names {
	case "all":
		s.strategies = all
	case "published":
		s.strategies = strategy.Published()
	default:
		s.strategies = strings.Split(*names, ",")
	}
	for i, name := range s.strategies {
		if !slices.Contains(all, name) || slices.Contains(s.strategies[:i], name) {
			return fmt.Errorf("strategy %q is unknown or repeated: choose from %s", name, strings.Join(all, ", "))
		}
	}
	return s.check(flags.Args())
}

func (s *settings) check(extra []string) error {
	isLive := s.live != provider.Config{}
	switch {
	case len(extra) > 0:
		return fmt.Errorf("unexpected argument %q: give a task file with -tasks", extra[0])
	case s.parallel < 1 || s.maxTokens < 1:
		return errors.New("-parallel and -max-tokens must be at least 1")
	case s.replay && (isLive || s.prune):
		return errors.New("-replay takes no -provider, -url, -model or -prune")
	case s.prune && isPartOfReported(s.tasks):
		return errors.New("-prune needs -tasks reported, whose recording its parts share")
	case !s.replay && !isLive && !s.export && !s.checkSource:
		return errors.New("give -replay, or the -model to run live (-h lists the flags)")
	case s.hasEpisodes() && (s.peers || s.export || s.reports != "" || s.chart != ""):
		return errors.New("-tasks tools takes no -peers, -export, -reports or -chart")
	case (s.peers || s.reports != "") && !slices.Contains(s.strategies, strategy.Redraft):
		return errors.New("-peers and -reports need the redraft strategy")
	case s.peers && s.json:
		return errors.New("-peers adds tables, so it cannot go with -json")
	}
	return nil
}
