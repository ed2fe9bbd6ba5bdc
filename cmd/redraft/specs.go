package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/tmc/langchaingo/llms"

	"github.com/redraft-go/redraft/adapters/spec"
	"github.com/redraft-go/redraft/middleware"
	"github.com/redraft-go/redraft/validators"
)

// A specLoader loads the specs that a command is given.
type specLoader struct {
	allowCommands bool
	// judge is the model for judge criteria. Without one they load, but are broken checks.
	judge llms.Model
	// lacksJudge is set once a spec has needed one in vain.
	lacksJudge bool
}

func (l *specLoader) declareFlags(flags *flag.FlagSet) {
	flags.BoolVar(&l.allowCommands, "allow-commands", false, "let a spec's command criteria run programs, with your rights")
}

var errNoJudge = errors.New("the spec has a judge, which needs a model")

func (l *specLoader) load(name string) (*spec.Spec, error) { return l.loadFrom(disk{}, name) }

func (l *specLoader) loadFrom(fsys fs.FS, name string) (*spec.Spec, error) {
	s, err := spec.Loader{AllowCommands: l.allowCommands, Judge: l.makeJudge}.Load(fsys, filepath.ToSlash(name))
	return s, withCommandAdvice(err)
}

func withCommandAdvice(err error) error {
	if errors.Is(err, spec.ErrCommand) {
		return fmt.Errorf("%w\nif you trust the spec, give -allow-commands", err)
	}
	return err
}

func (l *specLoader) makeJudge(name, rubric string, threshold float64) validators.Validator {
	if l.judge != nil {
		return middleware.Judge(l.judge, name, rubric, threshold)
	}
	l.lacksJudge = true
	return validators.Func(func(context.Context, string) (validators.Verdict, error) { return validators.Verdict{}, errNoJudge })
}

// disk opens any path as the user typed it, which os.DirFS does not, so that errors name a file that way too.
type disk struct{}

func (disk) Open(name string) (fs.File, error) {
	file, err := os.Open(filepath.FromSlash(name))
	if err != nil {
		return nil, err
	}
	return file, nil
}
