package task_test

import (
	"encoding/json"
	"errors"
	"path/filepath"
	"slices"
	"testing"

	"github.com/redraft-go/redraft/eval/internal/task"
	"github.com/redraft-go/redraft/internal/testing/need"
)

const form = `{"prompt":"p","source":"Two crates for Oslo","copied":["/city","/lines/*/qty"],"expected":{"city":"Oslo"},` +
	`"schema":{"properties":{"lines":{"items":{"properties":{"qty":{"type":"integer"}}}},"city":{"type":"string"},` +
	`"note":{"type":["string","null"]}}}}`

func TestCopiedValuesMustBeInTheSource(t *testing.T) {
	subject := parse(t, form)
	score(t, subject, map[string]string{
		`{"city":"oslo"}`:                   correct,
		`{"lines":[{"qty":2}],"note":"Hi"}`: wrong,
		`{"city":"Bergen"}`:                 invalid,
	})
	const complaint = "/lines/1/qty: 3 was not found in the source text"
	if err := subject.Check(`{"lines":[{"qty":2},{"qty":3}]}`); err == nil || err.Error() != complaint {
		t.Errorf("got %v", err)
	}
	const grounded = `{"properties":{"lines":{"items":{"properties":{"qty":{"type":"integer","x-grounded":true}}}},` +
		`"city":{"type":"string","x-grounded":true},"note":{"type":["string","null"]}}}`
	if got := string(subject.GroundedSchema()); got != grounded {
		t.Errorf("got %s", got)
	}
}

func TestOnlyNullsThatMeanLeftOutAreDropped(t *testing.T) {
	const required = `{"prompt":"p","expected":{},"schema":{"properties":{"a":{"type":"string"}},"required":["a"]}}`
	for _, c := range []struct{ task, output, want string }{
		{form, `{"city":null,"lines":[{"qty":null},{"qty":2.0}],"note":null}`, `{"lines":[{},{"qty":2.0}],"note":null}`},
		{form, `{"city": null,`, `{"city": null,`},
		{required, `{"a": null}`, `{"a": null}`},
	} {
		if got := parse(t, c.task).DropNulls(c.output); got != c.want {
			t.Errorf("%s gave %s", c.output, got)
		}
	}
}

func TestABrokenRuleNamesItsPlaces(t *testing.T) {
	var broken *task.BrokenRule
	err := task.Rule{Sum: []string{"/l/*"}, Equals: "/t"}.Check(`{"l":[1,2],"t":4}`)
	if !errors.As(err, &broken) || broken.Path != "/t" || !slices.Equal(broken.Related, []string{"/l/0", "/l/1"}) {
		t.Errorf("got %+v, %v", broken, err)
	}
}

func countFields(value any) (fields int) {
	switch value := value.(type) {
	case map[string]any:
		for _, member := range value {
			fields += countFields(member)
		}
	case []any:
		for _, item := range value {
			fields += countFields(item)
		}
	default:
		fields = 1
	}
	return fields
}

func TestLongAnswersHaveAtLeast25Fields(t *testing.T) {
	tasks, err := task.Reported("", task.Long)
	if err != nil {
		t.Fatal(err)
	}
	for _, long := range tasks {
		var expected any
		if err := json.Unmarshal(long.Expected, &expected); err != nil || countFields(expected) < 25 {
			t.Errorf("%s: %d fields, %v", long.ID, countFields(expected), err)
		}
	}
}

// A label that the source check refused would make its task impossible.
func TestSGDLabelsPassTheSourceCheck(t *testing.T) {
	folder := filepath.Dir(need.PublicData(t, "sgd"))
	tasks, err := task.Reported(folder, task.SGD)
	if err != nil {
		t.Fatal(err)
	}
	for _, form := range tasks {
		var labels map[string]struct {
			AnyOf []any `json:"$anyOf"`
		}
		if err := json.Unmarshal(form.Expected, &labels); err != nil {
			t.Fatal(err)
		}
		for name, label := range labels {
			passes := slices.ContainsFunc(label.AnyOf, func(value any) bool {
				output, _ := json.Marshal(map[string]any{name: value})
				return form.Check(string(output)) == nil
			})
			if !passes {
				t.Errorf("%s: no label of %s passes: %v", form.ID, name, label.AnyOf)
			}
		}
	}
}
