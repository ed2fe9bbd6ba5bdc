// Quickstart extracts a typed value from a text. It shows a made-up date being
// caught, the mend that asks for that field alone, the accepted value with its
// evidence and its doubt, and then what a model is told when a tool fails.
//
// With no flags it replays a real model, and needs no key or server:
//
//	go run ./examples/quickstart
//
// With -model it runs live, on your own text if you give one:
//
//	go run ./examples/quickstart -provider ollama -model llama3.2 "Invoice 7 from ..."
package main

import (
	"context"
	_ "embed"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"os/signal"
	"strings"

	"github.com/redraft-go/redraft/internal/provider"
	"github.com/redraft-go/redraft/internal/recording"
)

//go:embed recording.jsonl
var recorded []byte

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	err := run(ctx, os.Args[1:], os.Stdout)
	stop()
	if err != nil && !errors.Is(err, flag.ErrHelp) {
		fmt.Fprintln(os.Stderr, "quickstart:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context, args []string, out io.Writer) error {
	flags := flag.NewFlagSet("quickstart", flag.ContinueOnError)
	flags.Usage = func() {
		fmt.Fprintln(flags.Output(), "Usage: quickstart [-provider NAME] [-url URL] [-model NAME] [TEXT OF AN INVOICE]")
		flags.PrintDefaults()
	}
	var config provider.Config
	config.Flags(flags)
	recordTo := flags.String("record", "", "save the live exchanges to this `file`")
	if err := flags.Parse(args); err != nil {
		return err
	}
	text := strings.Join(flags.Args(), " ")

	if config == (provider.Config{}) && *recordTo == "" {
		if text != "" {
			return errors.New("the replay has no recording of your text: give -model to run it live")
		}
		return replay(ctx, out)
	}
	config, err := config.Resolve()
	if err != nil {
		return err
	}
	if text == "" {
		text = email
	}
	fmt.Fprintf(out, "Live: %s, through langchaingo's %s client.\n", config.Model, config.Provider)
	if *recordTo != "" {
		return record(ctx, out, config, text, *recordTo)
	}
	return show(ctx, out, config, text)
}

func replay(ctx context.Context, out io.Writer) error {
	r, err := recording.Parse(recorded)
	if err != nil {
		return err
	}
	server := r.Serve("")
	defer server.Close()
	config := provider.Config{Provider: r.Provider(), Model: r.Model(), URL: server.URL, Key: provider.NoKey}
	fmt.Fprintf(out, "This is a replay of replies recorded from %s.\nGive -provider, -url and -model to run live.\n", r.Model())
	return show(ctx, out, config, email)
}

func record(ctx context.Context, out io.Writer, live provider.Config, text, path string) error {
	r, err := recording.Open(path, live.Provider, live.Model)
	if err != nil {
		return err
	}
	server := r.Serve(live.URL)
	defer server.Close()
	live.URL = server.URL
	if err := show(ctx, out, live, text); err != nil {
		return err
	}
	return r.Prune()
}

func show(ctx context.Context, out io.Writer, config provider.Config, text string) error {
	llm, err := config.Client(nil)
	if err != nil {
		return err
	}
	if err := extract(ctx, out, llm, text); err != nil {
		return err
	}
	return callFailingTool(ctx, out)
}

func section(out io.Writer, title, body string) {
	fmt.Fprintf(out, "\n== %s\n%s\n", title, strings.TrimSpace(body))
}
