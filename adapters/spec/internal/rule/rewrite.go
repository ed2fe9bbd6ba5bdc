package rule

import (
	"fmt"
	"math/big"
	"strings"

	"github.com/expr-lang/expr/ast"
)

// These are names that no expression can spell.
const (
	outputName  = "the output"
	exactPrefix = "exact "
)

// A rewriter makes an expression read its fields from the output, and compute exactly.
//
// It may meet a node twice, since "a < b < c" shares b, and then changes nothing more.
type rewriter struct {
	source    []rune
	names     map[*ast.IdentifierNode]bool
	functions map[string]function
	err       error
}

// Visit is for ast.Walk, which gives it a node after the node's parts.
func (r *rewriter) Visit(node *ast.Node) {
	switch n := (*node).(type) {
	case *ast.IdentifierNode:
		if r.names[n] {
			ast.Patch(node, fromOutput(n.Value))
		}
	case *ast.FloatNode:
		ast.Patch(node, &ast.ConstantNode{Value: r.literal(n)})
	case *ast.UnaryNode:
		if n.Operator == "-" {
			r.call(node, negation, n.Node)
		}
	case *ast.BinaryNode:
		r.call(node, n.Operator, n.Left, n.Right)
	case *ast.BuiltinNode:
		if n.Name == "sum" && len(n.Arguments) == 2 {
			r.call(node, n.Name, &ast.BuiltinNode{Name: "map", Arguments: n.Arguments})
		} else {
			r.call(node, n.Name, n.Arguments...)
		}
	}
}

// fromOutput reads a name as a member, so that a field called date or count does not hide that function.
func fromOutput(name string) ast.Node {
	output := &ast.IdentifierNode{Value: outputName}
	switch {
	case name == "null":
		return &ast.NilNode{}
	case isWholeOutput(name):
		return output
	}
	return &ast.MemberNode{Node: output, Property: &ast.StringNode{Value: name}}
}

// literal reads a number again from the source, since the parser has rounded it.
func (r *rewriter) literal(n *ast.FloatNode) any {
	written := string(r.source[n.Location().From:n.Location().To])
	exact, ok := new(big.Rat).SetString(strings.ReplaceAll(written, "_", ""))
	if !ok {
		r.err = fmt.Errorf("cannot read the number %s", written)
		return nil
	}
	form, err := exactForm(exact)
	if err != nil {
		r.err = err
	}
	return form
}

// call replaces a node with a call to the exact function of that name, if there is one.
func (r *rewriter) call(node *ast.Node, name string, arguments ...ast.Node) {
	f, ok := r.functions[name]
	if !ok {
		return
	}
	if len(arguments) < f.least || f.most > 0 && len(arguments) > f.most {
		r.err = fmt.Errorf("%s cannot take %d arguments", name, len(arguments))
	}
	ast.Patch(node, &ast.CallNode{Callee: &ast.IdentifierNode{Value: exactPrefix + name}, Arguments: arguments})
}
