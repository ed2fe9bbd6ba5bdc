package check

import (
	"sync"

	"github.com/redraft-go/redraft/schema"
)

// These read JSON that no schema of the user's describes: the output of a call
// that has only rules, and the answer to a mend.
var (
	AnyContainer = fixedSchema(`{"type":["object","array"]}`)
	AnyObject    = fixedSchema(`{"type":"object"}`)
)

func fixedSchema(document string) func() *schema.Schema {
	return sync.OnceValue(func() *schema.Schema {
		s, _ := schema.Compile([]byte(document)) // it is a constant, and every mend would show a fault in it
		return s
	})
}
