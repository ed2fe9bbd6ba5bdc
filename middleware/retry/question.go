package retry

// A question is what one attempt asks of the model. It is the loop's one seam:
// it says what to ask next, and how the answer becomes an output to check.
type question interface {
	// feedback is nil for the first attempt.
	feedback() *Feedback
	output(answer string) string
}

// nextQuestion depends on the report alone, which is what lets a call resume from one.
func (l *loop[T]) nextQuestion(report *Report) question {
	rejected, ok := report.lastRejected()
	if !ok {
		return wholeOutput{}
	}
	return wholeOutput{newFeedback(rejected, l.FeedbackBytes)}
}

// wholeOutput asks for all of the output, so the answer is the output.
type wholeOutput struct{ told *Feedback }

func (w wholeOutput) feedback() *Feedback { return w.told }

func (wholeOutput) output(answer string) string { return answer }
