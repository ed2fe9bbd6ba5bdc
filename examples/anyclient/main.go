// Anyclient puts the retry loop around Anthropic's own SDK, with no langchaingo
// model. It is a module of its own, so that the SDK stays out of redraft's.
//
//	ANTHROPIC_API_KEY=... go run . "Invoice 1042 from Acme, 129.50 euros, paid."
package main

import (
	"context"
	"flag"
	"fmt"
	"log"
	"strings"

	"github.com/anthropics/anthropic-sdk-go"

	"github.com/redraft-go/redraft/middleware/retry"
	"github.com/redraft-go/redraft/schema"
	"github.com/redraft-go/redraft/validators"
)

// Invoice is what the model must extract.
type Invoice struct {
	Vendor string  `json:"vendor"`
	Total  float64 `json:"total" jsonschema:"minimum=0"`
	Status string  `json:"status" jsonschema:"enum=draft,enum=sent,enum=paid"`
}

func main() {
	log.SetFlags(0)
	model := flag.String("model", anthropic.ModelClaudeHaiku5_5, "the model to ask")
	flag.Parse()
	if flag.NArg() != 1 {
		log.Fatal("usage: anyclient [-model NAME] TEXT")
	}
	invoice, report, err := extract(context.Background(), anthropic.NewClient(), *model, flag.Arg(0))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%+v\nattempts: %d, tokens: %d\n", invoice, len(report.Attempts), report.Usage.TotalTokens)
}

func extract(ctx context.Context, client anthropic.Client, model anthropic.Model, text string) (Invoice, *retry.Report, error) {
	question := anthropic.NewUserMessage(anthropic.NewTextBlock("Extract the invoice: " + text + "\n\n" + schema.MustFor[Invoice]().Instruction()))

	invoice, report, err := retry.Value[Invoice](ctx, func(ctx context.Context, feedback *retry.Feedback) (retry.Reply, error) {
		messages := []anthropic.MessageParam{question}
		if feedback != nil {
			if strings.TrimSpace(feedback.Output) != "" { // the API refuses a blank turn
				messages = append(messages, anthropic.NewAssistantMessage(anthropic.NewTextBlock(feedback.Output)))
			}
			messages = append(messages, anthropic.NewUserMessage(anthropic.NewTextBlock(feedback.Message)))
		}
		message, err := client.Messages.New(ctx, anthropic.MessageNewParams{Model: model, MaxTokens: 1024, Messages: messages})
		if err != nil {
			return retry.Reply{}, err
		}
		return replyOf(message), nil
	})
	return invoice, report, err
}

// replyOf adds what only the SDK knows: the usage, and whether the text is a whole answer.
func replyOf(message *anthropic.Message) retry.Reply {
	usage := message.Usage
	reply := retry.Reply{Usage: retry.Usage{
		InputTokens:  int(usage.InputTokens + usage.CacheReadInputTokens + usage.CacheCreationInputTokens),
		OutputTokens: int(usage.OutputTokens),
	}}
	for _, block := range message.Content {
		reply.Output += block.Text // empty in a block of any other type
	}
	switch message.StopReason {
	case anthropic.StopReasonMaxTokens, anthropic.StopReasonModelContextWindowExceeded:
		reply.Failures = []validators.Failure{{Criterion: retry.CutOff, Expected: "a complete reply", Hint: "Make it shorter."}}
	case anthropic.StopReasonRefusal:
		reply.Failures = []validators.Failure{{Criterion: retry.Refused, Expected: "an answer", Final: true}}
	}
	return reply
}
