package review

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"math"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/redraft-go/redraft/cmd/redraft/internal/results"
	"github.com/redraft-go/redraft/internal/jsontree"
	"github.com/redraft-go/redraft/internal/text/quote"
)

// urgency orders the states of an answer. Decisions move no row, so a person keeps their place.
var urgency = map[string]int{"rejected": 2, "doubted": 1, "sure": 0}

// A row is what the list shows of an answer.
type row struct {
	// Number is the row's place in the whole list, from 1.
	Number int    `json:"number"`
	Name   string `json:"name"`
	Text   string `json:"text"`
	State  string `json:"state"`
	Review string `json:"review"`
	// Fields names those that failed or are doubted.
	Fields string `json:"fields"`

	folder   *folder
	position int64
	// textLine is the row's line in the list's texts.
	textLine int
}

// A list is every answer of the batch. It is not safe for concurrent use.
type list struct {
	rows []*row
	// texts has one line for each row, in which a search looks.
	texts results.TempFile
	// found says which of those lines have the words of the latest search.
	words string
	found []bool
}

func (l *list) add(f *folder, e results.Entry) error {
	const shownBytes = 120
	r := &row{Name: strings.Clone(e.Name()), State: "sure", folder: f, position: e.Position, textLine: len(l.rows)}
	r.Review = results.Review(f.Setup.OutputJSON(e), f.decisions.Value(e.Key))
	switch {
	case e.State != results.Accepted:
		r.State = "rejected"
	case len(e.Report.Doubts()) > 0:
		r.State = "doubted"
	}
	r.Fields = quote.Clip(strings.Join(fieldsToCheck(e), ", "), shownBytes)
	longest, all := "", []string{r.Name, r.Fields, e.Output()}
	for _, source := range e.Sources(f.Setup.Fields) {
		all = append(all, source.Text)
		if len(source.Text) > len(longest) {
			longest = source.Text
		}
	}
	r.Text = strings.Clone(quote.Clip(longest, shownBytes)) // or the row would keep the whole text in memory
	l.rows = append(l.rows, r)
	_, err := fmt.Fprintln(l.texts, searchable(strings.Join(all, " ")))
	return err
}

// fieldsToCheck names the outermost field of each failure and doubt, once.
func fieldsToCheck(e results.Entry) []string {
	var names []string
	add := func(path string) {
		step, _, _ := strings.Cut(strings.TrimPrefix(path, "/"), "/")
		if name := jsontree.UnescapeKey(step); name != "" && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	best, _ := e.Report.Best()
	for _, f := range best.Verdict.Failures {
		add(f.Path)
	}
	for _, d := range e.Report.Doubts() {
		add(d.Path)
	}
	return names
}

func searchable(text string) string { return strings.ToLower(strings.Join(strings.Fields(text), " ")) }

func (l *list) search(words string) error {
	lines := bufio.NewReader(io.NewSectionReader(l.texts, 0, math.MaxInt64))
	found := make([]bool, len(l.rows))
	for i := range found {
		line, err := lines.ReadString('\n')
		if err != nil {
			return err
		}
		found[i] = strings.Contains(line, words)
	}
	l.words, l.found = words, found
	return nil
}

// progress is the filter that a row's decision, or the lack of one, puts it under.
func (r *row) progress() string {
	if r.Review == "" {
		return "open"
	}
	return "reviewed"
}

// filtered returns the rows that a query's show and find leave.
func (l *list) filtered(query url.Values) ([]*row, error) {
	show, words := cmp.Or(query.Get("show"), "all"), searchable(query.Get("find"))
	if words != "" && words != l.words {
		if err := l.search(words); err != nil {
			return nil, err
		}
	}
	return slices.DeleteFunc(slices.Clone(l.rows), func(r *row) bool {
		isShown := show == "all" || show == r.State || show == r.progress()
		return !isShown || words != "" && !l.found[r.textLine]
	}), nil
}

type rowPage struct {
	Rows []row `json:"rows"`
	// Total counts the rows that the filter leaves, and Counts those of the whole list under each filter.
	Total  int            `json:"total"`
	Counts map[string]int `json:"counts"`
}

func (s *Server) listRows(req *http.Request) (rowPage, error) {
	const mostRows = 500
	s.mu.Lock()
	defer s.mu.Unlock()
	rows, err := s.list.filtered(req.URL.Query())
	p := rowPage{Rows: []row{}, Total: len(rows), Counts: map[string]int{"all": len(s.list.rows)}}
	within := func(name string, most int) int {
		n, _ := strconv.Atoi(req.URL.Query().Get(name)) // What is no number counts as zero.
		return min(max(n, 0), most)
	}
	rows = rows[within("from", len(rows)):]
	for _, r := range rows[:within("count", min(len(rows), mostRows))] {
		p.Rows = append(p.Rows, *r)
	}
	for _, r := range s.list.rows {
		p.Counts[r.State]++
		p.Counts[r.progress()]++
	}
	return p, err
}

// A place says where an answer stands among the rows that a filter leaves.
type place struct {
	// Position counts from 0, and is -1 for an answer that the filter hides.
	Position int `json:"position"`
	Total    int `json:"total"`
	// These are rows' numbers, or zero. NextOpen is the next row that has no decision, going round the end.
	Previous int `json:"previous"`
	Next     int `json:"next"`
	NextOpen int `json:"next_open"`
}

func placeOf(number int, rows []*row) place {
	at, isShown := slices.BinarySearchFunc(rows, number, func(r *row, number int) int { return r.Number - number })
	p, before, after := place{Position: -1, Total: len(rows)}, rows[:at], rows[at:]
	if isShown {
		p.Position, after = at, after[1:]
	}
	if len(before) > 0 {
		p.Previous = before[len(before)-1].Number
	}
	if len(after) > 0 {
		p.Next = after[0].Number
	}
	others := slices.Concat(after, before)
	if open := slices.IndexFunc(others, func(r *row) bool { return r.Review == "" }); open >= 0 {
		p.NextOpen = others[open].Number
	}
	return p
}
