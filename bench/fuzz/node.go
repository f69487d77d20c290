package fuzz

import (
	"slices"
	"strings"
)

// A node is a piece of SQL that knows how it might be made simpler. A simpler
// form need not be valid: DuckDB then refuses it and the shrinker moves on.
type node struct {
	// format has a {} for each child, unless the node is a list.
	format   string
	children []*node
	// isList makes format the separator of children, any of which may go.
	isList bool
	// simpler holds what may stand in the node's place.
	simpler []*node
	// ordered marks a query whose rows have a total order.
	ordered bool
}

func sql(format string, children ...*node) *node {
	return &node{format: format, children: children}
}

func list(separator string, children ...*node) *node {
	return &node{format: separator, children: children, isList: true}
}

// optional is a clause that the shrinker may leave out.
func optional(format string, children ...*node) *node {
	return sql(format, children...).or(sql(""))
}

func (n *node) or(simpler ...*node) *node {
	n.simpler = append(n.simpler, simpler...)
	return n
}

func (n *node) String() string {
	var out strings.Builder
	n.write(&out)
	return out.String()
}

func (n *node) write(out *strings.Builder) {
	rest := n.format
	for i, child := range n.children {
		if !n.isList {
			var before string
			before, rest, _ = strings.Cut(rest, "{}")
			out.WriteString(before)
		} else if i > 0 {
			out.WriteString(n.format)
		}
		child.write(out)
	}
	if !n.isList {
		out.WriteString(rest)
	}
}

// simplify makes each change to the tree after which keep returns true.
func (n *node) simplify(keep func() bool) {
	for n.replace(n.candidates(), keep) {
	}
	for _, child := range n.children {
		child.simplify(keep)
	}
}

func (n *node) candidates() []*node {
	candidates := slices.Clone(n.simpler)
	if n.isList && len(n.children) > 1 {
		for i := range n.children {
			candidates = append(candidates, list(n.format, without(n.children, i)...))
		}
	}
	return candidates
}

func (n *node) replace(candidates []*node, keep func() bool) bool {
	original := *n
	for _, candidate := range candidates {
		if *n = *candidate; keep() {
			return true
		}
	}
	*n = original
	return false
}
