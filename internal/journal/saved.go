package journal

import (
	"maps"
	"slices"

	"github.com/redraft-go/redraft/internal/chat"
)

// Saved is a Journal as a checkpoint holds it. Its JSON is a stored format.
type Saved struct {
	Run       string                   `json:"run"`
	Counts    map[Fingerprint]count    `json:"counts,omitempty"`
	Approvals map[Fingerprint]approval `json:"approvals,omitempty"`
	Unsure    unsureCalls              `json:"unsure,omitzero"`
	Repeats   map[string]int           `json:"repeats,omitempty"`

	// These are of the reply whose calls are pending.
	Made     map[Fingerprint]madeCall `json:"made,omitempty"`
	ChosenAt *int                     `json:"chosen_at,omitempty"`
	Refused  bool                     `json:"refused,omitempty"`
}

// Save returns a copy of the journal, as the calls at this place see it.
func (j *Journal) Save(place Place) Saved {
	saved := Saved{Run: j.keys.ownID(), Counts: map[Fingerprint]count{}}
	j.keys.mu.Lock()
	for id, c := range j.keys.counts {
		saved.Counts[id] = count{Next: c.Next, Free: slices.Clone(c.Free)}
	}
	j.keys.mu.Unlock()

	// What a rejected attempt did, and this one has not yet done again, must keep its key after a resume.
	place.Attempt.eachReplay(&j.keys, func(id Fingerprint, n int) {
		c := saved.Counts[id]
		c.Free = withNumber(c.Free, n)
		saved.Counts[id] = c
	})
	reply := place.Reply
	reply.change(func() {
		saved.Made, saved.ChosenAt, saved.Refused = maps.Clone(reply.made), reply.chosenAt, reply.refused
	})
	j.mu.Lock()
	defer j.mu.Unlock()
	saved.Approvals, saved.Unsure, saved.Repeats = maps.Clone(j.approvals), j.unsure, maps.Clone(j.repeats)
	saved.Unsure.Calls = maps.Clone(j.unsure.Calls)
	return saved
}

// Journal returns the journal that was saved. It takes over the maps of s.
func (s Saved) Journal() *Journal {
	return &Journal{keys: keys{id: s.Run, counts: s.Counts}, approvals: s.Approvals, unsure: s.Unsure, repeats: s.Repeats}
}

// Reply returns a new copy of the reply that was saved.
func (s Saved) Reply() *Reply {
	return &Reply{made: maps.Clone(s.Made), chosenAt: s.ChosenAt, refused: s.Refused}
}

// Enter records a call that was made before the journal was kept.
func (j *Journal) Enter(use chat.Use, tool Promise, outcome Outcome) {
	call, err := j.Begin(use.Name, use.Arguments, tool, Place{})
	if err != nil {
		return // the journal is full, and will let no further side effect run
	}
	if tool.Gated {
		call.Approve()
	}
	// Whether an idempotent tool took a key is not known. One that needed approval is taken to have.
	call.hasKey.Store(tool.Gated)
	call.End(Ending{Outcome: outcome, Result: use.Result})
}
