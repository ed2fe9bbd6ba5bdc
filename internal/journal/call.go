package journal

import (
	"cmp"
	"strings"
	"sync/atomic"

	"github.com/redraft-go/redraft/internal/text/quote"
)

// resultBytes is how much of a result is kept, to tell a model that makes the call again.
const resultBytes = 500

// A Place is where a call is made. Any of its fields may be nil.
type Place struct {
	// Attempt is that of the innermost wrapper around the call.
	Attempt *Tracker
	// Reply is the model's reply that holds the call.
	Reply *Reply
	// Within is the try of another tool that makes the call.
	Within *Try
}

// A Call is one call of a wrapped tool, from the moment that its arguments are known.
// It belongs to one goroutine, and ends with End.
type Call struct {
	// Key is the same for as long as the call is one and the same purchase.
	Key string

	journal  *Journal
	place    Place
	tool     Promise
	name     string // in upper case, as an executor matches it
	id       Fingerprint
	chosenAt int // as Reply's
	// giveBack frees the key for the next such call, and keep uses it up.
	giveBack, keep func()
	// before is what the gates had said before this call claimed a yes, or nil.
	before *approval
	hasKey atomic.Bool // the tool has asked for Key
}

// Begin enters a call, whose arguments are as they will run. The error is ErrFull.
// Outside a run j is nil, and nothing is known of other calls.
func (j *Journal) Begin(name, arguments string, tool Promise, place Place) (*Call, error) {
	if j == nil {
		j = &Journal{}
	}
	c := &Call{journal: j, place: place, tool: tool, id: CallKey(strings.ToUpper(name), arguments), giveBack: func() {}, keep: func() {}}
	if tool.HasEffects() && !j.hasRoomFor(c.id) {
		return nil, ErrFull
	}
	c.name, c.chosenAt = strings.ToUpper(strings.TrimRight(name, Layer)), j.clock()
	place.Reply.change(func() {
		now := c.chosenAt
		place.Reply.chosenAt = cmp.Or(place.Reply.chosenAt, &now)
		c.chosenAt = *place.Reply.chosenAt
	})
	c.chooseKey()
	return c, nil
}

func (j *Journal) clock() int {
	j.mu.Lock()
	defer j.mu.Unlock()
	return j.unsure.Clock
}

func (j *Journal) hasRoomFor(id Fingerprint) bool {
	j.mu.Lock()
	defer j.mu.Unlock()
	_, wasGated := j.approvals[id]
	_, isUnsure := j.unsure.Calls[id]
	return (wasGated || isUnsure || len(j.approvals)+len(j.unsure.Calls) < MostCalls) && j.keys.hasRoomFor(id)
}

// chooseKey gives a call the key of an earlier one if it is that call once more, and else a key of its own.
func (c *Call) chooseKey() {
	j, k := c.journal, &c.journal.keys
	if c.place.Within != nil {
		k = &c.place.Within.keys
	}
	isRepeat := c.place.Within == nil && j.takeRepeat(c.name)
	if first, ok := c.place.Reply.first(c.id); ok { // one reply holds it twice
		c.Key = first.Key
		return
	}
	at := keyedCall{k, c.id}
	n, giveBack, isReplay := c.place.Attempt.takeReplay(at)
	latest, hasLatest := k.latest(c.id)
	switch {
	case isReplay: // a rejected attempt made it, and the loop has started again
	case isRepeat && hasLatest: // the model made it again in answer to feedback
		n, giveBack = latest, func() { j.ExpectRepeats(c.name, 1) }
	default:
		n = k.take(c.id)
		giveBack = func() { k.release(c.id, n) }
	}
	c.Key, c.giveBack = k.name(c.id, n), giveBack
	c.keep = func() { c.place.Attempt.noteSuccess(at, n) }
}

// An Objection says why a call must not run.
type Objection int

// The objections.
const (
	None Objection = iota
	// AfterRefusal is for a call that follows a refused one in its reply. The model
	// may have counted on that one, as in shipping what it has just charged for.
	AfterRefusal
	// Refused is for a call that a gate has turned down before. Its text is the reason.
	Refused
	// Twice is for a call that has just succeeded in the same reply. Its text is that result.
	Twice
	// Unsure is for a call that may have run, while no call could have checked since.
	Unsure
	// Spent is for a call whose approval has served an earlier one. Its text is that call's result.
	Spent
	// MayBeSpent is Spent where it is not known what the earlier call did.
	MayBeSpent
)

// Objection returns why the call must not even be put to the gates, or None.
func (c *Call) Objection() (objection Objection, text string) {
	first, isTwice := c.place.Reply.first(c.id)
	isAfterRefusal := c.place.Reply.hasRefused()
	c.journal.mu.Lock()
	defer c.journal.mu.Unlock()
	refusal := c.journal.approvals[c.id].Refusal
	switch {
	case isAfterRefusal:
		// That stops an idempotent tool too, since it may be one that pays under a key.
		return AfterRefusal, ""
	case refusal != nil:
		return Refused, *refusal
	case c.tool.Idempotent:
		// It is safe to run: it only reads, or its service knows the key.
	case isTwice:
		return Twice, first.Result
	case c.journal.unsure.has(c.id):
		return Unsure, ""
	}
	return None, ""
}

