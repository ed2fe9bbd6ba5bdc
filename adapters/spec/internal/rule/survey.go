package rule

import (
	"fmt"
	"maps"
	"slices"

	"github.com/expr-lang/expr/ast"
	"github.com/expr-lang/expr/builtin"

	"github.com/redraft-go/redraft/internal/graph"
	"github.com/redraft-go/redraft/internal/graph/field"
	"github.com/redraft-go/redraft/internal/text/spell"
)

// A survey follows an expression through the schema. It finds the fields that
// the expression reads, and those that the schema lacks.
type survey struct {
	root field.Field
	// names holds the identifiers that are no variable, and so stand for the output or a field of it.
	names map[*ast.IdentifierNode]bool
	// paths lists the fields that are read, in order, and counted the lists whose length is.
	paths, counted []string
	err            error
}

// A fact is what is known of an expression's value before there is an output.
type fact struct {
	// field is nil unless the value is a part of the output, or a selection from such a list.
	field *field.Field
	types graph.Types
	// item is set for a list that was made by map.
	item *fact
}

func unknown() fact { return fact{types: graph.All} }

// A scope holds what names and # stand for.
type scope struct {
	variables map[string]fact
	item      fact
}

func (s *survey) fail(format string, args ...any) {
	if s.err == nil {
		s.err = fmt.Errorf(format, args...)
	}
}

// reach notes a field that is read.
func (s *survey) reach(f field.Field, err error) fact {
	if err != nil {
		s.fail("%w", err)
		return unknown()
	}
	s.paths = append(s.paths, f.Path)
	return fact{field: &f, types: f.Types()}
}

func (s *survey) walk(node ast.Node, in scope) fact {
	switch n := node.(type) {
	case *ast.IdentifierNode:
		return s.identifier(n, in)
	case *ast.PointerNode:
		if n.Name == "" {
			return in.item
		}
	case *ast.MemberNode:
		return s.member(n, in)
	case *ast.BuiltinNode:
		return s.builtin(n, in)
	case *ast.BinaryNode:
		return s.binary(n, in)
	case *ast.CallNode:
		if name, ok := n.Callee.(*ast.IdentifierNode); ok {
			s.fail("there is no function %q%s", name.Value, spell.Suggest(name.Value, builtin.Names))
		}
		s.walkAll(in, append([]ast.Node{n.Callee}, n.Arguments...)...)
	case *ast.VariableDeclaratorNode:
		inner := scope{variables: map[string]fact{}, item: in.item}
		maps.Copy(inner.variables, in.variables)
		inner.variables[n.Name] = s.walk(n.Value, in)
		return s.walk(n.Expr, inner)
	case *ast.ChainNode:
		return s.walk(n.Node, in)
	case *ast.PredicateNode:
		return s.walk(n.Node, in)
	case *ast.SliceNode:
		s.walkAll(in, n.From, n.To)
		return s.walk(n.Node, in)
	case *ast.UnaryNode:
		s.walk(n.Node, in)
	case *ast.ConditionalNode:
		s.walkAll(in, n.Cond, n.Exp1, n.Exp2)
	case *ast.SequenceNode:
		s.walkAll(in, n.Nodes...)
	case *ast.ArrayNode:
		s.walkAll(in, n.Nodes...)
		return fact{types: graph.Array}
	case *ast.MapNode:
		s.walkAll(in, n.Pairs...)
		return fact{types: graph.Object}
	case *ast.PairNode:
		s.walkAll(in, n.Key, n.Value)
	case *ast.IntegerNode, *ast.FloatNode:
		return fact{types: graph.Number}
	case *ast.StringNode:
		return fact{types: graph.String}
	}
	return unknown()
}

func (s *survey) walkAll(in scope, nodes ...ast.Node) {
	for _, node := range nodes {
		s.walk(node, in)
	}
}

func isWholeOutput(name string) bool { return name == "$" || name == "$env" }

