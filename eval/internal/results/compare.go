package results

import (
	"math"
	"math/rand/v2"
	"slices"
)

// An Estimate is a figure with its 95% interval. A ratio that has no meaning,
// such as one of two infinite costs, is NaN.
type Estimate struct{ Value, Low, High float64 }

// A Comparison sets one strategy against another, on the same tasks.
type Comparison struct {
	Correct          Estimate // difference
	Wrong            Estimate // difference
	Invalid          Estimate // ratio
	Tokens           Estimate // ratio
	TokensPerCorrect Estimate // ratio
	ExtraCost        Estimate // ratio of extra tokens per extra correct answer, counted from a base
}

// Compare sets a against b by a paired bootstrap: each resample draws tasks, and
// takes every strategy's outcome on them. The seed is fixed.
func Compare(a, b, base Series) Comparison {
	const resamples = 10_000
	random := rand.NewPCG(1, 2)
	rows := make([][3]Row, resamples)
	for r := range rows {
		for range a.Outcomes {
			i := random.Uint64() % uint64(len(a.Outcomes))
			rows[r][0].add(a.Outcomes[i])
			rows[r][1].add(b.Outcomes[i])
			rows[r][2].add(base.Outcomes[i])
		}
	}
	estimate := func(figure func(a, b, base Row) float64) Estimate {
		// A resample with no answer counts against the interval at both ends.
		lows, highs := make([]float64, resamples), make([]float64, resamples)
		for i, r := range rows {
			lows[i] = figure(r[0], r[1], r[2])
			highs[i] = lows[i]
			if math.IsNaN(lows[i]) {
				lows[i], highs[i] = 0, math.Inf(1)
			}
		}
		slices.Sort(lows)
		slices.Sort(highs)
		return Estimate{figure(a.Sum(), b.Sum(), base.Sum()), lows[resamples/40], highs[resamples-1-resamples/40]}
	}
	return Comparison{
		Correct:          estimate(func(a, b, _ Row) float64 { return float64(a.Correct - b.Correct) }),
		Wrong:            estimate(func(a, b, _ Row) float64 { return float64(a.Wrong - b.Wrong) }),
		Invalid:          estimate(func(a, b, _ Row) float64 { return float64(a.invalid()) / float64(b.invalid()) }),
		Tokens:           estimate(func(a, b, _ Row) float64 { return float64(a.Tokens) / float64(b.Tokens) }),
		TokensPerCorrect: estimate(func(a, b, _ Row) float64 { return a.tokensPerCorrect() / b.tokensPerCorrect() }),
		ExtraCost:        estimate(func(a, b, base Row) float64 { return extraCost(a, base) / extraCost(b, base) }),
	}
}

// extraCost is infinite for a strategy that gains nothing.
func extraCost(r, base Row) float64 {
	if r.Correct <= base.Correct {
		return math.Inf(1)
	}
	return float64(r.Tokens-base.Tokens) / float64(r.Correct-base.Correct)
}
