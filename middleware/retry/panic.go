package retry

import (
	"context"
	"errors"

	"github.com/redraft-go/redraft/middleware/internal/check"
	"github.com/redraft-go/redraft/validators"
)

// panicked is the error that observers get for a call that never returned.
type panicked struct{ error }

func (p panicked) Unwrap() error { return p.error }

// guard does the call's work. If that panics or its goroutine exits, guard ends
// the open attempt and the call, so that spans close and a report is left. The
// panic then goes on, with its value and its stack.
func (c *call) guard(ctx context.Context, work func(context.Context, *call) (*Report, error)) (*Report, error) {
	returned := false
	defer func() {
		if returned {
			return
		}
		value := recover()
		err := panicked{errors.New("the call's goroutine exited")}
		if value != nil {
			err = panicked{check.Panicked("the call", value)}
		}
		if c.open != nil {
			c.open.end(c.open.marks, Reply{}, validators.Verdict{}, nil, err)
		}
		c.end(ctx, StopError, nil, err)
		if value != nil {
			panic(value)
		}
	}()
	report, err := work(ctx, c)
	returned = true
	return report, err
}