func (s *survey) identifier(n *ast.IdentifierNode, in scope) fact {
	if variable, ok := in.variables[n.Value]; ok {
		return variable
	}
	s.names[n] = true
	if n.Value == "null" { // as JSON spells nil
		return unknown()
	}
	if isWholeOutput(n.Value) {
		return s.reach(s.root, nil)
	}
	member, err := s.root.Member(n.Value)
	if err != nil && in.item.field != nil {
		if ofItem, itemErr := in.item.field.Member(n.Value); itemErr == nil && ofItem.Types() != graph.All {
			err = fmt.Errorf("the schema has no field %q in the output; for that of each item, write .%[1]s", n.Value)
		}
	}
	return s.reach(member, err)
}

func (s *survey) member(n *ast.MemberNode, in scope) fact {
	of := s.walk(n.Node, in)
	s.walk(n.Property, in)
	if n.Method || of.field == nil {
		return unknown()
	}
	switch key := n.Property.(type) {
	case *ast.StringNode:
		return s.reach(of.field.Member(key.Value))
	case *ast.IntegerNode:
		// After a filter or a sort, an index is no longer the output's own.
		if isPlainPath(n.Node) && of.types&graph.Array != 0 {
			return s.reach(of.field.Item(key.Value))
		}
	}
	if of.types == graph.String {
		return unknown()
	}
	return s.itemOf(of)
}

// isPlainPath reports whether a node only names a field.
func isPlainPath(node ast.Node) bool {
	switch n := node.(type) {
	case *ast.IdentifierNode:
		return true
	case *ast.MemberNode:
		_, isName := n.Property.(*ast.StringNode)
		return isName && isPlainPath(n.Node)
	}
	return false
}

func (s *survey) itemOf(list fact) fact {
	switch {
	case list.item != nil:
		return *list.item
	case list.field != nil:
		return s.reach(list.field.Each())
	}
	return unknown()
}

func (s *survey) builtin(n *ast.BuiltinNode, in scope) fact {
	first, last := unknown(), unknown()
	for i, argument := range n.Arguments {
		inner := in
		if _, isPredicate := argument.(*ast.PredicateNode); isPredicate {
			inner.item = s.itemOf(first)
		}
		last = s.walk(argument, inner)
		if i == 0 {
			first = last
		}
	}
	switch n.Name {
	case "filter", "sort", "sortBy", "reverse", "uniq", "take":
		return first
	case "first", "last", "find", "findLast":
		return s.itemOf(first)
	case "map":
		return fact{types: graph.Array, item: &last}
	case "sum":
		if len(n.Arguments) == 1 {
			last = s.itemOf(first)
		}
		s.needNumber(last, "sum")
		return fact{types: graph.Number}
	case "len", "count":
		if first.field != nil {
			s.counted = append(s.counted, first.field.Path)
		}
		return fact{types: graph.Number}
	case "abs", "ceil", "floor", "round", "int", "float", "mean", "median", "min", "max":
		return fact{types: graph.Number}
	}
	return unknown()
}

func (s *survey) binary(n *ast.BinaryNode, in scope) fact {
	left, right := s.walk(n.Left, in), s.walk(n.Right, in)
	isNumber := func(f fact) bool { return f.types&^(graph.Number|graph.Null) == 0 }
	switch {
	case slices.Contains([]string{"-", "*", "/", "%", "**", "^"}, n.Operator):
		s.needNumber(left, n.Operator)
		s.needNumber(right, n.Operator)
	case n.Operator != "+" && !isComparison(n.Operator):
		return unknown()
	case isNumber(left):
		s.needNumber(right, n.Operator)
	case isNumber(right):
		s.needNumber(left, n.Operator)
	}
	if !isComparison(n.Operator) && isNumber(left) && isNumber(right) {
		return fact{types: graph.Number}
	}
	return unknown()
}

func isComparison(operator string) bool {
	return slices.Contains([]string{"==", "!=", "<", "<=", ">", ">="}, operator)
}

// needNumber refuses a field that can never be a number, with which the rule could never hold.
func (s *survey) needNumber(operand fact, operation string) {
	if operand.field == nil || operand.types&graph.Number != 0 {
		return
	}
	advice := ""
	if operand.types&graph.String != 0 {
		advice = "; read a text with float() or date()"
	}
	s.fail("%s is %s in the schema, but %s needs a number here%s", operand.field, field.Describe(operand.types), operation, advice)
}
