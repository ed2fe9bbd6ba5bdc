package results

import (
	"cmp"
	"context"
	"math"

	"github.com/redraft-go/redraft/internal/jsontree"
)

// A Comparison scores two runs on the same inputs. Each pair of numbers is of the first run and the second.
type Comparison struct {
	// Answered counts each run's inputs that have a verdict, and Shared those that both have.
	Answered [2]int
	Shared   int
	// Scored counts the shared inputs with a value to score by, and Reviewed those whose value
	// is a person's decision. All that follows is of the scored inputs.
	Scored, Reviewed int
	// Sure counts the accepted answers with no doubt.
	Correct, Rejected, Sure, SureAndWrong, Tokens [2]int
	// Fields are in the order in which they were met.
	Fields []*FieldScore
	// Better and Worse are the inputs of which the second run has more fields right, and fewer.
	Better, Worse []Change

	fieldsByPath map[string]*FieldScore
}

// A FieldScore says how often a field was right. The path of an answer that has no fields is empty.
type FieldScore struct {
	Path   string
	Scored int
	Right  [2]int
}

// A Change is an input, with the fields that one run has right and the other wrong.
type Change struct {
	Name  string
	Paths []string
}

// Compare scores two runs, each given by its folders. The decisions of a third, which may have none, count too.
func Compare(ctx context.Context, first, second, reviewed []string) (*Comparison, error) {
	var runs [3][]*answer
	for i, paths := range [][]string{first, second, reviewed} {
		var err error
		runs[i], err = readAnswers(ctx, paths)
		if err != nil {
			return nil, err
		}
	}
	a, b := runs[0], runs[1]
	for _, pair := range pairUp(a, runs[2]) {
		pair[0].reviewed = cmp.Or(pair[0].reviewed, pair[1].reviewed)
	}
	pairs := pairUp(a, b)
	c := &Comparison{Answered: [2]int{len(a), len(b)}, Shared: len(pairs), fieldsByPath: map[string]*FieldScore{}}
	for _, pair := range pairs {
		c.add(pair)
	}
	return c, nil
}

// add scores both answers by one value. A decision stands before an expected value, and the
// second run's before the first's, since each is the later word.
func (c *Comparison) add(pair [2]*answer) {
	reviewed := cmp.Or(pair[1].reviewed, pair[0].reviewed)
	want := jsontree.Unambiguous(cmp.Or(reviewed, pair[1].expected, pair[0].expected))
	if want == nil {
		return
	}
	c.Scored++
	c.Reviewed += one(reviewed != "")

	var wrong [2]int
	change := Change{Name: pair[0].name}
	for path, right := range scoreFields(want, reviewed != "", [2]string{pair[0].output, pair[1].output}) {
		field := c.field(path)
		field.Scored++
		for run, a := range pair {
			right[run] = right[run] && a.isAccepted // A rejected answer gives its user no field.
			field.Right[run] += one(right[run])
			wrong[run] += one(!right[run])
		}
		if right[0] != right[1] {
			change.Paths = append(change.Paths, path)
		}
	}
	for run, a := range pair {
		c.Correct[run] += one(wrong[run] == 0)
		c.Rejected[run] += one(!a.isAccepted)
		c.Sure[run] += one(a.isSure)
		c.SureAndWrong[run] += one(a.isSure && wrong[run] > 0)
		c.Tokens[run] += a.tokens
	}
	switch {
	case wrong[1] < wrong[0]:
		c.Better = append(c.Better, change)
	case wrong[1] > wrong[0]:
		c.Worse = append(c.Worse, change)
	}
}

func (c *Comparison) field(path string) *FieldScore {
	if c.fieldsByPath[path] == nil {
		c.fieldsByPath[path] = &FieldScore{Path: path}
		c.Fields = append(c.Fields, c.fieldsByPath[path])
	}
	return c.fieldsByPath[path]
}

func one(holds bool) int {
	if holds {
		return 1
	}
	return 0
}

// Chance is the sign test: how likely it is that at least so many of the inputs that changed
// go one way, if each is as likely to get better as worse.
func Chance(oneWay, otherWay int) float64 {
	logFactorial := func(n int) float64 {
		log, _ := math.Lgamma(float64(n + 1))
		return log
	}
	changed, chance := oneWay+otherWay, 0.0
	for n := oneWay; n <= changed; n++ {
		chance += math.Exp(logFactorial(changed) - logFactorial(n) - logFactorial(changed-n) - float64(changed)*math.Ln2)
	}
	return chance
}
