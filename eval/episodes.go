package main

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/redraft-go/redraft/eval/internal/episode"
	"github.com/redraft-go/redraft/eval/internal/results"
)

func (s *settings) runEpisodes(ctx context.Context) error {
	episodes, err := episode.All()
	if err != nil {
		return err
	}
	c, err := s.connect()
	if err != nil {
		return err
	}
	defer c.close()
	model, err := c.Client(nil)
	if err != nil {
		return err
	}
	ways := []string{episode.RawError, episode.Problem}
	p := plan{strategies: ways, runOrder: ways}
	kinds := map[string][]int{}
	for i, e := range episodes {
		p.ids = append(p.ids, e.ID)
		p.prefixes = append(p.prefixes, []byte(e.Tool))
		kinds[e.Kind] = append(kinds[e.Kind], i)
	}
	p.answer = func(ctx context.Context, way string, i int) (results.Outcome, error) {
		return episodes[i].Run(ctx, model, way, s.maxTokens)
	}
	series, err := s.measure(ctx, c, p)
	if err != nil {
		return err
	}
	if s.json {
		return s.printRows(series)
	}
	fmt.Fprintf(s.stdout, "Model: %s\n\n%d episodes.\n\n%s\n%s\n", c.Model, len(episodes),
		results.Totals(series, nil), results.Comparisons(series[1], series[:1], nil))
	fmt.Fprintf(s.stdout, "| Failure | Episodes | Correct after `%s` | Correct after `%s` |\n|---|--:|--:|--:|\n", ways[0], ways[1])
	for _, kind := range slices.Sorted(maps.Keys(kinds)) {
		part := pick(series, kinds[kind])
		fmt.Fprintf(s.stdout, "| `%s` | %d | %d | %d |\n", kind, len(kinds[kind]), part[0].Sum().Correct, part[1].Sum().Correct)
	}
	return nil
}
