package lcclient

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

// A Pace says when the next partial value of one reply may be made. It keeps
// their work linear in the reply's length and duration. The zero Pace is ready.
type Pace struct {
	spent  int
	rested time.Time
}

// Wait returns how long to wait before making a value of size bytes of text.
// It is not positive if there is no need to.
func (p *Pace) Wait(size int) time.Duration {
	if p.affords(size) {
		return 0
	}
	return time.Until(p.rested)
}

// Made records a value whose making began at start.
func (p *Pace) Made(size int, start time.Time) {
	if p.affords(size) {
		p.spent += size
	}
	p.rested = time.Now().Add(restFactor * time.Since(start))
}

func (p *Pace) affords(size int) bool { return p.spent+size <= freeBytes+bytesEarned*size }
