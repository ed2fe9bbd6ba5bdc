// Package exchange makes one checked model call on any backend.
//
// [Run] does all that is the same for langchaingo's clients and for HTTP: it states
// the schema, finds the source, shortens problems, and hands each reply to the loop
// of package retry. A [Backend] only sends turns and brings a reply.
package exchange

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/redraft-go/redraft/internal/chat"
	"github.com/redraft-go/redraft/internal/graph/compiled"
	"github.com/redraft-go/redraft/internal/ground"
	"github.com/redraft-go/redraft/internal/option"
	"github.com/redraft-go/redraft/internal/scope"
	"github.com/redraft-go/redraft/internal/wire"
	"github.com/redraft-go/redraft/middleware/problem"
	"github.com/redraft-go/redraft/middleware/retry"
)

// Config is what options say of a wrapper that writes its own prompt.
type Config struct {
	retry.Config
	// OmitSchema keeps the schema out of the prompt.
	OmitSchema bool
}

// With returns c as the options change it.
func (c Config) With(options option.List) Config {
	c.Config = c.Config.With(options)
	return option.Apply(c, options)
}

// Loop returns the part of c that the loop reads.
func (c Config) Loop() retry.Config { return c.Config }

// Statement returns the text that states the output's schema, or "" if none is to be stated.
func (c Config) Statement() string {
	if c.OmitSchema {
		return ""
	}
	return c.Checks.Stated().Instruction()
}

// A Backend sends the attempts of one call, and keeps their responses for its caller.
type Backend interface {
	// Layout says how the attempt with this feedback, which is nil at first, must be laid out.
	Layout(feedback *retry.Feedback) chat.Layout
	// Send sends the caller's request with the edit applied. A reply that the
	// provider cut off, refused or rejected is no error: its End says so.
	Send(ctx context.Context, edit *chat.Edit, feedback *retry.Feedback) (chat.Reply, error)
	// SendAside is Send for a request that is no attempt. Its reply is never streamed or delivered.
	SendAside(ctx context.Context, edit *chat.Edit, feedback *retry.Feedback) (chat.Reply, error)
}

// A Request is what a backend has read of its caller's request.
type Request struct {
	chat.Conversation
	// Tools needs no Past, which comes from the conversation.
	Tools chat.Tooling
	// Target is where the first attempt will go.
	Target wire.Target
	// DeclaresSchema means that the request tells the provider of the output's
	// schema by itself, so that neither the prompt nor a hook must.
	DeclaresSchema bool
	// RetriesElsewhere means that the backend sends each request with feedback to another model.
	RetriesElsewhere bool
	// NeedsValue has the accepted output decoded.
	NeedsValue bool
	// NeedsText and ChangesModel are as in retry.Task.
	NeedsText    bool
	ChangesModel func(*retry.Feedback) bool
	// AsJSON returns the request as a JSON value, for a report that is to hold it.
	AsJSON func() any
}

// Run asks the backend until a reply is accepted or the loop gives up. The result
// says which of the backend's responses to deliver, and with what text or calls.
func Run[T any](ctx context.Context, config Config, request Request, backend Backend) (retry.Result[T], error) {
	config.Config = config.Settled()
	config.Err = errors.Join(config.Err, checkForcedCall(config, request.Tools))
	x := &exchange{config: config, request: request, backend: backend, problems: problemsIn(ctx, request.Conversation, problem.Shorten)}
	tools := request.Tools
	tools.Past = func() []chat.Use { return x.request.Past(x.request.Tools.ReAct) }
	return retry.Perform[T](ctx, config.Loop(), retry.Task{
		Kind:             retry.KindModel,
		Ask:              x.attempt,
		Reread:           x.reread,
		RetriesElsewhere: request.RetriesElsewhere,
		NeedsValue:       request.NeedsValue,
		Target:           request.Target,
		Source:           func() ground.Material { return x.source(ctx) },
		Request:          request.AsJSON,
		Tools:            tools,
		NeedsText:        request.NeedsText,
		ChangesModel:     request.ChangesModel,
	})
}

// ErrForcedCall refuses a request whose checks could take effect neither on text nor on a call.
var ErrForcedCall = errors.New("redraft: the tool choice rules out an answer in text, so the checks apply to the call's arguments")

// checkForcedCall lets a schema describe only one tool's arguments, and other checks any function's.
func checkForcedCall(config Config, tools chat.Tooling) error {
	if !tools.Choice.Required || config.Checks.Empty() {
		return nil
	}
	switch callable := len(tools.Callable()); {
	case callable == 0, callable > 1 && config.Checks.Stated() != nil:
		return fmt.Errorf("%w: name the one function that gives the answer, or leave the checks out of this request", ErrForcedCall)
	case config.ReadsTwice || config.RejectsDoubts:
		return fmt.Errorf("%w, on which there are no doubts and no second reading", ErrForcedCall)
	}
	return nil
}

