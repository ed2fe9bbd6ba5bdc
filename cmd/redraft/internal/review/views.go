package review

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"github.com/redraft-go/redraft/cmd/redraft/internal/results"
)

// views keeps a folder's results in step with its decisions. It is safe for concurrent use.
type views struct {
	path   string
	inputs int
	warn   func(error)
	// isStale means that there is a decision which no writing has begun to read.
	isStale atomic.Bool
	writing sync.Mutex
}

// update writes a small folder's results at once. It takes too long to write a large one's for
// each decision, so that waits in proportion to its size, and takes in the decisions made meanwhile.
func (v *views) update() {
	const fewInputs, waitForEach = 200, 2 * time.Millisecond
	wasStale := v.isStale.Swap(true)
	switch {
	case v.inputs <= fewInputs:
		v.writeOrRetry()
	case !wasStale:
		time.AfterFunc(time.Duration(v.inputs)*waitForEach, v.writeOrRetry)
	}
}

func (v *views) writeOrRetry() {
	const pause = 10 * time.Second
	err := v.write()
	if err != nil {
		time.AfterFunc(pause, v.writeOrRetry)
	}
	if err != nil && !errors.Is(err, results.ErrBusy) {
		v.warn(err)
	}
}

func (v *views) write() error {
	v.writing.Lock()
	defer v.writing.Unlock()
	if !v.isStale.Swap(false) {
		return nil
	}
	if err := results.Rewrite(context.Background(), v.path); err != nil {
		v.isStale.Store(true)
		return fmt.Errorf("the decisions are saved, but the results are not up to date: %w", err)
	}
	return nil
}

// close writes what is left to write, unless a run is at work, which reads the decisions when it ends.
func (v *views) close() error {
	err := v.write()
	v.isStale.Store(false) // A timer that is still set then does nothing.
	if errors.Is(err, results.ErrBusy) {
		return nil
	}
	return err
}
