package schema_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"testing/fstest"

	"github.com/redraft-go/redraft/schema"
)

func checkVerdicts(t *testing.T, s *schema.Schema, valid, invalid string) {
	t.Helper()
	document, _ := s.MarshalJSON()
	if verdict := validate(t, s, valid); !verdict.OK() {
		t.Errorf("%s rejects %s: %+v", document, valid, verdict.Failures)
	}
	if invalid != "" && validate(t, s, invalid).OK() {
		t.Errorf("%s accepts %s", document, invalid)
	}
}

func TestSchemasAsPeopleSaveThem(t *testing.T) {
	const draft4 = `"$schema":"http://json-schema.org/draft-04/schema#",`
	for _, c := range []struct{ document, valid, invalid string }{
		{"\ufeff{\r\n\"type\": \"null\"\r\n}\r\n", `null`, `1`},
		{"\xff\xfet\x00r\x00u\x00e\x00", `1`, ``},
		{`{"type":"string","nullable":true}`, `null`, `1`},
		{`{"enum":["a"],"nullable":true}`, `null`, `"b"`},
		{`{"allOf":[{"type":"string"}],"nullable":true}`, `null`, `1`},
		{`{` + draft4 + `"$ref":"#/definitions/a","nullable":true,"definitions":{"a":{"type":"string"}}}`, `null`, `1`},
		{`{` + draft4 + `"enum":[1,1],"required":[],"description":5}`, `1`, `2`},
		{`{` + draft4 + `"type":"integer","const":2}`, `1`, `1.0`},
		{`{"minimum":1,"exclusiveMinimum":true}`, `1.5`, `1`},
		{`{"items":[{"type":"null"}],"additionalItems":false}`, `[null]`, `[null,1]`},
		{`{"maxLength":1e30,"regexProperties":1}`, `"a"`, ``},
		{`{"$schema":"http://iglucentral.com/schemas/self-desc#","type":"null"}`, `null`, `1`},
		{`{"properties":{"a":{"$id":"x","type":"null"},"b":{"$id":"x","type":"string"}}}`, `{"a":null,"b":""}`, `{"b":null}`},
		{`{` + draft4 + `"items":{"id":"/items","items":{"$ref":"#/definitions/a"}},"definitions":{"a":{"type":"null"}}}`, `[[null]]`, `[[1]]`},
		{`{"items":{"$ref":"point"},"definitions":{"a":{"id":"point","type":"null"}}}`, `[null]`, `[1]`},
		{`{"$id":"my schema: 100%","$ref":"#/$defs/a b%","$defs":{"a b%":{"type":"null"}}}`, `null`, `1`},
		{`{"$ref":"#/components/schemas/A","components":{"schemas":{"A":{"type":"null"}}}}`, `null`, `1`},
		{`{"$ref":"http://json-schema.org/draft-04/schema#/definitions/positiveInteger"}`, `1`, `-1`},
		{`{"$defs":{"unused":{"$ref":"elsewhere.json"}}}`, `1`, ``},
		{`{"$schema":"https://json-schema.org/draft/2019-09/schema","$recursiveAnchor":true,"type":"array","items":{"$recursiveRef":"#"}}`, `[[]]`, `[1]`},
		{`{"$schema":"https://json-schema.org/draft/2020-12/schema","format":"email"}`, `"a@b.org"`, `"A <a@b.org"`},
		{`{"format":"uri"}`, `"https://[::1]:80/a%20b?c=d#e"`, `"https://example.com/a b"`},
		{`{"format":"uri-reference"}`, `"../a#b"`, `"a b"`},
		{`{"format":"regex"}`, `"(?<=a)b"`, `"("`},
		{`{"patternProperties":{"^(?!x-)":{"type":"null"}},"additionalProperties":{"type":"string"}}`, `{"a":null,"x-a":""}`, `{"x-a":null}`},
	} {
		checkVerdicts(t, compile(t, c.document, schema.Strict()), c.valid, c.invalid)
	}
}

