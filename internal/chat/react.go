package chat

import (
	"regexp"
	"slices"
	"strings"
)

var (
	reActAction = regexp.MustCompile(`(?i)Action:\s*(.+?)\s*Action\s+Input:`)
	// reActLabel matches whatever ends an action's input or its observation.
	reActLabel = regexp.MustCompile(`(?i)\n\s*(?:Observation|Thought|Final Answer|AI):`)
)

// ObservationLabel comes before a tool's result in a ReAct agent's text.
const ObservationLabel = "Observation:"

// InReAct returns the calls that a ReAct agent's prompt or reply holds.
//
// A result is known only if one observation follows its call. With more, the
// model or the tool has written the label too, and nothing tells which is real.
func InReAct(text string) []Use {
	var uses []Use
	actions := reActAction.FindAllStringSubmatchIndex(text, -1)
	for i, at := range actions {
		rest := text[at[1]:]
		if i+1 < len(actions) {
			rest = text[at[1]:actions[i+1][0]]
		}
		use := Use{Call: Call{Name: text[at[2]:at[3]], Arguments: upToLabel(rest)}}
		if strings.Count(rest, ObservationLabel) == 1 {
			_, observed, _ := strings.Cut(rest, ObservationLabel)
			use.Result = upToLabel(observed)
		}
		uses = append(uses, use)
	}
	return uses
}

func upToLabel(text string) string {
	if at := reActLabel.FindStringIndex(text); at != nil {
		text = text[:at[0]]
	}
	return strings.TrimSpace(text)
}

// pastAnAction matches a ReAct reply that has gone on from an action to its result, or to an answer.
var pastAnAction = regexp.MustCompile(`(?i)Observation:|Final Answer ?:|answer is:|(?-i:\bAI:)`)

// NewActions returns the actions that a ReAct reply chose. Those in an answer are
// only a recap of what ran, and so is one that was cut off while it copied a past one.
func NewActions(reply string, past []Use) []Call {
	if pastAnAction.MatchString(reply) {
		return nil
	}
	var calls []Call
	for _, action := range InReAct(reply) {
		isCopied := func(use Use) bool {
			return SameTool(use.Name, action.Name) && strings.HasPrefix(use.Arguments, action.Arguments)
		}
		if !slices.ContainsFunc(past, isCopied) {
			calls = append(calls, action.Call)
		}
	}
	return calls
}
