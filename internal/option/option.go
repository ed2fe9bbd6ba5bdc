// Package option is the one mechanism behind the options of every wrapper.
//
// An option changes a configuration of one type. The loop's is retry.Config, which
// each wrapper embeds in its own, and a wrapper applies its options to each of
// those once, when it is made. An option must not write into a slice or a map that
// it finds there, since a configuration is copied when two wrappers merge.
package option

import (
	"errors"
	"slices"
)

// An Option is a Setting. Only this module can make one.
type Option interface{ setting() Setting }

// Each of these marks an option as suiting one kind of wrapper.
type (
	// Retry is for the bare loop.
	Retry interface {
		Option
		forRetry()
	}
	// Model is for the model decorator.
	Model interface {
		Option
		forModel()
	}
	// Tool is for the tool decorator.
	Tool interface {
		Option
		forTool()
	}
	// Run is for a run.
	Run interface {
		Option
		forRun()
	}
	// Chain is for the chain decorator.
	Chain interface {
		Option
		forChain()
	}
	// Agent is for the agent decorator.
	Agent interface {
		Option
		forAgent()
	}
	// ToolAgent is for the agent on native tool calling.
	ToolAgent interface {
		Option
		forToolAgent()
	}
	// Schema is for making a schema.
	Schema interface {
		Option
		forSchema()
	}
)

// A Setting suits every wrapper. A constructor narrows it by its result type.
type Setting struct {
	change    change
	complaint string
}

func (s Setting) setting() Setting { return s }

func (Setting) forRetry()     {}
func (Setting) forModel()     {}
func (Setting) forTool()      {}
func (Setting) forRun()       {}
func (Setting) forChain()     {}
func (Setting) forAgent()     {}
func (Setting) forToolAgent() {}
func (Setting) forSchema()    {}

type change interface{ isChange() }

type changeOf[S any] func(*S)

func (changeOf[S]) isChange() {}

// Set returns an option that changes settings of type S.
func Set[S any](change func(*S)) Setting { return Setting{change: changeOf[S](change)} }

// Require marks the option as a bad argument unless ok. Constructors never
// panic, so the complaint becomes the error of the wrapper's first call.
func (s Setting) Require(ok bool, complaint string) Setting {
	if !ok {
		s.complaint = complaint
	}
	return s
}

// A List is a wrapper's options, in order. It is never changed in place.
type List []Setting

// ListOf leaves out nil options.
func ListOf[O Option](opts []O) List {
	list := make(List, 0, len(opts))
	for _, o := range opts {
		if Option(o) != nil {
			list = append(list, o.setting())
		}
	}
	return list
}

// With returns the list followed by more, which therefore win.
func (l List) With(more ...Setting) List { return slices.Concat(l, more) }

// Require returns the list with a complaint added, unless ok.
func (l List) Require(ok bool, complaint string) List {
	if ok {
		return l
	}
	return l.With(Setting{complaint: complaint})
}

// Err joins the complaints, and is nil if there are none.
func (l List) Err() error {
	var complaints []error
	for _, s := range l {
		if s.complaint != "" {
			complaints = append(complaints, errors.New("redraft: "+s.complaint))
		}
	}
	return errors.Join(complaints...)
}

// Apply returns the settings as the list's options for an S change them.
func Apply[S any](settings S, l List) S {
	for _, s := range l {
		if change, ok := s.change.(changeOf[S]); ok {
			changed := settings // so that only an option that suits costs an allocation
			change(&changed)
			settings = changed
		}
	}
	return settings
}

// As hands the list on to a wrapper that takes options of type O.
func As[O Option](l List) []O {
	opts := make([]O, len(l))
	for i, s := range l {
		opts[i] = Option(s).(O)
	}
	return opts
}