func TestPatternsAreECMAScript(t *testing.T) {
	quoted := func(s string) string { text, _ := json.Marshal(s); return string(text) }
	for _, c := range [][3]string{
		{`^(?=.*\d)\w+$`, "a1", "a1\n"},
		{`^(?!a)\d$`, "1", "١"},
		{`(?<!a)b`, "cb", "ab"},
		{`^(?<x>.)\k<x>\1$`, "aaa", "aab"},
		{`^[\u00e0-\u00ff]\u{1F600}\ud83d\ude00$`, "é😀😀", "e😀😀"},
		{`^[^\ud800-\udfff]$`, "a", "ab"},
		{`^(?!b)[\u0020-\ud7ff\ud800-\udbff]+$`, "a", "\t"},
		{`^[\ud800-\udbff][\udc00-\udfff]$`, "😀", "a"},
		{`^\s\S$`, "\u00a0a", "\u00a0\u00a0"},
		{`^[\s\S]\cJ[^]$`, "\n\n\n", "a"},
		{`^.$`, "é", "\r"},
		{`^a{1001}$`, strings.Repeat("a", 1001), "a"},
		{`^(?:[a-z]{1,100}\.){1,100}$`, "a.b.", "a"},
		{`^\p{Script=Greek}\p{L}$`, "αa", "aa"},
		{`^(?!1)\p{Lu}\p{Letter}$`, "Éa", "éa"},
		{`^[\w-.]+\_\/\-\:\ $`, "a-._/-: ", "a"},
		{`^(?!b)[\w-.+-\d]+\_\e$`, "a-_e", "a"},
		{`^[^[\]]+[[]$`, "a[", "]["},
		{`^[a-z-[]]$`, "a]", "a"},
		{`^{\w+}$`, "{a}", "a"},
		{`^(?!b){\w+}]$`, "{a}]", "a"},
		{`(?i)^abc$`, "ABC", "ab"},
		{`^*a$*`, "a", "b"},
		{`^(?!b)[\w\-]+\x41\0?$`, "a-A", "a"},
		{`^(?!b)[a-z-[x]+$`, "x[", "1"},
	} {
		checkVerdicts(t, compile(t, `{"pattern":`+quoted(c[0])+`}`, schema.Strict()), quoted(c[1]), quoted(c[2]))
	}
}

func TestBrokenSchemasSayWhere(t *testing.T) {
	for document, want := range map[string]string{
		"":                                       "empty",
		"{\n  \"type\": \"object\",\n}":          "line 3, column 1",
		`[]`:                                     "#: expected a schema",
		`{"properties":{"a/b":{"type":"text"}}}`: "#/properties/a~1b/type",
		`{"properties":{"a":{"required":true}}}`: "#/properties/a/required",
		`{"properties":{"a":"string"}}`:          "#/properties/a",
		`{"$defs":{"unused":{"minimum":"1"}}}`:   "#/$defs/unused/minimum",
		`{"$defs":{"unused":{"pattern":"("}}}`:   "#/$defs/unused/pattern",
		`{"items":{"pattern":"(?<"}}`:            "#/items/pattern",
		`{"patternProperties":{"(":true}}`:       "#/patternProperties/(",
		`{"anyOf":[]}`:                           "#/anyOf",
		`{"minLength":-1}`:                       "#/minLength",
		`{"multipleOf":0}`:                       "#/multipleOf",
		`{"multipleOf":1e999999999}`:             "exponent",
		`{"type":"null","type":"string"}`:        "#/type",
		`{"not":{"$ref":"#/$defs/gone"}}`:        "#/not/$ref",
		`{"$ref":"#"}`:                           "refers to itself",
		`{"anyOf":[{"$ref":"#"}]}`:               "refers to itself",
		`{"$ref":"x","$defs":{"a":{"$id":"x"},"b":{"$id":"x","type":"null"}}}`: "two different schemas",
	} {
		if _, err := schema.Compile([]byte(document)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", document, err, want)
		}
	}
}

