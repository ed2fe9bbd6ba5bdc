// Refunddesk shows a refund that finance approves, and that is paid once although
// its process is killed. desk.go is the part to copy.
//
// Each worker is a process of its own. The first stops at the approval, and saves a
// checkpoint. The second resumes, and is killed just after the bank has paid. The
// third resumes from the same checkpoint, and so sends the same idempotency key.
// The model is scripted, and the bank is on loopback.
package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/tmc/langchaingo/llms"

	"github.com/redraft-go/redraft/middleware/middlewaretest"
)

// These variables make the program a worker.
const folderVariable, bankVariable = "REFUND_DESK_FOLDER", "REFUND_DESK_BANK"

func main() {
	run := tellTheStory
	if os.Getenv(folderVariable) != "" {
		run = work
	}
	if err := run(); err != nil {
		log.Fatal(err)
	}
}

func work() error {
	d := desk{folder: os.Getenv(folderVariable), bankURL: os.Getenv(bankVariable)}
	answer, err := d.work(context.Background(), middlewaretest.NewFunc(script), "Refund 120 euros for order A7.")
	switch {
	case errors.Is(err, errWaiting):
		fmt.Println("worker: saved a checkpoint, and waits for finance")
	case err != nil:
		return err
	default:
		fmt.Println("worker:", answer)
	}
	return nil
}

func script(request middlewaretest.Request) middlewaretest.Reply {
	last := request.Messages[len(request.Messages)-1]
	if result, ok := last.Parts[0].(llms.ToolCallResponse); ok {
		return middlewaretest.Reply{Text: "The bank answered with " + result.Content + "."}
	}
	return middlewaretest.Reply{ToolCalls: []llms.ToolCall{middlewaretest.ToolCall("1", "refund", `{"order":"A7","euros":"120"}`)}}
}

func tellTheStory() error {
	folder, err := os.MkdirTemp("", "refunddesk")
	if err != nil {
		return err
	}
	defer os.RemoveAll(folder)
	ctx, kill := context.WithCancel(context.Background())
	defer kill()
	killed := make(chan struct{})
	server := httptest.NewServer(&bank{receipts: map[string]string{}, paid: func() {
		kill()
		<-killed
	}})
	defer server.Close()

	if err := runWorker(context.Background(), folder, server.URL); err != nil {
		return err
	}
	if err := approveAll(folder); err != nil {
		return err
	}
	err = runWorker(ctx, folder, server.URL)
	close(killed)
	if ctx.Err() == nil {
		return errors.Join(errors.New("the second worker ended before the bank paid"), err)
	}
	fmt.Println("worker: killed before the bank's answer came")
	return runWorker(context.Background(), folder, server.URL)
}

// runWorker runs this program as a worker, and kills it when ctx ends.
func runWorker(ctx context.Context, folder, bankURL string) error {
	program, err := os.Executable()
	if err != nil {
		return err
	}
	worker := exec.CommandContext(ctx, program)
	worker.Env = append(os.Environ(), folderVariable+"="+folder, bankVariable+"="+bankURL)
	worker.Stdout, worker.Stderr = os.Stdout, os.Stderr
	return worker.Run()
}

// approveAll plays finance.
func approveAll(folder string) error {
	questions, err := filepath.Glob(filepath.Join(folder, "*.question"))
	for _, name := range questions {
		question, readErr := os.ReadFile(name)
		fmt.Printf("finance: approves %s\n", question)
		err = errors.Join(err, readErr, os.WriteFile(strings.TrimSuffix(name, "question")+"decision", []byte("yes"), 0o600))
	}
	return err
}
