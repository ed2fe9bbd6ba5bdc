package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"slices"

	"github.com/redraft-go/redraft/eval/internal/results"
	"github.com/redraft-go/redraft/eval/internal/strategy"
	"github.com/redraft-go/redraft/eval/internal/task"
	"github.com/redraft-go/redraft/middleware/reports"
	"github.com/redraft-go/redraft/middleware/retry"
)

func (s *settings) printRows(series []results.Series) error {
	rows := make([]results.Row, len(series))
	for i, column := range series {
		rows[i] = column.Sum()
	}
	encoder := json.NewEncoder(s.stdout)
	encoder.SetIndent("", "  ")
	return encoder.Encode(rows)
}

// printTables prints all tasks together, then each built-in set apart.
func (s *settings) printTables(model string, tasks []*task.Task, series []results.Series) {
	fmt.Fprintf(s.stdout, "Model: %s\n", model)
	s.printGroup("All tasks", series)
	for _, set := range []struct{ name, title string }{
		{task.SGD, "SGD"}, {task.BFCL, "BFCL"}, {task.Own, "The project's own tasks"}, {task.Long, "Long documents"},
	} {
		indexes := inSet(tasks, set.name)
		if len(indexes) == 0 {
			continue
		}
		part := pick(series, indexes)
		if len(indexes) < len(tasks) {
			s.printGroup(set.title, part)
		}
		if set.name == task.Long {
			fmt.Fprintf(s.stdout, "\n%s", results.Reasks(part))
		}
	}
}

func inSet(tasks []*task.Task, set string) []int {
	var indexes []int
	for i, t := range tasks {
		if t.Set == set {
			indexes = append(indexes, i)
		}
	}
	return indexes
}

func (s *settings) printGroup(title string, series []results.Series) {
	fmt.Fprintf(s.stdout, "\n### %s\n\nTasks: %d.", title, len(series[0].Outcomes))
	base := find(series, strategy.None)
	if base != nil {
		r := base.Sum()
		fmt.Fprintf(s.stdout, " Invalid first replies: %d (%.1f%%).", r.Tasks-r.Valid, 100*float64(r.Tasks-r.Valid)/float64(r.Tasks))
	}
	fmt.Fprintf(s.stdout, "\n\n%s", results.Answers(series, base))
	if sureness := results.Sureness(series); sureness != "" {
		fmt.Fprintf(s.stdout, "\n%s", sureness)
	}
	if subject := find(series, strategy.Redraft); subject != nil && len(series) > 1 {
		others := slices.DeleteFunc(slices.Clone(series), func(c results.Series) bool { return c.Strategy == subject.Strategy })
		fmt.Fprintf(s.stdout, "\n%s", results.Comparisons(*subject, others, base))
	}
}

func find(series []results.Series, name string) *results.Series {
	for i := range series {
		if series[i].Strategy == name {
			return &series[i]
		}
	}
	return nil
}

func pick(series []results.Series, indexes []int) []results.Series {
	picked := make([]results.Series, len(series))
	for i, column := range series {
		picked[i] = column.Pick(indexes)
	}
	return picked
}

func (s *settings) saveOutcomes(ids []string, series []results.Series) error {
	type line struct {
		Task     string `json:"task"`
		Strategy string `json:"strategy"`
		results.Outcome
	}
	if s.outcomes == "" {
		return nil
	}
	var lines []line
	for i, id := range ids {
		for _, column := range series {
			lines = append(lines, line{id, column.Strategy, column.Outcomes[i]})
		}
	}
	var b bytes.Buffer
	if err := writeLines(&b, lines); err != nil {
		return err
	}
	return os.WriteFile(s.outcomes, b.Bytes(), 0o644)
}

func (s *settings) saveReports(all []*retry.Report) error {
	if s.reports == "" {
		return nil
	}
	var b bytes.Buffer
	writer := reports.NewWriter(&b)
	for _, report := range all {
		if err := writer.Write(report); err != nil {
			return err
		}
	}
	return os.WriteFile(s.reports, b.Bytes(), 0o644)
}

func writeLines[T any](w io.Writer, values []T) error {
	encoder := json.NewEncoder(w)
	for _, v := range values {
		if err := encoder.Encode(v); err != nil {
			return err
		}
	}
	return nil
}
