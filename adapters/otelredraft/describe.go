package otelredraft

import (
	"cmp"
	"strings"

	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/trace"

	"github.com/redraft-go/redraft/internal/wire"
	"github.com/redraft-go/redraft/middleware/retry"
)

// A description is what the conventions want said of a call.
type description struct {
	name string
	kind trace.SpanKind
	// span are the span's attributes, and shared are those of all the call's metrics.
	span, shared []attribute.KeyValue
}

// describe follows the conventions: a chat is a client span, and the rest run in
// this process. A chat, an agent and the gen_ai metrics must name a provider.
func (o *observer) describe(e retry.Event) description {
	name, target := o.names.admit(e.Name), o.targetOf(e)
	d := description{kind: trace.SpanKindInternal}
	operation, subject, nameKey := "chat", target.Model, "redraft.name"
	switch e.Kind {
	case retry.KindTool:
		operation, subject, nameKey = "execute_tool", name, "gen_ai.tool.name"
	case retry.KindAgent:
		operation, subject, nameKey = "invoke_agent", name, "gen_ai.agent.name"
	case retry.KindChain:
		operation, subject, nameKey = "invoke_workflow", name, "gen_ai.workflow.name"
	default:
		d.kind = trace.SpanKindClient
	}
	d.name = strings.TrimSpace(operation + " " + subject)

	common := []attribute.KeyValue{attribute.String("gen_ai.operation.name", operation), attribute.String("redraft.kind", string(e.Kind))}
	if name != "" {
		common = append(common, attribute.String(nameKey, name))
	}
	d.span = append(d.span, common...)
	d.shared = append(d.shared, common...)
	provider := attribute.String("gen_ai.provider.name", cmp.Or(target.Provider, other))
	d.shared = append(d.shared, provider)
	switch e.Kind {
	case retry.KindTool:
		d.span = append(d.span, attribute.String("gen_ai.tool.type", "function"))
	case retry.KindChain:
	default:
		d.span = append(d.span, provider)
		if target.Model != "" {
			model := attribute.String("gen_ai.request.model", target.Model)
			d.span, d.shared = append(d.span, model), append(d.shared, model)
		}
		if e.Schema != nil {
			d.span = append(d.span, attribute.String("gen_ai.output.type", "json"))
		}
	}
	return d
}

// targetOf returns who was asked: in the attempt that an event ends, and else first in the call.
func (o *observer) targetOf(e retry.Event) wire.Target {
	attempt := e.Attempt
	if e.Report != nil && len(e.Report.Attempts) > 0 {
		attempt = e.Report.Attempts[0]
	}
	first := wire.Target{Provider: e.Provider, Model: e.Model}
	asked := wire.Target{Provider: attempt.Provider, Model: attempt.Model}
	wentElsewhere := e.Type == retry.EventAttempt && first.Model != "" && asked.Model != "" && asked != first
	switch {
	case wentElsewhere: // a retry on another model, of which WithModel does not speak
	case o.named != (wire.Target{}) && e.Kind != retry.KindTool:
		return o.named
	default:
		asked = cmp.Or(first, asked)
	}
	// Behind a gateway, the model's name is the caller's text.
	return wire.Target{Provider: o.models.admit(asked.Provider), Model: o.models.admit(asked.Model)}
}
