package main

import (
	"context"
	"fmt"

	"github.com/redraft-go/redraft/eval/internal/episode"
	"github.com/redraft-go/redraft/eval/internal/results"
)

// episodeMaxTokens holds a tool call, or a sentence or two.
const episodeMaxTokens = 80

// episodeSets names the sets of episodes by their value of -tasks.
var episodeSets = map[string]string{toolsSet: episode.Reported, toolsTuningSet: episode.Tuning}

func (s *settings) hasEpisodes() bool { return episodeSets[s.tasks] != "" }

func (s *settings) runEpisodes(ctx context.Context) error {
	episodes, err := episode.Load(episodeSets[s.tasks])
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
	p := plan{strategies: s.strategies, runOrder: s.strategies}
	kinds := map[string][]int{}
	for i, e := range episodes {
		p.ids = append(p.ids, e.ID)
		p.prefixes = append(p.prefixes, []byte(e.Service))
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
	fmt.Fprintf(s.stdout, "Model: %s\n\n%d episodes.\n\n%s\n%s", c.Model, len(episodes), results.Episodes(series), results.ByKind(series, kinds))
	if last := len(series) - 1; last > 0 {
		fmt.Fprintf(s.stdout, "\n%s", results.EpisodeComparisons(series[last], series[:last]))
	}
	return nil
}
