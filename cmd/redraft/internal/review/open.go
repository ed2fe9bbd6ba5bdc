package review

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"

	"github.com/redraft-go/redraft/adapters/spec"
	"github.com/redraft-go/redraft/cmd/redraft/internal/results"
	"github.com/redraft-go/redraft/internal/graph"
	"github.com/redraft-go/redraft/internal/graph/compiled"
	"github.com/redraft-go/redraft/internal/text"
	"github.com/redraft-go/redraft/internal/unwrap"
	"github.com/redraft-go/redraft/schema"
	"github.com/redraft-go/redraft/validators"
)

// A Config says what to review.
type Config struct {
	Folders []string
	// Spec may be nil. Loader then loads the copy that the folders hold, if they hold one.
	Spec   *spec.Spec
	Loader spec.Loader
	Warn   func(error)
}

// A Server is the page for one batch, as its folders were when it was opened.
type Server struct {
	config  Config
	mux     *http.ServeMux
	folders []*folder
	// unlisted counts the inputs that have no answer to review.
	unlisted int

	// mu guards the list and the folders' decisions.
	mu   sync.Mutex
	list *list
}

// A folder is one of the batch's folders, open for decisions.
type folder struct {
	*results.Folder
	decisions *results.Decisions
	views     *views
}

// Open reads the folders. The caller must close the server.
func Open(ctx context.Context, config Config) (*Server, error) {
	texts, err := results.NewTempFile("")
	if err != nil {
		return nil, err
	}
	s := &Server{config: config, list: &list{texts: texts}}
	s.mux = s.routes()
	for _, path := range config.Folders {
		if err := s.add(ctx, path); err != nil {
			return nil, errors.Join(err, s.Close())
		}
	}
	if len(s.list.rows) == 0 {
		return nil, errors.Join(fmt.Errorf("%s has no answer to review yet", s.Name()), s.Close())
	}
	slices.SortStableFunc(s.list.rows, func(a, b *row) int { return urgency[b.State] - urgency[a.State] })
	for i, r := range s.list.rows {
		r.Number = i + 1
	}
	if warning := s.warning(); warning != "" {
		config.Warn(errors.New(warning))
	}
	return s, nil
}

func (s *Server) add(ctx context.Context, path string) error {
	opened, err := results.Open(ctx, path)
	if err != nil {
		return err
	}
	decisions, err := results.OpenDecisions(path)
	if err != nil {
		opened.Close()
		return err
	}
	f := &folder{Folder: opened, decisions: decisions, views: &views{path: path, warn: s.config.Warn}}
	s.folders = append(s.folders, f)
	if err := s.adoptSpec(f); err != nil {
		return err
	}
	err = f.Each(func(e results.Entry) error {
		f.views.inputs++
		if e.Fault != "" || e.State == results.Unasked || e.State == results.CutShort {
			s.unlisted++
			return nil
		}
		return errors.Join(ctx.Err(), s.list.add(f, e))
	})
	if err == nil && !decisions.IsEmpty() {
		f.views.update() // The last review may have been killed before it wrote them.
	}
	return err
}

// adoptSpec takes the folder's spec if the server has none, and refuses a folder of another.
func (s *Server) adoptSpec(f *folder) error {
	if first := s.folders[0]; first.Setup.Fingerprint != f.Setup.Fingerprint {
		return fmt.Errorf("%s and %s were made with different specs; review one at a time", first.Path, f.Path)
	}
	if given := s.config.Spec; given != nil {
		if given.Fingerprint() != f.Setup.Fingerprint {
			return fmt.Errorf("%s was made with another prompt, schema or criteria than this spec has", f.Path)
		}
		return nil
	}
	var err error
	s.config.Spec, err = f.Spec(s.config.Loader)
	if errors.Is(err, results.ErrNoSpec) {
		return nil
	}
	return err
}

// Close brings the results up to date, and frees the folders.
func (s *Server) Close() error {
	var err error
	for _, f := range s.folders {
		err = errors.Join(err, f.views.close())
		f.decisions.Close()
		f.Close()
	}
	s.list.texts.Discard()
	return err
}

// Name names the folders.
func (s *Server) Name() string { return strings.Join(s.config.Folders, ", ") }

const noSpecAdvice = "This folder has no copy of its spec. To correct answers, start redraft review with -spec FILE."

// warning says what this review lacks, or is empty.
func (s *Server) warning() string {
	var sentences []string
	if s.config.Spec == nil {
		sentences = append(sentences, noSpecAdvice)
	}
	if s.unlisted > 0 {
		sentences = append(sentences, fmt.Sprintf("The list leaves out %s that the run could not use or has not reached.", text.Count(s.unlisted, "input")))
	}
	return strings.Join(sentences, " ")
}

type description struct {
	Name    string `json:"name"`
	Warning string `json:"warning"`
	// Schema is in one draft, whichever the spec's is in.
	Schema json.RawMessage `json:"schema,omitempty"`
}

func (s *Server) describe(*http.Request) (description, error) {
	d := description{Name: s.Name(), Warning: s.warning()}
	if declared, ok := unwrap.First[*schema.Schema, validators.Validator](s.config.Spec); ok {
		d.Schema = json.RawMessage(graph.Document(compiled.Of(declared).Graph.Root).JSON())
	}
	return d, nil
}
