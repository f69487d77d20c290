package expr

import (
	"github.com/oribi-db/oribi/kernels"
	"github.com/oribi-db/oribi/kernels/compute"
	"github.com/oribi-db/oribi/vector"
)

// A chooser computes CASE or COALESCE: it deals the rows out to the results, and blends those.
type chooser struct {
	*node
	operands []guard
	open     vector.Bitmap // rows not dealt out yet
	pieces   []piece
	used     int
	operand  vector.Vector
}

// A piece is a result and the rows that take it.
type piece struct {
	values *vector.Vector
	rows   vector.Bitmap
}

func newChooser(n *node) *chooser {
	return &chooser{node: n, operands: guards(n.inputs), pieces: make([]piece, len(n.inputs))}
}

func (c *chooser) choose() *vector.Vector {
	c.open, c.used = allRows(c.open, c.scope.batch.Len), 0
	last := len(c.operands) - 1
	for i := 0; i <= last && !isEmpty(c.open); i++ {
		next := &c.pieces[c.used]
		next.rows = append(next.rows[:0], c.open...)
		if c.source.Op == OpCase && i < last {
			next.rows.And(c.evaluate(i, c.open, true).truth.holds)
			if i++; isEmpty(next.rows) {
				continue
			}
		}
		next.values = c.evaluate(i, next.rows, false).value
		if c.source.Op == OpCoalesce {
			for word := range next.rows {
				next.rows[word] &= validWord(next.values, word)
			}
		}
		c.open.AndNot(next.rows)
		if !isEmpty(next.rows) && (!next.values.Const || !next.values.IsNull(0)) {
			c.used++
		}
	}
	return c.blend(c.pieces[:c.used])
}

// evaluate computes an operand for some rows. Those of them that fail are dealt out no further.
func (c *chooser) evaluate(i int, rows vector.Bitmap, isCondition bool) *node {
	operand := c.operands[i].nodeFor(rows)
	if isCondition {
		operand.masks()
	} else {
		operand.values()
	}
	c.failed.add(&operand.failed, rows)
	c.open.AndNot(c.failed.mask)
	return operand
}

func (c *chooser) blend(pieces []piece) *vector.Vector {
	rows, out := c.scope.batch.Len, &c.out
	switch {
	case len(pieces) == 0:
		out.SetConst(c.source.Type, vector.NullValue, rows)
		return out
	case len(pieces) == 1 && !pieces[0].values.Const:
		out.Refer(pieces[0].values)
		out.Stable = false
	case pieces[0].values.ValueKind() == vector.KindView:
		c.blendStrings(pieces)
	default:
		c.blendNumbers(pieces)
	}
	valid := out.ResetValid()
	clear(valid)
	for _, p := range pieces {
		for word := range valid {
			valid[word] |= p.rows[word] & validWord(p.values, word)
		}
	}
	if valid.Count(rows) == rows {
		out.Valid = nil
	}
	if c.labels != nil {
		out.Dict = c.labels
	}
	return out
}

func (c *chooser) blendNumbers(pieces []piece) {
	kind, bounds := pieces[0].values.ValueKind(), knownRange(pieces[0].values)
	for _, p := range pieces[1:] {
		kind, bounds = max(kind, p.values.ValueKind()), bounds.Union(knownRange(p.values))
	}
	out := &c.out
	out.Reset(kind, c.scope.batch.Len)
	if kind < vector.KindInt128 {
		out.Range = bounds
	}
	compute.Write(out.Data, kind, pieces[0].values)
	for _, p := range pieces[1:] {
		values := c.slots(p.values, kind)
		switch kind.Width() {
		case 1:
			blend(kernels.BlendInt8, out, values, p.rows)
		case 2:
			blend(kernels.BlendInt16, out, values, p.rows)
		case 4:
			blend(kernels.BlendInt32, out, values, p.rows)
		case 8:
			blend(kernels.BlendInt64, out, values, p.rows)
		default:
			to, from := vector.Values[vector.Int128](out), vector.Values[vector.Int128](values)
			for row := range p.rows.Rows(out.Len) {
				to[row] = from[min(row, len(from)-1)]
			}
		}
	}
}

func blend[T vector.Element](kernel func(out, values []T, mask []uint64), out, values *vector.Vector, rows vector.Bitmap) {
	kernel(vector.Values[T](out), vector.Values[T](values), rows)
}

func knownRange(v *vector.Vector) vector.Range {
	if v.Dict != nil {
		return v.Dict.Values.Range
	}
	return v.Range
}

// slots returns v flat and of the given kind, but a constant as its single value.
func (c *chooser) slots(v *vector.Vector, kind vector.Kind) *vector.Vector {
	if v.Const {
		c.operand.Refer(v)
		v = &c.operand
		v.Const, v.Len = false, 1
	}
	return compute.Convert(&c.flat, v, kind)
}

func (c *chooser) blendStrings(pieces []piece) {
	out := &c.out
	out.Reset(vector.KindView, c.scope.batch.Len)
	clear(out.Data)
	to := vector.Values[vector.View](out)
	for _, p := range pieces {
		values := c.slots(p.values, vector.KindView)
		from := vector.Values[vector.View](values)
		var constant vector.View
		if p.values.Const {
			constant = out.AddString(from[0].Bytes(values.Buffers))
		}
		for row := range p.rows.Rows(out.Len) {
			switch {
			case p.values.Const:
				to[row] = constant
			case from[row].Len() <= vector.MaxInline:
				to[row] = from[row]
			default:
				to[row] = out.AddString(from[row].Bytes(values.Buffers))
			}
		}
	}
}
