package main

import (
	"cmp"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/redraft-go/redraft/adapters/gateway"
	"github.com/redraft-go/redraft/adapters/httpproblem"
	"github.com/redraft-go/redraft/adapters/spec"
	"github.com/redraft-go/redraft/internal/text/quote"
	"github.com/redraft-go/redraft/internal/text/spell"
	"github.com/redraft-go/redraft/internal/wire/format"
	"github.com/redraft-go/redraft/middleware/problem"
)

// specHeader names the spec that a request's reply must pass.
const specHeader = "Redraft-Spec"

// A specSet holds a folder's specs by their names.
type specSet map[string]*spec.Spec

func (set specSet) names() []string { return slices.Sorted(maps.Keys(set)) }

// loadFolder loads each YAML and JSON file directly in a folder, but for the schemas among them.
func (l *specLoader) loadFolder(folder string) (specSet, error) {
	entries, err := os.ReadDir(folder)
	if err != nil {
		return nil, err
	}
	set, files := specSet{}, map[string]string{}
	var faults []error
	for _, entry := range entries {
		isSpecFile := slices.Contains([]string{".yaml", ".yml", ".json"}, strings.ToLower(filepath.Ext(entry.Name())))
		if !isSpecFile || entry.IsDir() || strings.HasPrefix(entry.Name(), ".") {
			continue
		}
		file := filepath.Join(folder, entry.Name())
		l.lacksJudge = false
		s, err := l.load(file)
		switch {
		case errors.Is(err, spec.ErrOnlySchema):
		case err != nil:
			faults = append(faults, err)
		case l.lacksJudge:
			faults = append(faults, fmt.Errorf("%s: %w, and the proxy has no credentials of its own", file, errNoJudge))
		case set[s.Name()] != nil:
			faults = append(faults, fmt.Errorf("%s and %s are both named %q", files[s.Name()], file, s.Name()))
		default:
			set[s.Name()], files[s.Name()] = s, file
		}
	}
	if len(set)+len(faults) == 0 {
		return nil, fmt.Errorf("%s has no spec in a .yaml, .yml or .json file", folder)
	}
	return set, errors.Join(faults...)
}

// pick gives each request the spec that its header names. One that cannot get it is
// refused, even by an empty set, since the caller would take the reply for checked. An audit only logs that.
func (set specSet) pick(next http.Handler, audit bool, logger *slog.Logger) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, req *http.Request) {
		// Many add an X- by habit.
		named := slices.Compact(slices.Concat(req.Header.Values(specHeader), req.Header.Values("X-"+specHeader)))
		if len(named) == 0 {
			next.ServeHTTP(w, req)
			return
		}
		ctx := req.Context()
		s, refusal := set.specFor(req, strings.Join(named, ", "))
		switch {
		case refusal == nil:
			ctx = gateway.Expect(ctx, s)
		case audit:
			logger.Warn("redraft would refuse", "reason", refusal.Detail)
		default:
			refusal.Status = http.StatusBadRequest
			refusal.Extensions = map[string]any{"error": map[string]string{"message": "redraft: " + refusal.Detail}} // where SDKs look
			httpproblem.Write(w, refusal)
			return
		}
		req = req.Clone(ctx)
		req.Header.Del(specHeader) // it is for the proxy, not the provider
		req.Header.Del("X-" + specHeader)
		next.ServeHTTP(w, req)
	})
}

func (set specSet) specFor(req *http.Request, name string) (*spec.Spec, *problem.Problem) {
	const nameBytes = 100
	if set[name] == nil {
		name = quote.Clip(name, nameBytes)
		advice := cmp.Or(spell.Suggest(name, set.names()), "; the proxy reads them from its -specs folder")
		return nil, problem.New(problem.InvalidInput, "There is no spec "+quote.String(name)+advice, "Correct the "+specHeader+" header.")
	}
	// The gateway would let a list of models pass. But a success under this header says that its body passed the spec.
	if req.Method != http.MethodPost || format.ForPath(req.URL.Path) == nil {
		return nil, problem.New(problem.InvalidInput, "A spec can be checked only on a POST to a chat endpoint, such as /chat/completions, /responses or /messages.",
			"Send this request without the "+specHeader+" header.")
	}
	return set[name], nil
}
