package jsontree

import "strings"

// opensTwice reports whether {{ and a quoted key are next. {{name}} is a placeholder.
func (p *parser) opensTwice() bool {
	return strings.HasPrefix(p.text[p.at:], "{{") && ClosingQuote(p.text[SkipSpace(p.text, p.at+2):]) != ""
}

// doubledObject reads {{"a": 1}}, which was copied from a prompt's template.
func (p *parser) doubledObject() *Value {
	p.slip("doubled_braces")
	p.at++
	p.doubled++
	v := p.container(Object, '}')
	p.doubled--
	if v == nil {
		return nil
	}
	if p.peek() != '}' {
		return p.fail("single braces around an object", "")
	}
	p.at++
	return v
}

func (p *parser) container(kind Kind, closer byte) *Value {
	limit := MaxDepth
	if p.mode == Document {
		limit = maxDocumentDepth
	}
	if len(p.path) >= limit {
		return p.exceed("a nesting depth of at most %d", limit)
	}
	start, base, slips := p.at, len(p.pending), p.slips
	p.items(kind, closer)
	if p.Err != nil && !p.growing {
		return nil
	}
	v := p.add(kind, "")
	if v == nil {
		return nil
	}
	v.Items = p.take(base)
	if kind == Object {
		v.Items = p.distinct(v.Items)
	}
	if p.Err != nil {
		p.open = append(p.open, v)
	} else if p.slips == slips {
		v.Text = p.text[start:p.at]
	}
	return v
}

// items reads from a container's opening bracket to after its closing one, and
// leaves the items pending.
func (p *parser) items(kind Kind, closer byte) {
	p.at++
	p.space()
	for index := 0; p.Err == nil && p.peek() != closer; index++ {
		itemStart := p.at
		item := p.item(kind, index)
		if p.starts != nil {
			p.starts[item] = itemStart
		}
		if item != nil {
			p.pending = append(p.pending, item)
		}
		if p.Err == nil {
			p.separator(item, closer)
		}
	}
	if p.Err == nil {
		p.at++
	}
}

// separator reads what follows an item, up to the next item or the closer.
func (p *parser) separator(item *Value, closer byte) {
	p.space()
	if p.peek() == closer {
		return
	}
	if p.peek() != ',' {
		p.fail("a comma or "+string(closer), p.whyUnseparated(item))
		return
	}
	p.at++
	p.space()
	switch {
	case p.peek() != closer:
	case p.mode == Lenient:
		p.slip("trailing_comma")
	default:
		p.fail("no comma before "+string(closer), "")
	}
}

// noteHint is for a reply that copies the notes of an outline.
const noteHint = "Leave out notes in parentheses; write only the values."

// whyUnseparated returns a hint at the likeliest cause that no comma follows an item.
func (p *parser) whyUnseparated(item *Value) string {
	c := p.peek()
	afterSpace := p.text[p.at-1] <= ' '
	startsNumber := afterSpace && isDigit(c) // [1 2]
	startsString := afterSpace && c == '"'   // ["a" "b"]
	switch {
	case c == '}' || c == ']' || c == '`':
		return "Close every bracket, in order."
	case c == '(':
		return noteHint
	case item.Kind == Number && c != '"' && !startsNumber:
		return "Write one plain number, with no unit or arithmetic."
	case item.Kind == String && !startsString:
		return `Write a quote inside a string as \".`
	}
	return "Put a comma between items."
}

func (p *parser) item(container Kind, index int) *Value {
	step := Step{Index: index}
	if container == Object {
		key, ok := p.key()
		if !ok {
			return nil
		}
		p.space()
		if p.peek() != ':' {
			return p.fail("a colon after the key", "")
		}
		p.at++
		p.Members = true
		p.space()
		step = Step{Key: key, Index: -1}
	}
	if p.Err != nil {
		return nil
	}
	p.path = append(p.path, step)
	item := p.value()
	p.path.Pop()
	if item != nil {
		item.Key = step.Key
	}
	return item
}

// take moves the pending items from base on into a list of their own.
func (p *parser) take(base int) []*Value {
	n := len(p.pending) - base
	if n > len(p.lists) {
		p.lists = make([]*Value, max(n, min(p.Count, 2*valuesInBlock)))
	}
	items := p.lists[:n:n]
	p.lists = p.lists[n:]
	copy(items, p.pending[base:])
	p.pending = p.pending[:base]
	return items
}

// distinct drops each member whose key came before.
func (p *parser) distinct(members []*Value) []*Value {
	var index map[string]*Value
	if len(members) > 16 {
		index = make(map[string]*Value, len(members))
	}
	kept := Value{Kind: Object, Items: members[:0]}
	for _, member := range members {
		first := index[member.Key]
		if index == nil {
			first = kept.Get(member.Key)
		}
		if first == nil {
			kept.Items = append(kept.Items, member)
			if index != nil {
				index[member.Key] = member
			}
			continue
		}
		p.path = append(p.path, Step{Key: member.Key, Index: -1})
		switch {
		case len(p.Conflicts) >= MaxRepairs:
		case p.starts != nil || !Equal(first, member):
			p.Conflicts = append(p.Conflicts, Conflict{p.path.Pointer(), first, member})
		default:
			p.slip("duplicate_key")
		}
		p.path.Pop()
	}
	return kept.Items
}
