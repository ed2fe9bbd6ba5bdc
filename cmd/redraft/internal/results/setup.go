package results

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"

	"github.com/redraft-go/redraft/adapters/spec"
)

// format is the version of the folder. Version 1 had no list of inputs.
const format = 2

// A Setup is what the latest run in a folder was given. It is the first line of the list of inputs.
type Setup struct {
	Format int `json:"redraft_batch"`
	// Inputs names the file, and the share of it.
	Inputs string `json:"inputs,omitempty"`
	// Model tells apart the models and settings whose answers must not be mixed.
	Model string `json:"model"`
	// RetryModel is the second model of a cascade, if there is one.
	RetryModel string `json:"retry_model,omitempty"`
	// Name and Fingerprint are the spec's.
	Name        string   `json:"name"`
	Fingerprint string   `json:"fingerprint"`
	Spec        SpecCopy `json:"spec,omitzero"`
	// Fields are those that the prompt shows, for Input.Sources. It is empty if the prompt shows the whole input.
	Fields []string `json:"fields,omitempty"`
	// IsText means that the spec has no schema, so that an output is a text even if it looks like JSON.
	IsText bool `json:"is_text,omitempty"`
	// CSV means that the results are also written as a sheet, with these Columns.
	CSV     bool       `json:"csv,omitempty"`
	Columns [][]string `json:"columns,omitempty"`
}

func readSetup(inputs *os.File) (Setup, error) {
	var s Setup
	if err := json.NewDecoder(readerAt(inputs, 0)).Decode(&s); err != nil {
		return s, fmt.Errorf("%s is damaged (%w); run the batch again to mend it", inputs.Name(), err)
	}
	if s.Format > format {
		return s, fmt.Errorf("%s was written by a later release of redraft", inputs.Name())
	}
	return s, nil
}

// ErrNoSpec is the error for a folder that holds no copy of its spec.
var ErrNoSpec = errors.New("the folder has no copy of its spec; run the batch again to add one")

// Spec loads the spec as the folder's latest run read it.
func (f *Folder) Spec(loader spec.Loader) (*spec.Spec, error) {
	if f.Setup.Spec.Name == "" {
		return nil, ErrNoSpec
	}
	return loader.Load(f.Setup.Spec, f.Setup.Spec.Name)
}
