package schema_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/redraft-go/redraft/validators"
)

// lines writes each failure as path|criterion|expected|allowed|received|hint.
func lines(failures []validators.Failure) string {
	var out []string
	for _, f := range failures {
		out = append(out, strings.Join([]string{f.Path, f.Criterion, f.Expected, strings.Join(f.Allowed, ","), f.Received, f.Hint}, "|"))
	}
	return strings.Join(out, "\n")
}

func TestFailures(t *testing.T) {
	for _, c := range []struct{ document, reply, want string }{
		{`{"type":["integer","null"]}`, `2.5`, `|type|an integer or null||2.5|`},
		{`{"const":5}`, `6`, `|const||5|6|`},
		{`{"enum":["1",1,null,"5%",{"a":[]}]}`, `"x"`, `|enum||"1",1,null,5%,{"a":[]}|x|`},
		{`{"enum":[]}`, `1`, `|enum|no value||1|`},
		{`{"minimum":9007199254740993}`, `9007199254740992`, `|minimum|at least 9007199254740993||9007199254740992|`},
		{`{"exclusiveMaximum":1,"multipleOf":0.3}`, `1`, "|exclusiveMaximum|less than 1||1|\n|multipleOf|a multiple of 0.3||1|"},
		{`{"maxLength":1,"pattern":"^a"}`, `"éé"`, "|maxLength|at most 1 character||éé|It has 2.\n|pattern|text that matches the regular expression ^a||éé|"},
		{`{"format":"date"}`, `"2024-02-30"`, `|format|a real date as YYYY-MM-DD||2024-02-30|`},
		{`{"uniqueItems":true}`, `[1,2,1.0]`, `|uniqueItems|no repeated items||[1,2,1.0]|Item 2 repeats item 0; remove it.`},
		{`{"prefixItems":[true],"items":false}`, `[1,2,3]`, `|items|at most 1 item||[1,2,3]|It has 3.`},
		{`{"contains":{"const":1}}`, `[2]`, `|contains|at least 1 item like this: 1||[2]|It has 0.`},
		{`{"contains":{"type":"string"},"maxContains":1}`, `["a","b"]`, `|maxContains|at most 1 item like this: a string||["a","b"]|It has 2.`},
		{`{"minProperties":2}`, `{}`, `|minProperties|at least 2 properties||{}|It has 0.`},
		{`{"propertyNames":{"maxLength":2}}`, `{"abc":1}`, `/abc|propertyNames|as the property's name at most 2 characters||abc|Rename or remove it.`},
		{`{"dependentRequired":{"a":["b"]}}`, `{"a":1}`, `/b|dependentRequired|the property "b"||nothing|It must come with "a".`},
		{`{"not":{"enum":["a","b"]}}`, `"a"`, `|not|anything but "a" or "b"||a|`},
		{`{"if":{"required":["a"]},"then":{"required":["b"]}}`, `{"a":1}`, `/b|required|the property "b"||nothing|`},
		{`{"properties":{"a":false}}`, `{"a":1}`, `/a|false|no value||1|Remove it.`},
		{`{"allOf":[{"properties":{"name":true}}],"unevaluatedProperties":false}`, `{"nmae":1}`, `/nmae|unevaluatedProperties|a declared property name|name|nmae|Rename it to "name".`},
		{`{"additionalProperties":{"additionalProperties":{"type":"null"}}}`, `{"":{"a/b ~é%20":1}}`, `//a~1b ~0é%20|type|null||1|`},
		{`{"properties":{"n":{"description":"Units\nsold.","items":{"minimum":1}}}}`, `{"n":[0]}`, `/n/0|minimum|at least 1||0|Units sold.`},
		{itemSchema, `{"sku":"A","quantity":1}`, `/qty|required|the property "qty", an integer||nothing|Rename "quantity" to "qty".` + "\n" +
			`/quantity|additionalProperties|a declared property name|sku,qty|quantity|Rename it to "qty".`},
		{itemSchema, "{\n \"sku\": \"é\" \"qty\": 1}", "|unreadable|a comma or } at line 2, column 13||{\n \"sku\": \"é\" \"qty\": 1}|Put a comma between items."},

		{shapeSchema, `{"kind":"square","side":"wide"}`, `/side|type|a number||wide|Write a plain number, with no quotes, units or separators.`},
		{shapeSchema, `{"kind":"oval","side":1}`, `/kind|enum||circle,label,square|oval|`},
		{shapeSchema, `{"side":1}`, `/kind|required|the property "kind"|circle,label,square|nothing|`},
		{`{"anyOf":[` + openSchema + `,{"type":"null"}]}`, `{"pages":11}`, `/pages|maximum|at most 10||11|`},
		{`{"anyOf":[` + treeSchema + `,` + itemSchema + `]}`, `{"sku":"A","qty":null}`, `/qty|type|an integer||null|`},
		{`{"anyOf":[{"const":"a"},{"const":"b"},{"type":"null"}]}`, `"c"`, `|enum||a,b,null|c|`},
		{`{"anyOf":[{"type":"string"},{"type":"integer"}]}`, `{}`, `|type|a string, or an integer||{}|`},
		{`{"anyOf":[{"maximum":1},{"minimum":5}]}`, `3`, `|anyOf|at most 1, or at least 5||3|`},
		{`{"anyOf":[{"required":["a"]},{"required":["b"]}]}`, `{}`, `|anyOf|an object with "a", or an object with "b"||{}|`},
		{`{"oneOf":[{"required":["a"]},{"required":["b"]}]}`, `{"a":1,"b":2}`, `|oneOf|only one of these: an object with "a", or an object with "b"||{"a":1,"b":2}|It fits 2 of them.`},
	} {
		s := compile(t, c.document)
		for range 20 { // v5's own order is random.
			if got := lines(validate(t, s, c.reply).Failures); got != c.want {
				t.Errorf("%s on %s:\ngot  %s\nwant %s", c.document, c.reply, got, c.want)
				break
			}
		}
	}
}

func TestLongEnumListsNearestFirst(t *testing.T) {
	var names []string
	for i := range 600 {
		names = append(names, fmt.Sprintf(`"region-%d"`, i))
	}
	s := compile(t, `{"enum":[`+strings.Join(names, ",")+`,"Portugal"]}`)
	f := validate(t, s, `"Portgual"`).Failures[0]
	if f.Allowed[0] != "Portugal" || len(f.Allowed) != 500 || f.Expected != "one of 601 values" {
		t.Errorf("got %q first, of %d, and %q", f.Allowed[0], len(f.Allowed), f.Expected)
	}
}

func TestOneKindDoesNotHideAnother(t *testing.T) {
	s := compile(t, `{"properties":{"list":{"items":{"minimum":1}},"last":{"type":"null"}}}`)
	failures := validate(t, s, `{"list":[`+strings.Repeat("0,", 999)+`0],"last":1}`).Failures
	if len(failures) != 101 || failures[100].Path != "/last" {
		t.Errorf("got %d failures, ending in %+v", len(failures), failures[len(failures)-1])
	}
}
