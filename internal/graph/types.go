package graph

import (
	"slices"

	"github.com/redraft-go/redraft/internal/jsontree"
)

// Types is a set of JSON Schema's types.
type Types uint8

// The types. A number is an integer or has a fraction.
const (
	Object Types = 1 << iota
	Array
	String
	Integer
	Fraction
	Boolean
	Null

	Number = Integer | Fraction
	All    = Object | Array | String | Number | Boolean | Null
)

type namedType struct {
	name  string
	types Types
}

var namedTypes = []namedType{
	{"object", Object}, {"array", Array}, {"string", String}, {"number", Number},
	{"integer", Integer}, {"boolean", Boolean}, {"null", Null},
}

// TypeNamed returns the type of a name, or none.
func TypeNamed(name string) Types {
	if i := slices.IndexFunc(namedTypes, func(t namedType) bool { return t.name == name }); i >= 0 {
		return namedTypes[i].types
	}
	return 0
}

// Names lists the set as the type keyword would.
func (t Types) Names() []string {
	var names []string
	for _, named := range namedTypes {
		if t&named.types == named.types {
			names = append(names, named.name)
			t &^= named.types
		}
	}
	if t&Fraction != 0 {
		names = append(names, "number")
	}
	return names
}

// typeOfKind has all the kinds but a number, whose type depends on its value.
var typeOfKind = map[jsontree.Kind]Types{
	jsontree.Object: Object, jsontree.Array: Array, jsontree.String: String, jsontree.Bool: Boolean, jsontree.Null: Null,
}

// TypeOf returns the type of a value.
func TypeOf(v *jsontree.Value) Types {
	if v.Kind != jsontree.Number {
		return typeOfKind[v.Kind]
	}
	if _, whole := jsontree.Integer(v.Text); whole {
		return Integer
	}
	return Fraction
}

// OfType lists the nodes that allow the value's type.
func OfType(nodes []*Node, v *jsontree.Value) []*Node {
	typ := TypeOf(v)
	return slices.DeleteFunc(slices.Clone(nodes), func(n *Node) bool { return n.Allows&typ == 0 })
}
