package retry_test

import (
	"context"
	"fmt"
	"log"

	"github.com/redraft-go/redraft/middleware/retry"
	"github.com/redraft-go/redraft/schema"
	"github.com/redraft-go/redraft/validators"
)

// client stands for any SDK: it takes a prompt and gives a reply.
func client(replies ...string) func(context.Context, string) (string, error) {
	return func(context.Context, string) (string, error) {
		reply := replies[0]
		replies = replies[1:]
		return reply, nil
	}
}

func ExampleValue() {
	type Ticket struct {
		Title    string `json:"title"`
		Priority int    `json:"priority" jsonschema:"minimum=1,maximum=3"`
	}
	ctx := context.Background()
	complete := client(`{"title": "Login fails", "priority": 5}`, `{"title": "Login fails", "priority": 3}`)

	// docs:begin value
	prompt := "File a ticket: nobody can log in.\n\n" + schema.MustFor[Ticket]().Instruction()
	ticket, report, err := retry.Value[Ticket](ctx, func(ctx context.Context, feedback *retry.Feedback) (retry.Reply, error) {
		request := prompt
		if feedback != nil {
			request += "\n\n" + feedback.Output + "\n\n" + feedback.Message
		}
		text, err := complete(ctx, request)
		return retry.Reply{Output: text}, err
	})
	// docs:end
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(ticket, len(report.Attempts))
	// Output: {Login fails 3} 2
}

func ExampleDo() {
	complete := client("It is rather positive.", "Positive.")
	report, err := retry.Do(context.Background(), validators.OneOf("positive", "negative"),
		func(ctx context.Context, feedback *retry.Feedback) (retry.Reply, error) {
			request := "Is this review positive or negative? Loved it."
			if feedback != nil {
				request += "\n\n" + feedback.Message
			}
			text, err := complete(ctx, request)
			return retry.Reply{Output: text}, err
		})
	if err != nil {
		log.Fatal(err)
	}
	best, _ := report.Best()
	fmt.Println(best.Output)
	// Output: positive
}
