package subset_test

import (
	"encoding/json"
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"
)

func FuzzRewrite(f *testing.F) {
	random := generator{rand.New(rand.NewPCG(1, 1))}
	for range 20 {
		f.Add([]byte(random.document()))
	}
	f.Fuzz(func(t *testing.T, document []byte) {
		for _, p := range providers() {
			if got, ok := p.rewrite(document); ok {
				if err := checkRules(p, got); err != nil {
					t.Errorf("%s: %s: %v", p.name, got.Schema, err)
				}
			}
		}
	})
}

func FuzzPattern(f *testing.F) {
	f.Add(`^(?:ab|cd)+\.\w*$`, "abcd.x_")
	f.Add(`^[+--]{2}[Kk]?$`, ",-k")
	f.Fuzz(func(t *testing.T, pattern, text string) {
		quoted, _ := json.Marshal(pattern)
		got, _ := ollama([]byte(`{"type":"string","pattern":` + string(quoted) + `}`))
		var sent struct{ Pattern string }
		original, err := regexp.Compile(pattern)
		// Go folds K to the Kelvin sign under (?i), which is not ECMA-262.
		if json.Unmarshal(got.Schema, &sent) != nil || sent.Pattern == "" || err != nil || strings.Contains(pattern, "(?") && !strings.Contains(pattern, "(?:") {
			return
		}
		if regexp.MustCompile(sent.Pattern).MatchString(text) != original.MatchString(text) {
			t.Errorf("%s and %s differ on %q", pattern, sent.Pattern, text)
		}
	})
}

// Whatever a random schema admits, its rewrite admits.
func TestRewriteOnlyLoosens(t *testing.T) {
	random, checked := generator{rand.New(rand.NewPCG(2, 2))}, 0
	for range 150 {
		document := random.document()
		full, err := compile([]byte(document))
		if err != nil {
			t.Fatalf("%s: %v", document, err)
		}
		for _, p := range providers() {
			got, ok := p.rewrite([]byte(document))
			if !ok {
				continue
			}
			sent, err := compile(got.Schema)
			if err == nil {
				err = checkRules(p, got)
			}
			if err != nil {
				t.Fatalf("%s, %s: %v", p.name, document, err)
			}
			for range 30 {
				text := `{"v":` + random.value(2) + `}`
				value, _ := decode([]byte(text))
				if full.Validate(value) != nil {
					continue
				}
				checked++
				// Anthropic's objects are closed, so only other failures count.
				if err := sent.Validate(value); err != nil && (p.name != "Anthropic" || !strings.Contains(text[1:], "{")) {
					t.Fatalf("%s: %s fits %s and not %s", p.name, text, document, got.Schema)
				}
			}
		}
	}
	if checked < 500 {
		t.Errorf("only %d valid values were tried", checked)
	}
}

type generator struct{ *rand.Rand }

// expand picks one template, and fills each @ in it.
func (g generator) expand(templates []string, fill func() string) string {
	pieces := strings.Split(templates[g.IntN(len(templates))], "@")
	text := pieces[0]
	for _, piece := range pieces[1:] {
		text += fill() + piece
	}
	return text
}

func (g generator) document() string { return holding(g.schema(3)) }

func (g generator) schema(depth int) string {
	if depth == 0 || g.IntN(6) == 0 {
		return g.expand([]string{`true`, `false`, `{"type":"string"}`, `{"type":"integer","minimum":1}`, `{"type":["number","null"]}`,
			`{"enum":["x",1,null,[]]}`, `{"const":1.0}`, `{"$ref":"#"}`, `{"required":["a"]}`, `{"type":"object"}`}, nil)
	}
	groups := [][]string{
		{`"type":"object"`, `"type":"array"`, `"type":["object","array","null"]`},
		{`"properties":{"a":@}`, `"properties":{"b":@,"a":@}`},
		{`"additionalProperties":@`, `"additionalProperties":false`, `"unevaluatedProperties":false`},
		{`"patternProperties":{"^b":@}`, `"required":["b"]`},
		{`"items":@`, `"prefixItems":[@]`, `"prefixItems":[@],"items":@`},
		{`"anyOf":[@,@]`, `"oneOf":[@,@]`, `"allOf":[@,@]`, `"not":@`, `"if":@,"then":@`},
	}
	var members []string
	for _, group := range groups {
		if g.IntN(5) < 2 {
			members = append(members, g.expand(group, func() string { return g.schema(depth - 1) }))
		}
	}
	return "{" + strings.Join(members, ",") + "}"
}

func (g generator) value(depth int) string {
	templates := []string{`"x"`, `1`, `0.5`, `null`, `true`, `[]`, `{}`}
	if depth > 0 {
		templates = append(templates, `[@]`, `[@,@]`, `{"a":@}`, `{"b":@}`, `{"a":@,"b":@}`, `{"v":@}`)
	}
	return g.expand(templates, func() string { return g.value(depth - 1) })
}