type exchange struct {
	config   Config
	request  Request
	backend  Backend
	problems []chat.Problem

	// These say how the latest attempt's reply ended, and what a hook saw of it.
	wasAnswer, wasCutOff bool
	lastTurn             *wire.Turn
}

type sender func(context.Context, *chat.Edit, *retry.Feedback) (chat.Reply, error)

func (x *exchange) attempt(ctx context.Context, feedback *retry.Feedback) (retry.Answer, error) {
	return x.ask(ctx, feedback, x.backend.Send)
}

// reread asks on a copy, since its reply is not the one that a re-ask answers.
func (x *exchange) reread(ctx context.Context, feedback *retry.Feedback) (retry.Answer, error) {
	aside := *x
	return aside.ask(ctx, feedback, x.backend.SendAside)
}

// ask makes one request.
func (x *exchange) ask(ctx context.Context, feedback *retry.Feedback, send sender) (retry.Answer, error) {
	// The parameters of a forced call say what shape is wanted.
	isDeclared := x.request.DeclaresSchema || x.request.Tools.Choice.Required
	statement := ""
	if !isDeclared {
		statement = x.config.Statement()
	}
	words := AskOf(statement, feedback)
	if x.request.DeclaresSchema && x.missedSchema(ctx, feedback) {
		// It follows the feedback, so that the turns before stay as a cache or a signature has them.
		words.Feedback = chat.Paragraphs(words.Feedback, x.config.Statement())
	}
	if x.config.Examples != nil {
		for _, example := range x.config.Examples.Nearest(x.request.Question()) {
			words.Examples = append(words.Examples, chat.Example(example))
		}
	}
	edit := x.request.Edit()
	edit.Problems = x.problems
	edit.Ask(words, x.backend.Layout(feedback))

	// A native hook under the backend sends this schema to the provider.
	inner := scope.Of(ctx)
	inner.Request = &wire.Call{}
	if !x.request.RetriesElsewhere { // another server may refuse what this one wants
		inner.Request.Previous = x.lastTurn
	}
	if !isDeclared {
		inner.Request.Schema = compiled.Of(x.config.Wanted(feedback)).Offered(statement != "")
	}
	reply, err := send(inner.In(ctx), edit, feedback)
	x.wasAnswer, x.wasCutOff = !reply.IsInterim() && !reply.End.BadCall, reply.End.CutOff
	x.lastTurn = inner.Request.Turn()
	x.request.Prefill = cmp.Or(x.request.Prefill, reply.Prefill) // only a reply shows that some servers continue a turn

	answer := retry.Answer{Calls: reply.Calls, OtherCalls: reply.OtherCalls, End: reply.End}
	answer.Output = reply.Prefill + reply.Text
	if reply.Text == "" {
		answer.Output = cmp.Or(reply.End.Output(), answer.Output)
	}
	answer.Usage, answer.Interim = retry.Usage(reply.Usage), reply.IsInterim()
	answer.Provider, answer.Model = reply.Target.Provider, reply.Target.Model
	return answer, err
}

// missedSchema reports whether a whole output is asked for again after an answer that did not fit
// the schema. Many servers ignore a declared schema, and their model has then never seen it.
func (x *exchange) missedSchema(ctx context.Context, feedback *retry.Feedback) bool {
	stated := compiled.Of(x.config.Checks.Stated())
	wasAnswer := x.wasAnswer && !x.request.Tools.Choice.Required
	if feedback == nil || IsMend(feedback) || stated == nil || !wasAnswer {
		return false
	}
	if x.wasCutOff { // JSON that was cut off may well have been going to fit
		return !strings.HasPrefix(feedback.Output, "{") && !strings.HasPrefix(feedback.Output, "[")
	}
	value, _ := stated.Read(ctx, feedback.Output) // an error leaves the value nil
	return value == nil || !stated.Valid(ctx, stated.Graph.Root, value)
}

// AskOf returns the words of the attempt with this feedback, which is nil at first.
func AskOf(statement string, feedback *retry.Feedback) chat.Ask {
	if feedback == nil {
		return chat.Ask{Statement: statement}
	}
	return chat.Ask{Statement: statement, Output: feedback.Output, Feedback: feedback.Message, IsMend: IsMend(feedback)}
}

// IsMend reports whether the feedback, which may be nil, asks for only some places of the output.
func IsMend(feedback *retry.Feedback) bool { return feedback != nil && feedback.Shape != nil }
