package langchain

import (
	"context"
	"errors"
	"net/http"
	"slices"
	"strings"

	"github.com/tmc/langchaingo/llms"

	"github.com/redraft-go/redraft/internal/chat"
	"github.com/redraft-go/redraft/internal/exchange"
	"github.com/redraft-go/redraft/internal/lcclient"
	"github.com/redraft-go/redraft/internal/markup"
	"github.com/redraft-go/redraft/internal/scope"
	"github.com/redraft-go/redraft/middleware/problem"
	"github.com/redraft-go/redraft/middleware/retry"
)

// askForArguments asks directly for the arguments that tools have just rejected.
// Left to choose, a small model waits or asks a person, and shown its call, it copies it.
//
// It returns no response if there is nothing to ask, or if the model gave nothing
// that may run, and the ordinary request then follows. mends counts such asks in a row.
func (s *step) askForArguments(ctx context.Context) (response *llms.ContentResponse, mends int, err error) {
	turns := turnsOf(s.done)
	if len(turns) == 0 {
		return nil, 0, nil
	}
	last := turns[len(turns)-1]
	refused := s.refusedCalls(ctx, last)
	if len(refused) == 0 || !s.mayAskForArguments(ctx, turns) {
		return nil, 0, nil
	}
	shown := s.done
	if len(refused) == len(last.steps) { // else the model must see which of its calls did run
		shown = s.done[:last.start]
	}
	isUnsupported := func(call chat.Call) bool { return !s.isSupported(ctx, call, refused) }
	response, err = s.ask(ctx, shown, refused)
	switch {
	case errors.Is(err, retry.ErrRejected):
		return nil, 0, nil
	case err != nil:
		return nil, 0, err
	case declines(response) || slices.ContainsFunc(lcclient.CallsOf(response), isUnsupported):
		return nil, 0, s.outlet.Discard(ctx)
	}
	return response, last.mends() + 1, nil
}

// refusedCalls returns the calls of a turn that did not run because of their arguments.
func (s *step) refusedCalls(ctx context.Context, t takenTurn) []chat.Use {
	var refused []chat.Use
	for _, step := range t.steps {
		p := exchange.ProblemIn(ctx, step.Action.Tool, step.Observation)
		if p != nil && isMendable(p) {
			call := chat.Call{Name: s.offeredName(step.Action.Tool), Arguments: step.Action.ToolInput}
			refused = append(refused, chat.Use{Call: call, Result: step.Observation})
		}
	}
	return refused
}

// isMendable reports whether other arguments would do the same task. A payment
// that was declined, or a request that is too large, would only be made smaller.
func isMendable(p *problem.Problem) bool {
	wellFormed := []int{http.StatusPaymentRequired, http.StatusRequestEntityTooLarge, http.StatusRequestURITooLong}
	return p.Category == problem.InvalidInput && !p.MayHaveRun && !p.OwnerActionRequired && !slices.Contains(wellFormed, p.Status)
}

// mayAskForArguments spends a retry if the ask may be made.
func (s *step) mayAskForArguments(ctx context.Context, turns []takenTurn) bool {
	isCapped := s.config.noArgumentAsk || turns[len(turns)-1].mends() >= s.config.Retries()
	// Thinking is bound to all that came before it, and this request is in no later one.
	hasThought := slices.ContainsFunc(turns, func(t takenTurn) bool { return t.hasThinking() })
	// The model has already answered this step, and owes a better answer.
	wasReasked := slices.ContainsFunc(decodeInput[reask](s.inputs[reasksKey]), func(r reask) bool { return r.Step == len(s.done) })
	if isCapped || hasThought || wasReasked {
		return false
	}
	return scope.Of(ctx).SpendRetry(true)
}

// declines reports whether a reply is neither a call nor words for the user.
func declines(response *llms.ContentResponse) bool {
	if len(newTurn(response, nil).actions()) > 0 {
		return false
	}
	text := strings.Trim(markup.WithoutFences(response.Choices[0].Content), "` \t\r\n")
	return text == "null" || text == "{}"
}
