package jsontree_test

import (
	"strings"
	"testing"

	"github.com/redraft-go/redraft/internal/jsontree"
	"github.com/redraft-go/redraft/internal/testing/expect"
)

func TestAStarStandsForEveryItem(t *testing.T) {
	value := jsontree.Unambiguous(`{"l":[{"a":1},{},null],"m":{"*":2,"a/b":3},"none":[]}`)
	written := func(matches []jsontree.Match) string {
		var parts []string
		for _, m := range matches {
			parts = append(parts, m.Path+"="+m.Value.JSON()+m.Missing)
		}
		return strings.Join(parts, " ")
	}
	for path, want := range map[string]string{
		"/l/*/a":  "/l/0/a=1 /l/1={}/a /l/2=null/a",
		"/m/*":    "/m/*=2 /m/a~1b=3",
		"/m/a~1b": "/m/a~1b=3",
		"/none/*": "/none=[]/*",
		"/none/0": "/none=[]/0",
	} {
		expect.Equal(t, path, written(value.Select(path)), want)
	}
	expect.Equal(t, "a failure at the key *", written(value.Locate("/m/*")), "/m/*=2")
	expect.Equal(t, "a failure at every item", len(value.Locate("/l/*")), 3)
}
