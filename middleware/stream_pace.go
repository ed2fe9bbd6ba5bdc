package middleware

import "time"

// Each partial value is made afresh from all the text so far, so that it shares
// nothing with another. One for every chunk would take quadratic work, so they
// are paid for, in bytes of that text or in time spent waiting for the model.
const (
	// freeBytes gives a reply of a kilobyte or two a value for every chunk, however fast it comes.
	freeBytes = 512 << 10
	// bytesEarned is what each byte of the reply adds to that.
	bytesEarned = 16
	// restFactor lets a value be made anyway, once the work has rested that many
	// times as long as the last one took. A real model is seldom faster.
	restFactor = 20
)

// A pace says when the next partial value of one reply may be made. It keeps
// their work linear in the reply's length and duration. The zero pace is ready.
type pace struct {
	spent  int
	rested time.Time
}

// wait returns how long to wait before making a value of size bytes of text.
// It is not positive if there is no need to.
func (p *pace) wait(size int) time.Duration {
	if p.affords(size) {
		return 0
	}
	return time.Until(p.rested)
}

// made records a value whose making began at start.
func (p *pace) made(size int, start time.Time) {
	if p.affords(size) {
		p.spent += size
	}
	p.rested = time.Now().Add(restFactor * time.Since(start))
}

func (p *pace) affords(size int) bool { return p.spent+size <= freeBytes+bytesEarned*size }
