package ground

import (
	"slices"
	"sync"

	"github.com/redraft-go/redraft/internal/jsontree"
)

// A Claim is a value of an output that a check has found in a source.
type Claim struct {
	Path string
	// Value is nil for a quotation in prose.
	Value *jsontree.Value
	// Quoted is the place of a quotation. It is nil for a value, whose places Find gives.
	Quoted *Place
}

// A Search is all that the checks of one output found in one source, which may be nothing.
type Search struct {
	Source *Source
	Claims []Claim
}

// Notes gathers the searches of one output's checks. It is safe for concurrent
// use, and a nil one keeps nothing.
type Notes struct {
	mu       sync.Mutex
	searches []Search
}

// Add notes that a source was searched. Sources with the same texts count as one.
func (n *Notes) Add(source *Source, claims []Claim) {
	if n == nil {
		return
	}
	n.mu.Lock()
	defer n.mu.Unlock()
	for i, known := range n.searches {
		if slices.Equal(known.Source.given, source.given) {
			n.searches[i].Claims = slices.Concat(known.Claims, claims)
			return
		}
	}
	n.searches = append(n.searches, Search{source, claims})
}

// Searches returns them in the order of the checks.
func (n *Notes) Searches() []Search {
	n.mu.Lock()
	defer n.mu.Unlock()
	return slices.Clone(n.searches)
}
