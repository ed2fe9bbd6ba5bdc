package middleware

import (
	"context"
	"io"
	"iter"

	"github.com/redraft-go/redraft/middleware/reports"
	"github.com/redraft-go/redraft/middleware/retry"
	"github.com/redraft-go/redraft/validators"
)

// Everything in this file stands for a name in package retry or package reports,
// which has its documentation. New code should use that name.

type (
	// Attempt is [retry.Attempt].
	Attempt = retry.Attempt
	// ContextObserver is [retry.ContextObserver].
	ContextObserver = retry.ContextObserver
	// EffectOption is [retry.EffectOption].
	EffectOption = retry.EffectOption
	// Event is [retry.Event].
	Event = retry.Event
	// EventType is [retry.EventType].
	EventType = retry.EventType
	// Feedback is [retry.Feedback].
	Feedback = retry.Feedback
	// Kind is [retry.Kind].
	Kind = retry.Kind
	// LoopOption is [retry.LoopOption].
	LoopOption = retry.LoopOption
	// Observer is [retry.Observer].
	Observer = retry.Observer
	// ObserverFunc is [retry.ObserverFunc].
	ObserverFunc = retry.ObserverFunc
	// ObserverOption is [retry.ObserverOption].
	ObserverOption = retry.ObserverOption
	// RejectedError is [retry.RejectedError].
	RejectedError = retry.RejectedError
	// Reply is [retry.Reply].
	Reply = retry.Reply
	// Report is [retry.Report].
	Report = retry.Report
	// Run is [retry.Run].
	Run = retry.Run
	// RunOption is [retry.RunOption].
	RunOption = retry.RunOption
	// StopReason is [retry.StopReason].
	StopReason = retry.StopReason
	// Usage is [retry.Usage].
	Usage = retry.Usage
	// Option is [retry.WrapperOption].
	Option = retry.WrapperOption
	// RetryOption is [retry.Option].
	RetryOption = retry.Option
	// Digest is [reports.Digest].
	Digest = reports.Digest
	// DigestRow is [reports.DigestRow].
	DigestRow = reports.DigestRow
	// DigestValue is [reports.DigestValue].
	DigestValue = reports.DigestValue
	// LogObserver is [reports.LogObserver].
	LogObserver = reports.LogObserver
	// ReportWriter is [reports.Writer].
	ReportWriter = reports.Writer
)

// These constants are package retry's.
const (
	CutOff            = retry.CutOff
	Refused           = retry.Refused
	EventStart        = retry.EventStart
	EventAttemptStart = retry.EventAttemptStart
	EventAttempt      = retry.EventAttempt
	EventWait         = retry.EventWait
	EventStop         = retry.EventStop
	KindLoop          = retry.KindLoop
	KindModel         = retry.KindModel
	KindTool          = retry.KindTool
	KindChain         = retry.KindChain
	KindAgent         = retry.KindAgent
	StopAccepted      = retry.StopAccepted
	StopInterim       = retry.StopInterim
	StopMaxRetries    = retry.StopMaxRetries
	StopFinal         = retry.StopFinal
	StopRepeated      = retry.StopRepeated
	StopSideEffect    = retry.StopSideEffect
	StopBudget        = retry.StopBudget
	StopLongWait      = retry.StopLongWait
	StopError         = retry.StopError
)

// ErrRejected is [retry.ErrRejected].
var ErrRejected = retry.ErrRejected

// Retry is [retry.Do].
func Retry(ctx context.Context, v validators.Validator, attempt func(ctx context.Context, feedback *Feedback) (Reply, error), opts ...RetryOption) (*Report, error) {
	return retry.Do(ctx, v, attempt, opts...)
}

// NewRun is [retry.NewRun].
func NewRun(ctx context.Context, opts ...RunOption) (context.Context, *Run) {
	return retry.NewRun(ctx, opts...)
}

// NewReportWriter is [reports.NewWriter].
func NewReportWriter(w io.Writer) *ReportWriter { return reports.NewWriter(w) }

// ReadReports is [reports.Read].
func ReadReports(r io.Reader) iter.Seq2[*Report, error] { return reports.Read(r) }

// Idempotent is [retry.Idempotent].
func Idempotent() EffectOption { return retry.Idempotent() }

// WithBestEffort is [retry.WithBestEffort].
func WithBestEffort() LoopOption { return retry.WithBestEffort() }

// WithMaxFeedbackBytes is [retry.WithMaxFeedbackBytes].
func WithMaxFeedbackBytes(n int) LoopOption { return retry.WithMaxFeedbackBytes(n) }

// WithMaxRetries is [retry.WithMaxRetries].
func WithMaxRetries(n int) Option { return retry.WithMaxRetries(n) }

// WithName is [retry.WithName].
func WithName(name string) LoopOption { return retry.WithName(name) }

// WithObserver is [retry.WithObserver].
func WithObserver(o Observer) ObserverOption { return retry.WithObserver(o) }

// WithRetryBudget is [retry.WithRetryBudget].
func WithRetryBudget(n int) RunOption { return retry.WithRetryBudget(n) }

// WithSalvage is [retry.WithSalvage].
func WithSalvage() LoopOption { return retry.WithSalvage() }

// WithTokenBudget is [retry.WithTokenBudget].
func WithTokenBudget(n int) RunOption { return retry.WithTokenBudget(n) }

// WithValidator is [retry.WithValidator].
func WithValidator(v validators.Validator) ModelOption { return retry.WithValidator(v) }
