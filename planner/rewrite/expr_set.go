package rewrite

import (
	"slices"

	"github.com/oribi-db/oribi/operators/expr"
)

// An exprSet holds expressions that differ, in the order in which they came.
// Two calls of a volatile function always differ.
type exprSet struct {
	members []*expr.Expr
	byHash  map[uint64][]*expr.Expr // only once there are many
}

func newExprSet(lists ...[]*expr.Expr) *exprSet {
	set := &exprSet{}
	for _, list := range lists {
		for _, e := range list {
			set.add(e)
		}
	}
	return set
}

func (s *exprSet) has(e *expr.Expr) bool {
	candidates := s.members
	if s.byHash != nil {
		candidates = s.byHash[expr.Hash(e)]
	}
	return slices.ContainsFunc(candidates, func(member *expr.Expr) bool { return expr.Equal(member, e) }) && !expr.Volatile(e)
}

func (s *exprSet) add(e *expr.Expr) {
	const many = 16
	if s.has(e) {
		return
	}
	s.members = append(s.members, e)
	unhashed := s.members[len(s.members)-1:]
	if len(s.members) < many {
		return
	}
	if s.byHash == nil {
		s.byHash, unhashed = map[uint64][]*expr.Expr{}, s.members
	}
	for _, member := range unhashed {
		hash := expr.Hash(member)
		s.byHash[hash] = append(s.byHash[hash], member)
	}
}
