package jsontree_test

import (
	"testing"

	"github.com/redraft-go/redraft/internal/jsontree"
	"github.com/redraft-go/redraft/internal/testing/expect"
)

func TestEditsLeaveTheOriginal(t *testing.T) {
	const source = `{"b": 1.0, "a": [2]}`
	v := jsontree.Whole(source, jsontree.Strict).Value
	edited := v.With("b", jsontree.NewString("x")).With("c", jsontree.NewNull()).Without("a")
	expect.Equal(t, "copy", edited.Source(), `{"b":"x","c":null}`)
	expect.Equal(t, "original", v.JSON(), `{"b":1.0,"a":[2]}`)
}

func TestAtFollowsAPointer(t *testing.T) {
	v := jsontree.Whole(`{"a/b":[1,{"":2}],"0":3}`, jsontree.Strict).Value
	for path, want := range map[string]string{
		"": v.JSON(), "/a~1b/0": "1", "/a~1b/1/": "2", "/0": "3",
		"0": "nothing", "/a~1b/01": "nothing", "/a~1b/2": "nothing", "/0/x/y": "nothing",
	} {
		expect.Equal(t, path, v.At(path).Shown(), want)
	}
}
