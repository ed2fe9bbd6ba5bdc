package spec

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"time"

	"github.com/redraft-go/redraft/adapters/spec/internal/rule"
	"github.com/redraft-go/redraft/internal/ground"
	"github.com/redraft-go/redraft/internal/jsontree"
	"github.com/redraft-go/redraft/internal/text/spell"
	"github.com/redraft-go/redraft/internal/unwrap"
	"github.com/redraft-go/redraft/validators"
)

// An entry is one item of the list of criteria.
type entry struct {
	// all is the whole item, and own is the member that says which check it is.
	all, own *jsontree.Value
	wording
	// at are the places that it is about, if it names any.
	at []string
}

// A kind is a check that a file can declare, under the key that names it.
type kind struct {
	// keys are those that it takes besides its own and the common ones.
	keys   []string
	costly bool
	// make may return anything once it has noted a fault.
	make func(r *reader, e entry) validators.Validator
}

func kinds() map[string]kind {
	at := []string{"at"}
	return map[string]kind{
		"rule":     {keys: at, make: (*reader).rule},
		"grounded": {make: searching(validators.Grounded)},
		"quotes":   {make: searching(validators.Quotes)},
		"match":    {keys: at, make: ofText(matching(validators.Match))},
		"no_match": {keys: at, make: ofText(matching(validators.NoMatch))},
		"chars":    {keys: at, make: ofText(measuring(validators.Chars))},
		"words":    {keys: at, make: ofText(measuring(validators.Words))},
		"sections": {keys: at, make: ofText(listing(validators.Sections))},
		"one_of":   {make: listing(validators.OneOf)},
		"fenced":   {make: (*reader).fenced},
		"command":  {keys: []string{"file", "files", "dir", "env", "timeout", "keep_fence"}, costly: true, make: (*reader).command},
		"judge":    {keys: []string{"threshold"}, costly: true, make: (*reader).judge},
	}
}

func commonKeys() []string { return []string{"name", "expected", "hint", "advisory", "final"} }

func (r *reader) criteria(list *jsontree.Value) []criterion {
	if list.Kind != jsontree.Array {
		r.fail(list, "criteria must be a list: start each criterion with a dash")
		return nil
	}
	var criteria []criterion
	for _, item := range list.Items {
		criteria = append(criteria, r.criterion(item))
	}
	return criteria
}

func (r *reader) criterion(item *jsontree.Value) criterion {
	own, ok := r.ownMember(item)
	if !ok {
		return criterion{}
	}
	k := kinds()[own.Key]
	r.onlyKeys(item, slices.Concat([]string{own.Key}, k.keys, commonKeys())...)
	e := entry{all: item, own: own}
	e.name, e.expected, e.hint = r.textAt(item, "name"), r.textAt(item, "expected"), r.textAt(item, "hint")
	if at := item.Get("at"); at != nil {
		e.at = r.paths(at)
	}

	v := k.make(r, e)
	if own.Key != "rule" { // which words its own failures
		v = reworded{inner: v, wording: e.wording}
	}
	advisory, final := r.flagAt(item, "advisory"), r.flagAt(item, "final")
	switch {
	case advisory && final:
		r.fail(item, "a criterion cannot be both advisory and final")
	case advisory:
		v = validators.Advisory(v)
	case final:
		v = validators.Final(v)
	}
	return criterion{Validator: v, costly: k.costly}
}

// ownMember returns the one member of an item that names a check.
func (r *reader) ownMember(item *jsontree.Value) (*jsontree.Value, bool) {
	names := slices.Sorted(maps.Keys(kinds()))
	if item.Kind != jsontree.Object {
		r.fail(item, "a criterion starts with the key of its check, as in \"rule: total > 0\", but this is %s", item.Brief())
		return nil, false
	}
	var found []*jsontree.Value
	for _, member := range item.Items {
		if slices.Contains(names, member.Key) {
			found = append(found, member)
		}
	}
	switch len(found) {
	case 1:
		return found[0], true
	case 0:
		for _, member := range item.Items {
			if !slices.Contains(commonKeys(), member.Key) && member.Key != "at" {
				r.fail(member, "unknown criterion %q%s", member.Key, spell.Suggest(member.Key, names))
				return nil, false
			}
		}
		r.fail(item, "this criterion names no check%s", spell.Suggest("", names))
	default:
		r.fail(found[1], "%s and %s are two criteria: start each with a dash", found[0].Key, found[1].Key)
	}
	return nil, false
}

func (r *reader) rule(e entry) validators.Validator {
	source := r.text(e.own)
	if source == "" {
		return nil
	}
	compiled, err := rule.Compile(source, r.output)
	if err != nil {
		advice := ""
		if r.doc.Commented(e.own) {
			advice = "; YAML ends the rule at #, so if that is a part of it, put the rule in single quotes"
		}
		r.fail(e.own, "rule %q: %w%s", source, err, advice)
	}
	return ruleCheck{rule: compiled, wording: e.wording, at: e.at}
}

type maker = func(r *reader, e entry) validators.Validator

