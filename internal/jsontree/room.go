package jsontree

import "sync"

// A Room is the memory for one small tree, which is otherwise a third of what
// a short reply costs. A larger tree begins in it, and goes on in memory of its own.
type Room struct {
	values  [valuesInBlock]Value
	lists   [valuesInBlock]*Value
	pending [valuesInBlock / 2]*Value
	path    [8]Step
	used    int
}

var rooms = sync.Pool{New: func() any { return new(Room) }}

// NewRoom returns an empty room.
func NewRoom() *Room { return rooms.Get().(*Room) }

// Whole is the package's Whole in Strict mode, and may be called once. With a nil r it uses no room.
func (r *Room) Whole(text string) Parsed {
	if r == nil {
		return Whole(text, Strict)
	}
	p := parser{text: text, at: SkipSpace(text, 0), values: r.values[:], lists: r.lists[:], pending: r.pending[:0], path: r.path[:0]}
	p.Value = p.value()
	p.End, r.used = p.at, min(p.Count, valuesInBlock)
	return alone(text, p.Parsed)
}

// Free gives the room to another tree. No part of this one may be used after it.
func (r *Room) Free() {
	// The next tree needs zero values, and nothing may keep this text alive.
	clear(r.values[:r.used])
	clear(r.lists[:r.used])
	clear(r.pending[:])
	clear(r.path[:])
	rooms.Put(r)
}
