package results

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"strconv"

	"github.com/redraft-go/redraft/cmd/redraft/internal/input"
	"github.com/redraft-go/redraft/internal/text/quote"
	"github.com/redraft-go/redraft/middleware/retry"
)

// The labels of a report in the journal.
const (
	LabelID    = "id"
	LabelInput = "input" // the input's key
	LabelSpec  = "spec"  // the spec's fingerprint
	LabelModel = "model"
	// LabelJudgeTokens is there because a report's usage leaves a judge's out.
	LabelJudgeTokens = "judge_tokens"
	// LabelRefused marks a request that the provider refused as invalid, with a hash of the settings that it was sent under.
	LabelRefused = "refused"
)

// A Key is a hash of an input's id and prompt, by which its reports are found.
type Key [16]byte

// KeyOf hashes the data.
func KeyOf(data []byte) Key {
	sum := sha256.Sum256(data)
	return Key(sum[:len(Key{})])
}

// String writes the key in hexadecimal.
func (k Key) String() string { return hex.EncodeToString(k[:]) }

// MarshalText writes what String does.
func (k Key) MarshalText() ([]byte, error) { return []byte(k.String()), nil }

// UnmarshalText reads what MarshalText wrote.
func (k *Key) UnmarshalText(text []byte) error {
	if hex.DecodedLen(len(text)) != len(k) {
		return errors.New("an input's key has the wrong length")
	}
	_, err := hex.Decode(k[:], text)
	return err
}

// A State is how far an input has come.
type State uint8

// The states.
const (
	Unasked  State = iota
	CutShort       // the run was stopped, or reached its token limit, during the call
	Errored        // a provider's error or a broken check ended the call
	Refused        // likewise, and the provider called the request invalid, as when it is too long
	Rejected       // the loop gave up on the output
	Final          // likewise, and no attempt may follow
	Accepted

	stateBits = 3
)

// Finished means that the input has its verdict. An error is none.
func (s State) Finished() bool { return s >= Rejected }

// StateOf returns the state in which a report leaves its input.
func StateOf(r *retry.Report) State {
	switch {
	case r.Stop == retry.StopAccepted:
		return Accepted
	case r.Stop == retry.StopFinal:
		return Final
	case r.Cause.Kind == "canceled" || r.Cause.Kind == "token_limit":
		return CutShort
	case r.Stop == retry.StopError && r.Labels[LabelRefused] != "":
		return Refused
	case r.Stop == retry.StopError:
		return Errored
	}
	return Rejected
}

// An Item is an input as the folder stores it.
type Item struct {
	// Line is where the input starts in its file, or its place among a folder's files.
	Line int `json:"line"`
	// Text is the input as JSON, unless it has a fault.
	Text string `json:"text"`
	Key  Key    `json:"key,omitzero"`
	// Fault says why the input cannot be asked about. It then has no Key.
	Fault string `json:"fault,omitempty"`
}

// An Entry is an input with its latest report.
type Entry struct {
	Item
	// Input is zero if the item has a fault.
	input.Input
	// Position finds the entry again with At, as long as the folder stays open.
	Position int64
	State    State
	// Report is nil if the input was never asked about.
	Report *retry.Report
	// IsOfThisRun means that the report was added since the folder was opened.
	IsOfThisRun bool
}

// Output returns that of the best attempt, accepted or not.
func (e Entry) Output() string {
	best, _ := e.Report.Best()
	return best.Output
}

// Tokens counts all that were spent on the input.
func (e Entry) Tokens() int {
	if e.Report == nil {
		return 0
	}
	return e.Report.Usage.TotalTokens + JudgeTokens(e.Report)
}

// JudgeTokens counts those that a report's judges spent.
func JudgeTokens(r *retry.Report) int {
	n, _ := strconv.Atoi(r.Labels[LabelJudgeTokens]) // none is zero
	return n
}

// IDLabel returns an input's id as its reports hold it.
func IDLabel(in input.Input) string {
	const mostBytes = 200
	return quote.Clip(in.IDText(), mostBytes)
}

// Name returns what a person knows an entry by: its id, or else its line.
func (e Entry) Name() string { return cmp.Or(IDLabel(e.Input), fmt.Sprint("line ", e.Line)) }