// Approve takes the gates' yes for this call, and objects if it is not this call's to take.
//
// A gate may file its decisions by the arguments, and so say yes for ever. A second
// yes therefore counts only if the gate has kept the second call waiting first.
func (c *Call) Approve() (objection Objection, text string) {
	if c.before != nil { // this is a later try
		return None, ""
	}
	c.changeApproval(func(a *approval) {
		// Under its own key an idempotent call is still the one that was approved.
		isAnother := !c.tool.Idempotent || (a.Done || c.tool.UsesKey()) && a.Served != c.Key
		if a.Served != "" && isAnother && a.Waited != c.Key {
			objection, text = MayBeSpent, a.Result
			if a.Done {
				objection = Spent
			}
			return
		}
		before := *a
		c.before, a.Served, a.Waited = &before, c.Key, ""
	})
	return objection, text
}

// Wait notes that a gate has said neither yes nor no.
func (c *Call) Wait() {
	c.returnApproval()
	c.changeApproval(func(a *approval) { a.Waited = c.Key })
}

// Refuse notes a gate's no, which is final.
func (c *Call) Refuse(reason string) {
	c.returnApproval()
	reason = quote.Clip(reason, resultBytes)
	c.changeApproval(func(a *approval) { a.Refusal = &reason })
}

// returnApproval leaves a yes unspent, for when the call is made again under its key.
func (c *Call) returnApproval() {
	if c.before != nil {
		c.changeApproval(func(a *approval) { *a = *c.before })
		c.before = nil
	}
}

func (c *Call) changeApproval(change func(*approval)) {
	j := c.journal
	j.mu.Lock()
	defer j.mu.Unlock()
	a := j.approvals[c.id]
	change(&a)
	if a == (approval{}) {
		delete(j.approvals, c.id)
	} else {
		put(&j.approvals, c.id, a)
	}
}

// An Ending is how a call ended.
type Ending struct {
	Outcome Outcome
	// Result counts only if the call Ran.
	Result string
	// Reported narrows MayHaveRun to a tool that came to its end, and gave an error of no known kind.
	Reported bool
	// Refused means that a gate turned the call down, be it the tool's own or one behind a decorator.
	Refused bool
}

// End records what the call did.
func (c *Call) End(e Ending) {
	reply := c.place.Reply
	reply.change(func() { reply.refused = reply.refused || e.Refused })
	isRead := c.tool.Idempotent && !c.hasKey.Load()
	c.noteOutcome(e, isRead)
	if e.Outcome == MayHaveRun && c.before != nil && !c.tool.Idempotent && !c.hasKey.Load() {
		// Nothing would tell a repeat of this call from a second payment, so its yes is spent.
		// The next such call has another name, under which a gate can be asked afresh.
		c.keep()
		c.changeApproval(func(a *approval) { a.Done, a.Result = false, "" })
		return
	}
	if e.Outcome != Ran || isRead { // a read leaves no trace, so polling takes no room
		c.giveBack()
		c.returnApproval()
		return
	}
	c.keep()
	result := quote.Clip(e.Result, resultBytes)
	reply.change(func() { put(&reply.made, c.id, madeCall{Key: c.Key, Result: result}) })
	if c.before != nil {
		c.changeApproval(func(a *approval) { a.Done, a.Result = true, strings.Clone(result) })
	}
}

func (c *Call) noteOutcome(e Ending, isRead bool) {
	// The model does not see what a tool's own calls have found.
	isModels := c.place.Within == nil || c.place.Reply != nil
	c.journal.mu.Lock()
	defer c.journal.mu.Unlock()
	unsure := &c.journal.unsure
	switch {
	case e.Outcome == MayHaveRun && !c.tool.Idempotent:
		unsure.add(c.id, e.Reported)
	case e.Outcome == Ran:
		delete(unsure.Calls, c.id)
		if isModels {
			unsure.noteSuccess(c.chosenAt, isRead)
		}
	}
}

// A Try is one run of a call's tool, or one asking of its gates. It is safe for concurrent use.
type Try struct {
	// call is nil for a gate.
	call *Call
	// keys names the calls that the tool makes to other tools. They differ from each
	// other, or a service would skip the second. But the next try gets the same
	// keys for the same calls, or a retry would pay again.
	keys  keys
	wrote atomic.Bool
}

// Try begins a run of the tool.
func (c *Call) Try() *Try { return &Try{call: c, keys: keys{id: c.Key}} }

// ForGate returns what a gate gets in place of a Try. To it the key is only the call's name.
func (c *Call) ForGate() *Try { return &Try{keys: keys{id: c.Key}} }

// Key returns the call's key, or "" for a nil Try. A tool that asks for it is
// known to have side effects from then on, and so is each tool that it runs inside.
func (t *Try) Key() string {
	if t == nil {
		return ""
	}
	for asker := t; asker != nil && asker.call != nil; asker = asker.call.place.Within {
		asker.call.hasKey.Store(true)
		asker.call.tool.usesKey.Store(true)
	}
	return t.keys.id
}

// NoteWrite records that a request of the tool has changed something. t may be nil.
func (t *Try) NoteWrite() {
	if t != nil {
		t.wrote.Store(true)
	}
}

// Wrote reports whether NoteWrite was called.
func (t *Try) Wrote() bool { return t.wrote.Load() }
