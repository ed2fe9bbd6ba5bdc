// Package rule compiles an expression about an output's fields, in the language
// of expr-lang/expr, and runs it with exact arithmetic.
package rule

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/expr-lang/expr"
	"github.com/expr-lang/expr/ast"
	"github.com/expr-lang/expr/checker"
	"github.com/expr-lang/expr/compiler"
	"github.com/expr-lang/expr/conf"
	"github.com/expr-lang/expr/file"
	"github.com/expr-lang/expr/parser"
	"github.com/expr-lang/expr/vm"

	"github.com/redraft-go/redraft/internal/graph"
	"github.com/redraft-go/redraft/internal/graph/field"
	"github.com/redraft-go/redraft/internal/jsontree"
	"github.com/redraft-go/redraft/internal/text/quote"
)

// A Rule is a compiled expression. It is safe for concurrent use.
type Rule struct {
	// Text is the expression, on one line.
	Text string
	// Reads lists the innermost fields that it reads, as JSON Pointers with * for every item.
	Reads []string

	// program gives a row: whether the rule holds, and the value of each of the sides.
	program *vm.Program
	// sides are the computed operands, if the rule is a comparison.
	sides []string
	// eachItem is set for all(list, ...), as in "/lines/*". The program then gives a row for each item.
	eachItem string
}

// Compile refuses an expression that names a field which the output cannot have.
func Compile(source string, output field.Field) (*Rule, error) {
	config := conf.CreateNew()
	tree, err := parser.ParseWithConfig(source, config)
	if err != nil {
		return nil, plain(err)
	}
	s := survey{root: output, names: map[*ast.IdentifierNode]bool{}}
	result := s.walk(tree.Node, scope{item: unknown()})
	if s.err != nil {
		return nil, s.err
	}
	if result.types&graph.Boolean == 0 {
		return nil, fmt.Errorf("it must be true or false, but is %s", field.Describe(result.types))
	}
	r := &Rule{Text: strings.Join(strings.Fields(source), " "), Reads: innermost(s.paths, s.counted)}
	tree.Node = r.rows(tree.Node, &s)

	exact := rewriter{source: []rune(source), names: s.names, functions: exactFunctions()}
	ast.Walk(&tree.Node, &exact)
	if exact.err != nil {
		return nil, exact.err
	}
	for name, f := range exact.functions {
		expr.Function(exactPrefix+name, f.call)(config)
	}
	if _, err := checker.Check(tree, config); err != nil {
		return nil, plain(err)
	}
	r.program, err = compiler.Compile(tree, config)
	return r, plain(err)
}

// plain leaves out the drawing that the library puts under its message.
func plain(err error) error {
	var placed *file.Error
	if errors.As(err, &placed) {
		return errors.New(placed.Message)
	}
	return err
}

// innermost drops a path that leads on to another, unless it is a list whose length matters.
func innermost(paths, counted []string) []string {
	var kept []string
	for _, path := range paths {
		leadsOn := slices.ContainsFunc(paths, func(other string) bool { return strings.HasPrefix(other, path+"/") })
		if (!leadsOn || slices.Contains(counted, path)) && !slices.Contains(kept, path) {
			kept = append(kept, path)
		}
	}
	return kept
}

// rows returns the expression that gives a list of rows.
func (r *Rule) rows(node ast.Node, s *survey) ast.Node {
	if all, ok := node.(*ast.BuiltinNode); ok && all.Name == "all" && isPlainPath(all.Arguments[0]) {
		list := s.walk(all.Arguments[0], scope{})
		predicate, isPredicate := all.Arguments[1].(*ast.PredicateNode)
		if isPredicate && list.field != nil {
			r.eachItem = list.field.Path + "/*"
			return &ast.BuiltinNode{Name: "map", Arguments: []ast.Node{all.Arguments[0], &ast.PredicateNode{Node: r.row(predicate.Node)}}}
		}
	}
	return &ast.ArrayNode{Nodes: []ast.Node{r.row(node)}}
}

