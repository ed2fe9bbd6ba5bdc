package journal

// unsureCalls holds the calls that may have run, and tells which of them a later
// call could have checked. Its JSON is a part of Saved.
type unsureCalls struct {
	// Clock counts the calls that have ended so. It orders them with the replies.
	Clock int                        `json:"clock,omitempty"`
	Calls map[Fingerprint]unsureCall `json:"calls,omitempty"`
	// Read is the latest clock at which the model chose a read that then succeeded.
	// Succeeded is the same for any call.
	Read      int `json:"read,omitempty"`
	Succeeded int `json:"succeeded,omitempty"`
}

type unsureCall struct {
	At int `json:"at"`
	// Reported is Ending's.
	Reported bool `json:"reported,omitempty"`
}

func (u *unsureCalls) add(id Fingerprint, reported bool) {
	u.Clock++
	put(&u.Calls, id, unsureCall{At: u.Clock, Reported: reported})
}

// noteSuccess takes the clock at which the model chose the call. One that it chose
// before it knew of a failure, as in the same reply, is no check on that failure.
func (u *unsureCalls) noteSuccess(chosenAt int, isRead bool) {
	u.Succeeded = max(u.Succeeded, chosenAt)
	if isRead {
		u.Read = max(u.Read, chosenAt)
	}
}

// has reports whether the call may have run, and nothing since could have checked.
//
// After a payment has timed out, only a read can tell whether it was made: a mail that
// is sent next cannot. But a tool that reported its own failure, as a test run does,
// may be called again once any other call has succeeded, such as an edit.
func (u *unsureCalls) has(id Fingerprint) bool {
	call, ok := u.Calls[id]
	isChecked := u.Read >= call.At || call.Reported && u.Succeeded >= call.At
	return ok && !isChecked
}