func TestReferencesReadOnlyWhatIsHandedOver(t *testing.T) {
	directory := t.TempDir()
	if err := os.WriteFile(filepath.Join(directory, "a.json"), []byte(`true`), 0o600); err != nil {
		t.Fatal(err)
	}
	t.Chdir(directory)
	for _, reference := range []string{"a.json", "file://" + filepath.ToSlash(directory) + "/a.json"} {
		if _, err := schema.Compile([]byte(`{"$ref":"` + reference + `"}`)); err == nil || !strings.Contains(err.Error(), "WithFS") {
			t.Errorf("%s: got %v", reference, err)
		}
	}

	files := fstest.MapFS{
		"parts/list.json": {Data: []byte(`{"items":{"$ref":"item.json#/$defs/n"}}`)},
		"parts/item.json": {Data: []byte(`{"$defs":{"n":{"$ref":"https://example.com/null"}}}`)},
	}
	s := compile(t, `{"$id":"https://example.com/api/root.json","$ref":"parts/list.json"}`, schema.WithFS(files),
		schema.WithDocuments(map[string][]byte{"https://example.com/null": []byte(`{"type":"null"}`)}))
	checkVerdicts(t, s, `[null]`, `[1]`)
	bundled, _ := s.MarshalJSON()
	checkVerdicts(t, compile(t, string(bundled)), `[null]`, `[1]`)
}

func TestOptions(t *testing.T) {
	checkVerdicts(t, compile(t, `{"format":"date"}`, schema.WithoutFormatAssertion()), `"soon"`, ``)
	checkVerdicts(t, compile(t, `{"prefixItems":[false]}`), `[]`, `[1]`)
	checkVerdicts(t, compile(t, `{"prefixItems":[false]}`, schema.WithDraft(7)), `[1]`, ``)
	for _, bad := range []schema.Option{nil, schema.WithDraft(5), schema.WithFS(nil)} {
		if _, err := schema.Compile([]byte(`true`), bad); err == nil {
			t.Errorf("%v was taken", bad)
		}
	}
}

func TestDocumentIsTheUsers(t *testing.T) {
	const want = `{"properties":{"z":{"nullable":true,"pattern":"(?=a)"},"a":{"maximum":1.50}}}`
	s := compile(t, strings.ReplaceAll(want, ":", " : "))
	if got, err := s.MarshalJSON(); err != nil || string(got) != want || s.Instruction() == "" {
		t.Errorf("got %s, %v and %q", got, err, s.Instruction())
	}
}

func TestEmptySchemaIsAnError(t *testing.T) {
	for _, s := range []*schema.Schema{nil, {}} {
		_, validateErr := s.Validate(t.Context(), `1`)
		_, _, decodeErr := schema.Decode[int](t.Context(), s, `1`)
		if _, err := s.MarshalJSON(); err == nil || validateErr == nil || decodeErr == nil || s.Instruction() != "" {
			t.Errorf("got %v, %v and %v", err, validateErr, decodeErr)
		}
	}
}

func TestOneSchemaServesManyGoroutines(t *testing.T) {
	s := compile(t, expressionSchema)
	var group sync.WaitGroup
	for i := range 64 {
		group.Go(func() {
			verdict, err := s.Validate(t.Context(), expression(4, []string{`1`, `"1"`, `{"op":"div"}`}[i%3]))
			if err != nil || verdict.OK() == (i%3 == 2) {
				t.Errorf("got %+v, %v", verdict, err)
			}
		})
	}
	group.Wait()
}

func TestFormats(t *testing.T) {
	for format, c := range map[string][2]string{
		"date-time":     {"2024-02-29T10:00:00.5-03:00", "2024-02-29T10:+5:00Z"},
		"time":          {"10:00:00Z", "10:00"},
		"ipv4":          {"10.0.0.1", "10.0.0.+1"},
		"hostname":      {"a-b.example", "a.-b.example"},
		"idn-hostname":  {"bücher.example", "bücher example"},
		"email":         {"a.b+c@example.org", "a@b@example.org"},
		"idn-email":     {"é@bücher.example", "é"},
		"uri":           {"urn:isbn:0451450523", "https://example.org/é"},
		"iri":           {"https://example.org/é", "/é"},
		"iri-reference": {"/é", `\é`},
		"uri-template":  {"https://example.org/{id}{?a,b*}", "https://example.org/{id"},
	} {
		s := compile(t, `{"format":"`+format+`"}`)
		invalid, _ := json.Marshal(c[1])
		checkVerdicts(t, s, `"`+c[0]+`"`, string(invalid))
		checkVerdicts(t, s, `1`, ``)
	}
}