// searching is for a check that looks in the call's source. It takes paths, or true for its default.
func searching(build func(source string, paths ...string) validators.Validator) maker {
	return func(r *reader, e entry) validators.Validator {
		var paths []string
		switch {
		case e.own.IsTrue():
		case e.own.Kind == jsontree.String || e.own.Kind == jsontree.Array:
			paths = r.paths(e.own)
		default:
			r.mistyped(e.own, "true, a path or a list of paths")
		}
		// In JSON every key and string stands in quotation marks.
		if e.own.Key == "quotes" && e.own.IsTrue() && r.output.IsDescribed() {
			r.fail(e.own, "with a schema, quotes needs the paths of the quotations")
		}
		// The check is never run on this text. It is no searcher only if a path is at fault.
		searcher, _ := build("the call's source", paths...).(ground.Searcher[validators.Validator])
		return sourced{e.own.Key, searcher, unwrap.Needs{Source: true}}
	}
}

// ofText lets a check of prose apply to the texts at the entry's places.
func ofText(inner maker) maker {
	return func(r *reader, e entry) validators.Validator {
		if e.at == nil {
			return inner(r, e)
		}
		r.needTexts(e)
		return placed{inner: inner(r, e), paths: e.at}
	}
}

func matching(build func(*regexp.Regexp, string) validators.Validator) maker {
	return func(r *reader, e entry) validators.Validator {
		pattern, err := regexp.Compile(r.text(e.own))
		if err != nil {
			r.fail(e.own, "%s: %w", e.own.Key, err)
		}
		return build(pattern, "")
	}
}

func measuring(build func(least, most int) validators.Validator) maker {
	return func(r *reader, e entry) validators.Validator {
		if e.own.Kind != jsontree.Object || len(e.own.Items) == 0 {
			r.mistyped(e.own, "bounds, as in {min: 1, max: 50}")
			return nil
		}
		r.onlyKeys(e.own, "min", "max")
		var least, most int
		if v := e.own.Get("min"); v != nil {
			least = r.count(v)
		}
		if v := e.own.Get("max"); v != nil {
			most = r.count(v)
			if v.Kind == jsontree.Number && most < max(least, 1) {
				r.fail(v, "max must be at least 1, and at least min")
			}
		}
		return build(least, most)
	}
}

func listing(build func(...string) validators.Validator) maker {
	return func(r *reader, e entry) validators.Validator { return build(r.texts(e.own)...) }
}

func (r *reader) fenced(e entry) validators.Validator {
	switch {
	case e.own.IsTrue():
		return validators.Fenced()
	case e.own.Kind == jsontree.String:
		return validators.Fenced(r.text(e.own))
	case e.own.Kind == jsontree.Array:
		return validators.Fenced(r.texts(e.own)...)
	}
	r.mistyped(e.own, "true, a language or a list of languages")
	return nil
}

func (r *reader) command(e entry) validators.Validator {
	if !r.AllowCommands {
		r.fail(e.own, "%w", ErrCommand)
	}
	c := validators.Command{Name: e.name, File: r.textAt(e.all, "file"), Dir: r.textAt(e.all, "dir")}
	c.KeepFence = r.flagAt(e.all, "keep_fence")
	if e.own.Kind == jsontree.Array {
		c.Args = r.texts(e.own)
	} else {
		r.mistyped(e.own, "a program and its arguments as a list, since no shell splits them, as in [gofmt, -e]")
	}
	if files := given(e.all, "files"); files != nil {
		c.Files = r.textsByName(files)
	}
	if env := given(e.all, "env"); env != nil {
		c.Env = []string{} // not nil, which would inherit this process's
		variables := r.textsByName(env)
		for _, name := range slices.Sorted(maps.Keys(variables)) {
			c.Env = append(c.Env, name+"="+variables[name])
		}
	}
	if timeout := given(e.all, "timeout"); timeout != nil {
		var err error
		c.Timeout, err = time.ParseDuration(timeout.Text)
		if err != nil || c.Timeout <= 0 {
			r.mistyped(timeout, "a duration, as in 30s")
		}
	}
	switch {
	case c.File == "" && c.Files != nil:
		r.fail(e.all, "with files, file must say where the output is written")
	case c.File != "" && c.Dir != "":
		r.fail(e.all, "a command has dir or file, not both")
	}
	return c
}

func (r *reader) judge(e entry) validators.Validator {
	rubric, given := r.text(e.own), e.all.Get("threshold")
	if given == nil {
		r.fail(e.own, "a judge needs a threshold, from 0 to 1")
		return nil
	}
	threshold, err := strconv.ParseFloat(given.Text, 64)
	if given.Kind != jsontree.Number || err != nil || threshold < 0 || threshold > 1 {
		r.mistyped(given, "a number from 0 to 1")
		return nil
	}
	var v validators.Validator
	if r.Judge != nil {
		v = r.Judge(cmp.Or(e.name, "judge"), rubric, threshold)
	}
	if v == nil {
		r.fail(e.own, "the spec has a judge, and the program that loads it gives no model for one in Loader.Judge")
	}
	return v
}
