package main

import (
	"fmt"
	"io/fs"
	"os"
	"time"

	"github.com/redraft-go/redraft/cmd/redraft/internal/batch"
	"github.com/redraft-go/redraft/internal/text"
)

// A progressMeter shows a batch's progress on standard error: on one line that
// changes if that is a terminal, and else on a new line now and then.
type progressMeter struct {
	console        *console
	quiet, inPlace bool
	started, shown time.Time
	// width is that of the line that has not been ended, or zero.
	width int
}

func newProgressMeter(c *console, quiet bool) *progressMeter {
	m := &progressMeter{console: c, quiet: quiet}
	if file, ok := c.stderr.(*os.File); ok {
		info, err := file.Stat()
		m.inPlace = err == nil && info.Mode()&fs.ModeCharDevice != 0
	}
	return m
}

func (m *progressMeter) show(p batch.Progress) {
	interval := 10 * time.Second
	if m.inPlace {
		interval = 100 * time.Millisecond
	}
	switch {
	case m.quiet:
	case p.Done == 0:
		m.started, m.shown = time.Now(), time.Now()
		fmt.Fprintf(m.console.stderr, "%s to ask about, %d finished earlier\n", text.Count(p.Total, "input"), p.Earlier)
	case p.Done == p.Total || time.Since(m.shown) >= interval:
		m.shown = time.Now()
		m.print(p)
	}
}

func (m *progressMeter) print(p batch.Progress) {
	line := fmt.Sprintf("%d of %d done, %d accepted, %s", p.Done, p.Total, p.Accepted, text.Count(p.Tokens, "token"))
	if p.Done < p.Total {
		left := time.Since(m.started) / time.Duration(p.Done) * time.Duration(p.Total-p.Done)
		line += fmt.Sprintf(", about %s left", left.Round(time.Second))
	}
	if !m.inPlace {
		fmt.Fprintln(m.console.stderr, line)
		return
	}
	m.width = max(m.width, len(line))
	fmt.Fprintf(m.console.stderr, "\r%-*s", m.width, line)
}

func (m *progressMeter) warn(err error) {
	m.endLine()
	m.console.warn(err)
}

func (m *progressMeter) endLine() {
	if m.width > 0 {
		fmt.Fprintln(m.console.stderr)
		m.width = 0
	}
}
