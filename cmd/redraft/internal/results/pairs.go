package results

import (
	"context"
	"crypto/sha256"
	"fmt"
)

// An answer is what a comparison keeps of one input of a run.
type answer struct {
	name, id string
	// content stands for the input's fields, whatever prompt they filled.
	content [sha256.Size]byte
	// output is the model's own, whatever a person made of it.
	output             string
	isAccepted, isSure bool
	tokens             int
	// expected and reviewed are JSON, or empty.
	expected, reviewed string
}

// readAnswers reads a run, which has a folder for each of its shards. It leaves out the inputs
// that have no verdict, since an outage says nothing of a model or a prompt. A request that
// the provider called invalid, as when a new prompt is too long, counts as rejected.
func readAnswers(ctx context.Context, paths []string) ([]*answer, error) {
	var answers []*answer
	for _, path := range paths {
		decisions, err := readDecisions(path)
		if err != nil {
			return nil, err
		}
		folder, err := Open(ctx, path)
		if err != nil {
			return nil, err
		}
		err = folder.Each(func(e Entry) error {
			if e.State.Finished() || e.State == Refused {
				answers = append(answers, answerOf(e, decisions))
			}
			return nil
		})
		folder.Close()
		if err != nil {
			return nil, err
		}
	}
	return answers, nil
}

func answerOf(e Entry, decisions *Decisions) *answer {
	a := &answer{
		name: e.Name(), id: e.IDText(), content: sha256.Sum256(fmt.Appendf(nil, "%q", e.Sources(nil))),
		output: e.Output(), isAccepted: e.State == Accepted, tokens: e.Tokens(), reviewed: decisions.Value(e.Key),
	}
	a.isSure = a.isAccepted && len(e.Report.Doubts()) == 0
	if e.IsLabelled() {
		a.expected = e.Expected.JSON()
	}
	return a
}

// pairUp finds each input of the first run in the second: by its fields, or else by an id that no other input has.
func pairUp(first, second []*answer) [][2]*answer {
	byContent := map[[sha256.Size]byte][]*answer{}
	byID, idUses := map[string]*answer{}, map[string]int{}
	for _, b := range second {
		byContent[b.content] = append(byContent[b.content], b)
		byID[b.id] = b
		idUses[b.id]++
	}
	for _, a := range first {
		idUses[a.id]++
	}
	var pairs [][2]*answer
	for _, a := range first {
		same := byContent[a.content]
		switch {
		case len(same) > 0:
			pairs, byContent[a.content] = append(pairs, [2]*answer{a, same[0]}), same[1:]
		case a.id != "" && idUses[a.id] == 2 && byID[a.id] != nil:
			pairs = append(pairs, [2]*answer{a, byID[a.id]})
		}
	}
	return pairs
}