func (r *Rule) row(condition ast.Node) ast.Node {
	row := &ast.ArrayNode{Nodes: []ast.Node{condition}}
	comparison, ok := condition.(*ast.BinaryNode)
	if !ok || !isComparison(comparison.Operator) {
		return row
	}
	for _, side := range []ast.Node{comparison.Left, comparison.Right} {
		switch side.(type) {
		case *ast.IntegerNode, *ast.FloatNode, *ast.StringNode, *ast.BoolNode, *ast.NilNode:
		default:
			r.sides = append(r.sides, side.String())
			row.Nodes = append(row.Nodes, side)
		}
	}
	return row
}

// A Breach is a case in which a rule does not hold.
type Breach struct {
	// Finding completes "The rule does not hold:", as in "len(lines) is 0". It may be empty.
	Finding string
	// Unworkable means that the rule could not be worked out, and that Finding says why.
	Unworkable bool

	// eachItem and item are the path of the list's items and of the one at fault, or both empty.
	eachItem, item string
}

// Narrow turns a path into every item of a list into the path into the item at fault.
func (b Breach) Narrow(path string) string {
	if rest, ok := strings.CutPrefix(path+"/", b.eachItem+"/"); ok && b.item != "" {
		return strings.TrimSuffix(b.item+"/"+rest, "/")
	}
	return path
}

// Check returns no breach only if the rule holds. An error means that the rule itself is at fault.
func (r *Rule) Check(output *jsontree.Value) ([]Breach, error) {
	rows, err := r.run(output)
	if err != nil {
		// The output may lack a value or have a zero, and a rule that was not shown to hold has not passed.
		return []Breach{{Unworkable: true, Finding: r.obstacle(output, err)}}, nil
	}
	var breaches []Breach
	for i, row := range rows {
		cells, _ := row.([]any)
		holds, isBool := cells[0].(bool)
		if !isBool && cells[0] != nil {
			return nil, fmt.Errorf("%s is neither true nor false", quote.String(r.Text))
		}
		if holds {
			continue
		}
		breach := Breach{Finding: r.finding(cells[1:])}
		if r.eachItem != "" {
			breach.eachItem, breach.item = r.eachItem, strings.TrimSuffix(r.eachItem, "*")+strconv.Itoa(i)
		}
		breaches = append(breaches, breach)
	}
	return breaches, nil
}

func (r *Rule) run(output *jsontree.Value) ([]any, error) {
	value, err := valueOf(output)
	if err != nil {
		return nil, err
	}
	result, err := vm.Run(r.program, map[string]any{outputName: value})
	rows, _ := result.([]any)
	return rows, plain(err)
}

// obstacle says why the rule could not be worked out.
func (r *Rule) obstacle(output *jsontree.Value, err error) string {
	const mostNamed = 3
	var absent []string
	for _, path := range r.Reads {
		for _, part := range output.Select(path) {
			if part.Value.Kind == jsontree.Null {
				absent = append(absent, part.Path)
			} else if part.Missing != "" && part.Missing != "/*" { // An empty list lacks nothing.
				absent = append(absent, part.Path+part.Missing)
			}
		}
	}
	if len(absent) == 0 {
		return err.Error()
	}
	return "there is no value at " + strings.Join(absent[:min(len(absent), mostNamed)], ", ")
}

// finding states the sides of a comparison, since a model is poor at working them out.
func (r *Rule) finding(values []any) string {
	const valueBytes = 80
	var stated []string
	for i, value := range values {
		var shown string
		number, isNumber := ratOf(value)
		switch v := value.(type) {
		case nil:
			shown = "absent"
		case string:
			shown = quote.String(quote.Clip(v, valueBytes))
		case bool, fmt.Stringer:
			shown = fmt.Sprint(v)
		}
		if isNumber {
			shown = quote.Clip(decimal(number), valueBytes)
		}
		if shown != "" {
			stated = append(stated, r.sides[i]+" is "+shown)
		}
	}
	return strings.Join(stated, ", and ")
}
