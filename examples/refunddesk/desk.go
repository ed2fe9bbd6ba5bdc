package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"strings"

	"github.com/tmc/langchaingo/agents"
	"github.com/tmc/langchaingo/chains"
	"github.com/tmc/langchaingo/llms"
	"github.com/tmc/langchaingo/tools"

	"github.com/redraft-go/redraft/adapters/httpproblem"
	"github.com/redraft-go/redraft/adapters/langchain"
	"github.com/redraft-go/redraft/middleware"
	"github.com/redraft-go/redraft/middleware/retry"
)

// A desk works on one customer's request. All its state is in a folder, so any
// process can take the work over. A real one would use a database.
type desk struct {
	folder, bankURL string
}

type refund struct {
	Order  string `json:"order" redraft:"grounded"`
	Euros  int    `json:"euros" redraft:"grounded"`
	Method string `json:"method,omitempty" jsonschema:"enum=card,enum=voucher,default=card"`
}

var errWaiting = errors.New("waiting for finance")

// work starts the task, or goes on from its checkpoint. After an error it may be called again.
func (d desk) work(ctx context.Context, llm llms.Model, task string) (string, error) {
	tool := middleware.NewTool("refund", "Refunds an order.", d.refund, retry.Idempotent(), middleware.WithApproval(d.approve))
	executor := agents.NewExecutor(langchain.NewToolAgent(llm, []tools.Tool{tool}))
	options, err := d.load()
	if err != nil {
		return "", err
	}
	answer, err := chains.Run(ctx, langchain.Chain(executor, nil, options...), task)
	var interrupted *langchain.InterruptedError
	if errors.As(err, &interrupted) {
		return "", errors.Join(err, d.save(interrupted.Checkpoint))
	}
	return answer, err
}

// refund sends the call's key, so the bank pays once however often it is asked.
func (d desk) refund(ctx context.Context, r refund) (string, error) {
	body := fmt.Sprintf("%d euros for order %s, by %s", r.Euros, r.Order, r.Method)
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, d.bankURL, strings.NewReader(body))
	if err != nil {
		return "", err
	}
	req.Header.Set("Idempotency-Key", middleware.IdempotencyKey(ctx))
	resp, err := http.DefaultClient.Do(req)
	if err != nil {
		return "", err
	}
	defer resp.Body.Close()
	if err := httpproblem.Check(resp); err != nil {
		return "", err
	}
	receipt, err := io.ReadAll(resp.Body)
	return string(receipt), err
}

// approve files its question under the call's name. Finance answers in a file beside it.
func (d desk) approve(ctx context.Context, _, input string) error {
	name := filepath.Join(d.folder, middleware.IdempotencyKey(ctx))
	decision, err := os.ReadFile(name + ".decision")
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return errors.Join(errWaiting, os.WriteFile(name+".question", []byte(input), 0o600))
	case err != nil:
		return err
	case string(decision) != "yes":
		return middleware.Refuse("Finance declined it.")
	}
	return nil
}

func (d desk) checkpointFile() string { return filepath.Join(d.folder, "checkpoint.json") }

// load returns the option that resumes the task, or none if it is new.
func (d desk) load() ([]langchain.ChainOption, error) {
	saved, err := os.ReadFile(d.checkpointFile())
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	var checkpoint langchain.Checkpoint
	err = json.Unmarshal(saved, &checkpoint)
	return []langchain.ChainOption{langchain.WithCheckpoint(checkpoint)}, err
}

// save renames the file into place, so that a kill leaves the old checkpoint or the new one.
func (d desk) save(checkpoint langchain.Checkpoint) error {
	encoded, err := json.Marshal(checkpoint)
	if err != nil {
		return err
	}
	if err := os.WriteFile(d.checkpointFile()+".new", encoded, 0o600); err != nil {
		return err
	}
	return os.Rename(d.checkpointFile()+".new", d.checkpointFile())
}
