package expr

import (
	"iter"
	"math/bits"
	"slices"

	"github.com/oribi-db/oribi/vector/types"
)

// A ColumnID identifies a column within a query. IDs are small and dense.
type ColumnID int32

// A Column is one output of a plan node.
type Column struct {
	ID   ColumnID
	Type types.Type
	Name string // as EXPLAIN prints it, such as "t1.id"
}

// Ref returns the expression that reads c.
func (c Column) Ref() *Expr { return &Expr{Op: OpColumn, Type: c.Type, Column: c.ID, Name: c.Name} }

// A Layout lists the columns of a batch, in order.
type Layout []Column

// Position returns where a column is, or -1.
func (l Layout) Position(id ColumnID) int {
	for i := range l {
		if l[i].ID == id {
			return i
		}
	}
	return -1
}

// Set returns the layout's columns.
func (l Layout) Set() ColumnSet {
	var set ColumnSet
	for i := range l {
		set.Add(l[i].ID)
	}
	return set
}

// Keep returns the columns that are in set, and their positions in l.
func (l Layout) Keep(set ColumnSet) (kept Layout, positions []int) {
	for i := range l {
		if set.Has(l[i].ID) {
			kept, positions = append(kept, l[i]), append(positions, i)
		}
	}
	return kept, positions
}

// A ColumnSet is a set of columns. The zero value is empty. Like a slice, a copy shares its memory.
type ColumnSet []uint64

// Add adds a column.
func (s *ColumnSet) Add(id ColumnID) {
	if missing := int(id>>6) + 1 - len(*s); missing > 0 {
		*s = append(*s, make(ColumnSet, missing)...)
	}
	(*s)[id>>6] |= 1 << (id & 63)
}

// AddReadBy adds the columns that expressions read.
func (s *ColumnSet) AddReadBy(exprs ...*Expr) {
	for _, e := range exprs {
		if e.Op == OpColumn {
			s.Add(e.Column)
		}
		s.AddReadBy(e.Args...)
	}
}

// Has reports whether a column is in s.
func (s ColumnSet) Has(id ColumnID) bool { return int(id>>6) < len(s) && s[id>>6]>>(id&63)&1 != 0 }

// IsEmpty reports whether s has no column.
func (s ColumnSet) IsEmpty() bool { return !s.Intersects(s) }

// Union returns a new set of the columns in s or other.
func (s ColumnSet) Union(other ColumnSet) ColumnSet {
	if len(s) < len(other) {
		s, other = other, s
	}
	union := slices.Clone(s)
	for i, word := range other {
		union[i] |= word
	}
	return union
}

// Intersects reports whether s and other share a column.
func (s ColumnSet) Intersects(other ColumnSet) bool {
	for i := range min(len(s), len(other)) {
		if s[i]&other[i] != 0 {
			return true
		}
	}
	return false
}

// SubsetOf reports whether every column of s is in other.
func (s ColumnSet) SubsetOf(other ColumnSet) bool {
	for i, word := range s {
		if i < len(other) {
			word &^= other[i]
		}
		if word != 0 {
			return false
		}
	}
	return true
}

// All iterates over the columns in ascending order.
func (s ColumnSet) All() iter.Seq[ColumnID] {
	return func(yield func(ColumnID) bool) {
		for i, word := range s {
			for ; word != 0; word &= word - 1 {
				if !yield(ColumnID(i*64 + bits.TrailingZeros64(word))) {
					return
				}
			}
		}
	}
}
