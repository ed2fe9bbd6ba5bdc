package results

import (
	"fmt"
	"strings"

	"github.com/redraft-go/redraft/internal/text"
	"github.com/redraft-go/redraft/middleware/reports"
	"github.com/redraft-go/redraft/middleware/retry"
)

// A Summary is the state of a whole job, with the work of every run so far.
type Summary struct {
	// Inputs counts them all. Those that no other count holds are still to be asked about.
	Inputs                                int
	Accepted, Rejected, Errored, Unusable int
	// Reviewed counts the answers that a person has settled, and Revived those of them that were dead letters.
	// The other counts are of the model's own answers.
	Reviewed, Revived int
	// Doubted counts the results that have a doubt.
	Doubted int
	// Refused counts those among Errored whose request the provider called invalid.
	Refused int
	// Gone counts the inputs in the journal that the file no longer has.
	Gone int
	// HasCSV means that the results were also written as a sheet.
	HasCSV bool
	// Stopped is why this run ended early, or nil.
	Stopped error

	// labelled counts the answered inputs with an expected value, and wrong those accepted with another.
	labelled, correct, wrong int
	usage                    retry.Usage
	judgeTokens              int
	digest                   reports.Digest
}

// Waiting counts the inputs that are still to be asked about.
func (s *Summary) Waiting() int { return s.Inputs - s.Accepted - s.Rejected - s.Errored - s.Unusable }

func (s *Summary) addTokens(r *retry.Report) {
	s.usage = s.usage.Add(r.Usage)
	s.judgeTokens += JudgeTokens(r)
}

func (s *Summary) add(r *retry.Report, st State, labelled, correct bool) {
	s.digest.Add(r)
	switch st {
	case Accepted:
		s.Accepted++
	case Errored:
		s.Errored++
	case Refused:
		s.Errored++
		s.Refused++
	default:
		s.Rejected++
	}
	// An error is not the model's answer, and would skew a comparison of two.
	if !labelled || !st.Finished() {
		return
	}
	s.labelled++
	if correct {
		s.correct++
	} else if st == Accepted {
		s.wrong++
	}
}

// String gives the counts, the tokens and the digest of each input's latest report.
func (s *Summary) String() string {
	var b strings.Builder
	fmt.Fprintf(&b, "%s: %d accepted, %d rejected", text.Count(s.Inputs, "input"), s.Accepted, s.Rejected)
	mention := func(n int, format string) {
		if n > 0 {
			fmt.Fprintf(&b, format, n)
		}
	}
	mention(s.Errored, ", %d ended in an error")
	mention(s.Unusable, ", %d unusable")
	mention(s.Waiting(), ", %d still to ask")
	mention(s.Doubted, "; %d with doubts")
	mention(s.Reviewed, "; %d reviewed")
	if s.labelled > 0 {
		share := 100 * float64(s.correct) / float64(s.labelled)
		fmt.Fprintf(&b, "\ncorrect: %d of %d (%.1f%%); %d accepted but wrong", s.correct, s.labelled, share, s.wrong)
	}

	tokens := s.usage.TotalTokens + s.judgeTokens
	fmt.Fprintf(&b, "\ntokens: %d (%d in", tokens, s.usage.InputTokens)
	mention(s.usage.CacheReadTokens, ", of which %d cached")
	fmt.Fprintf(&b, ", %d out", s.usage.OutputTokens)
	mention(s.judgeTokens, ", %d for judges")
	b.WriteString(")")
	if s.correct > 0 && s.labelled == s.Accepted+s.Rejected {
		mention(tokens/s.correct, "; %d per correct answer")
	}
	return b.String() + "\n\n" + s.digest.String()
}
