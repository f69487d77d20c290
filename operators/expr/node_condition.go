package expr

import "github.com/oribi-db/oribi/vector"

func (n *node) applyTest() { n.mark(n.test, n.input(0)) }

func (n *node) comparePair() {
	a, b := n.input(0), n.input(1)
	holds, scratch := n.truth.reset(a.Len), n.scope.scratch()
	switch n.source.Op {
	case OpLess, OpGreaterOrEqual:
		scratch.Less(holds, a, b)
	case OpGreater, OpLessOrEqual:
		scratch.Less(holds, b, a)
	default:
		scratch.Equal(holds, a, b)
	}
	if n.source.Op == OpGreaterOrEqual || n.source.Op == OpLessOrEqual {
		holds.Invert()
	}
	n.truth.requireValid(a)
	n.truth.requireValid(b)
	if n.source.Op == OpNotDistinct && n.truth.known != nil {
		for i := range holds {
			holds[i] |= ^validWord(a, i) &^ validWord(b, i)
		}
		n.truth.known = nil
		n.nullWhereFailed()
	}
}

// validWord returns 64 bits of the validity of a vector of any form.
func validWord(v *vector.Vector, i int) uint64 {
	switch {
	case v.Valid == nil:
		return ^uint64(0)
	case v.Const:
		return -(v.Valid[0] & 1)
	}
	return v.Valid[i]
}

func (n *node) nullWhereFailed() {
	if failed := n.failed.rows(); failed != nil {
		n.truth.holds.AndNot(failed)
		n.truth.ownKnown().AndNot(failed)
	}
}

func (n *node) findNulls() {
	v := n.input(0)
	holds := n.truth.reset(v.Len)
	for i := range holds {
		holds[i] = ^validWord(v, i)
	}
	n.nullWhereFailed()
}

func (n *node) negate() {
	operand := n.inputs[0].masks()
	n.failed.add(&n.inputs[0].failed, nil)
	holds := n.truth.reset(n.scope.batch.Len)
	copy(holds, operand.holds)
	holds.Invert()
	if operand.known != nil {
		holds.And(operand.known)
		copy(n.truth.ownKnown(), operand.known)
	}
}

// A connective computes AND or OR. One FALSE operand settles a row of AND, and one TRUE
// operand a row of OR, whatever the others are, even if they fail.
type connective struct {
	*node
	operands []guard
	open     vector.Bitmap // rows not settled yet
}

func newConnective(n *node) *connective { return &connective{node: n, operands: guards(n.inputs)} }

func (c *connective) decide() {
	rows, isAnd := c.scope.batch.Len, c.source.Op == OpAnd
	holds := c.truth.reset(rows)
	c.open = allRows(c.open, rows)
	for i := range c.operands {
		operand := c.operands[i].nodeFor(c.open)
		t := operand.masks()
		switch {
		case !isAnd:
			c.open.AndNot(t.holds)
		case t.known == nil:
			c.open.And(t.holds)
		default:
			for word := range c.open {
				c.open[word] &= t.holds[word] | ^t.known[word]
			}
		}
		if t.known != nil {
			c.truth.ownKnown().And(t.known)
		}
		c.failed.add(&operand.failed, nil)
		if isEmpty(c.open) {
			break
		}
	}
	for word := range c.truth.known {
		c.truth.known[word] |= ^c.open[word]
	}
	if c.failed.mask.And(c.open); isEmpty(c.failed.mask) {
		c.failed.reset()
	}
	if copy(holds, c.open); isAnd {
		holds.And(c.truth.known)
	} else {
		holds.Invert()
	}
}

// allRows returns a mask of n set bits, with none set past them, in scratch if it has room.
func allRows(scratch vector.Bitmap, n int) vector.Bitmap {
	mask := vector.Resize(scratch, vector.BitmapWords(n))
	mask.Fill()
	mask[len(mask)-1] >>= -n & 63
	return mask
}

func isEmpty(mask vector.Bitmap) bool {
	for _, word := range mask {
		if word != 0 {
			return false
		}
	}
	return true
}
