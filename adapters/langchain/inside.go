package langchain

import (
	"errors"
	"reflect"
	"slices"
	"strings"

	"github.com/tmc/langchaingo/agents"
	"github.com/tmc/langchaingo/chains"
	"github.com/tmc/langchaingo/llms"
	lcschema "github.com/tmc/langchaingo/schema"
	"github.com/tmc/langchaingo/tools/sqldatabase"

	"github.com/redraft-go/redraft/internal/lcclient"
	"github.com/redraft-go/redraft/internal/unwrap"
	"github.com/redraft-go/redraft/middleware/retry"
)

// A chain tells nothing of what happens inside it: how a model's reply ended, what
// was fetched, or whether something acted. So a wrapper runs a copy of the chain, in
// which each part that reaches the world has a probe. The user's own chain is never changed.
//
// The copy is made by the types of fields, so it needs no list of langchaingo's
// chains. It must reach unexported ones, in which the sequential chains keep their steps.

// deepest ends the copying of a chain that holds itself.
const deepest = 50

// A copier makes the copy for one call.
type copier struct {
	// fetched is where the probes note what they get. It is nil if only models are watched.
	fetched *fetched
	// unsaved holds back what the steps give their memories. It is nil if no attempt can be rejected.
	unsaved *unsaved
	// hasSchema means that a wrapped model or a Chain inside checks one.
	hasSchema bool
	// actors counts the parts that can have a side effect.
	actors int
	// mayActUnseen means that one stands behind a user's decorator, which may not call the copy.
	mayActUnseen bool
	// resumable has the copy of each executor, and a nil for each part whose work no checkpoint would hold.
	resumable []*agents.Executor
	depth     int
}

func (c *copier) chain(original chains.Chain) chains.Chain {
	found := len(c.resumable)
	copied := copyOf(c, original)
	if _, isOurs := original.(*chain); !isOurs && c.depth < deepest {
		before := c.actors
		c.depth++
		for _, hidden := range unwrap.Parts(original) {
			c.chain(hidden)
		}
		c.depth--
		c.mayActUnseen = c.mayActUnseen || c.actors > before
	}
	if unwrap.Parts(original) != nil { // a Chain keeps its own checkpoint, and a decorator may not call the copy
		clear(c.resumable[found:])
	}
	return copied
}

// copyOf returns a copy of a chain or an agent with its probes, or else the original.
func copyOf[Part any](c *copier, original Part) Part {
	part := reflect.ValueOf(original)
	fields := reflect.Indirect(part)
	if fields.Kind() != reflect.Struct || c.depth >= deepest {
		return original
	}
	// A user's decorator is copied only if it is a value, since a pointer may hold state or a lock.
	isStock := strings.HasPrefix(fields.Type().PkgPath(), "github.com/tmc/langchaingo/") || fields.Type() == reflect.TypeFor[chain]()
	isPointer := part.Kind() == reflect.Pointer
	if !isStock && (isPointer || unwrap.Parts(original) == nil) {
		return original
	}
	copied := reflect.New(fields.Type())
	copied.Elem().Set(fields)
	c.probeFields(copied.Elem())
	if !isPointer {
		copied = copied.Elem()
	}
	return copied.Interface().(Part)
}

func (c *copier) probeFields(part reflect.Value) {
	c.depth++
	for i := range part.NumField() {
		field := part.Field(i)
		if !field.IsZero() {
			c.probe(reflect.NewAt(field.Type(), field.Addr().UnsafePointer()))
		}
	}
	c.depth--
	if ours, ok := part.Addr().Interface().(*chain); ok && ours.config.Checks.Stated() != nil {
		c.hasSchema = true
	}
	if executor, ok := part.Addr().Interface().(*agents.Executor); ok && executor.Agent != nil {
		if slices.ContainsFunc(executor.Agent.GetTools(), isUnwrapped) {
			c.actors++
		}
		executor.Agent = probedAgent{executor.Agent, c.fetched}
		c.resumable = append(c.resumable, executor)
	}
}

// probe changes the field that a pointer leads to.
func (c *copier) probe(pointer reflect.Value) {
	switch field := pointer.Interface().(type) {
	case *llms.Model:
		c.hasSchema = c.hasSchema || lcclient.HasSchema(*field)
		*field = lcclient.Watch(*field)
	case *lcschema.Memory:
		if c.unsaved != nil {
			*field = heldMemory{*field, c.unsaved}
		}
	case *agents.Agent:
		*field = copyOf(c, *field)
	case *lcschema.Retriever:
		*field = probedRetriever{*field, c.fetched}
	case *chains.HTTPRequest:
		c.actors, c.resumable = c.actors+1, append(c.resumable, nil)
		*field = probedClient{*field, c.fetched}
	case **sqldatabase.SQLDatabase:
		c.actors, c.resumable = c.actors+1, append(c.resumable, nil)
		database := **field
		database.Engine = probedEngine{database.Engine, c.fetched}
		*field = &database
	case *[]chains.Chain:
		*field = slices.Clone(*field)
		for i, step := range *field {
			(*field)[i] = c.chain(step)
		}
	default:
		if inner, isChain := pointer.Elem().Interface().(chains.Chain); isChain {
			pointer.Elem().Set(reflect.ValueOf(c.chain(inner)))
		} else if inner, isAgent := pointer.Elem().Interface().(agents.Agent); isAgent {
			pointer.Elem().Set(reflect.ValueOf(copyOf(c, inner)))
		}
	}
}

// endedInside returns the answer of an attempt that a watched model stopped, if err says so.
func endedInside(err error) (retry.Answer, bool) {
	var ended *lcclient.EndedError
	if errors.As(err, &ended) {
		return ended.Answer, true
	}
	return retry.Answer{}, false
}
