package lcclient

import (
	"context"

	"github.com/tmc/langchaingo/llms"

	"github.com/redraft-go/redraft/internal/exchange"
)

type uncheckedKey struct{}

// Unchecked returns llm without the checks of any wrapper in it, for a request that
// asks for something else than what they describe. Call options and observers stay.
func Unchecked(llm llms.Model) llms.Model {
	if llm == nil {
		return nil
	}
	m, isWrapped := asWrapped(llm)
	if !isWrapped { // one behind a user's decorator can only be told through the context
		return decorated{llm, func(ctx context.Context, messages []llms.MessageContent, options ...llms.CallOption) (*llms.ContentResponse, error) {
			return llm.GenerateContent(context.WithValue(ctx, uncheckedKey{}, true), messages, options...)
		}}
	}
	bare := m.unchecked()
	bare.client = Unchecked(m.client)
	return bare
}

func (m *Model) unchecked() *Model {
	c := m.Config
	return &Model{client: m.client, Config: Config{
		Config:      exchange.Config{Config: c.Loop().Unchecked()},
		CallOptions: c.CallOptions, FreshContext: c.FreshContext,
	}}
}
