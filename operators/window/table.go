package window

import (
	"bytes"
	"slices"

	"github.com/oribi-db/oribi/internal/memory"
	"github.com/oribi-db/oribi/internal/rowstore"
	"github.com/oribi-db/oribi/kernels/compute"
	"github.com/oribi-db/oribi/operators/expr"
	"github.com/oribi-db/oribi/operators/pipeline"
	"github.com/oribi-db/oribi/operators/project"
	"github.com/oribi-db/oribi/operators/sort"
	"github.com/oribi-db/oribi/vector"
)

// taskRows is how many rows a task takes while functions prepare. It is a multiple of 64 and of leafRows.
const taskRows = 1 << 14

// A table is the sorted rows.
type table struct {
	*sort.Table
	env               pipeline.Env
	partitions, peers grouping
	largestPartition  int
}

// A grouping cuts the positions into groups, wherever the break is at least of a given strength.
type grouping struct {
	strength sort.Break
	starts   []int32 // of each group, and then the end of the last; nil until a function needs it
}

func newTable(s *stream, buffer *rowstore.Buffer) (t *table, err error) {
	t = &table{env: s.env, partitions: grouping{strength: sort.LeadingBreak}, peers: grouping{strength: sort.LaterBreak}}
	request := sort.Request{Keys: sort.Keys(buffer, s.terms), Breaks: true, Leading: s.partitions}
	if t.Table, err = sort.NewTable(s.env, buffer, request, rowstore.EveryColumn(s.stored)); err != nil {
		return nil, err
	}
	if err := t.findStarts(&t.partitions); err != nil {
		return nil, err
	}
	for i, end := range t.partitions.starts[1:] {
		t.largestPartition = max(t.largestPartition, int(end-t.partitions.starts[i]))
	}
	return t, nil
}

// begins returns 1 if a group begins at a break, and otherwise 0.
func (g *grouping) begins(at sort.Break) int32 { return int32(at+sort.LeadingBreak-g.strength) >> 1 }

// groupAt returns the number of the group that holds a position.
func (g *grouping) groupAt(position int32) int32 {
	next, _ := slices.BinarySearch(g.starts, position+1)
	return int32(next - 1)
}

func (t *table) findStarts(g *grouping) error {
	if g.starts != nil {
		return nil
	}
	counts := make([]int32, len(t.Breaks)/taskRows+2)
	err := t.env.ParallelRange(len(t.Breaks), taskRows, func(_, start, end int) error {
		breaks := memory.Cast[byte](t.Breaks[start:end])
		for strength := g.strength; strength <= sort.LeadingBreak; strength++ {
			counts[start/taskRows] += int32(bytes.Count(breaks, []byte{byte(strength)}))
		}
		return nil
	})
	if err != nil {
		return err
	}
	total := compute.StartsFromCounts(counts)
	if g.starts, err = memory.Alloc[int32](t.env.Memory, int(total)+1); err != nil {
		return err
	}
	g.starts[total] = int32(len(t.Breaks))
	return t.env.ParallelRange(len(t.Breaks), taskRows, func(_, start, _ int) error {
		starts := g.starts[counts[start/taskRows]:counts[start/taskRows+1]]
		for found, position := 0, start; found < len(starts); position++ {
			starts[found] = int32(position)
			found += int(g.begins(t.Breaks[position]))
		}
		return nil
	})
}

// A batch is the positions that a worker is computing. What functions share is worked out when the first asks.
type batch struct {
	*table
	start, n        int
	partition, peer groups
}

// groups gives, for each row of a batch, the number of its group and the positions where that starts and ends.
type groups struct {
	ids, starts, ends []int32
}

func (b *batch) moveTo(start, n int) {
	b.start, b.n = start, n
	b.partition.ids, b.peer.ids = b.partition.ids[:0], b.peer.ids[:0]
}

func (b *batch) rows() []int32 { return b.Rows[b.start : b.start+b.n] }

func (b *batch) inPartitions() *groups { return b.locate(&b.partition, &b.partitions) }

func (b *batch) inPeers() *groups { return b.locate(&b.peer, &b.peers) }

func (b *batch) locate(in *groups, g *grouping) *groups {
	if len(in.ids) > 0 {
		return in
	}
	in.ids, in.starts, in.ends = vector.Resize(in.ids, b.n), vector.Resize(in.starts, b.n), vector.Resize(in.ends, b.n)
	id, ids := g.groupAt(int32(b.start)-1), in.ids
	for i, at := range b.Breaks[b.start:][:len(ids)] {
		id += g.begins(at)
		ids[i] = id
	}
	compute.GatherRows(in.starts, g.starts, ids)
	compute.GatherRows(in.ends, g.starts[1:], ids)
	return in
}

// An operand is an argument of a function: a constant, or a column of the table.
type operand struct {
	constant *expr.Expr
	column   int
}

func newOperand(list *project.List, e *expr.Expr) operand {
	if e.Op == expr.OpConst {
		return operand{constant: e}
	}
	return operand{column: list.Add(e)}
}

// operandScratch holds an operand's values.
type operandScratch struct{ loaded, flat vector.Vector }

func (o operand) load(b *batch, scratch *operandScratch) *vector.Vector {
	if o.constant != nil {
		scratch.loaded.SetConst(o.constant.Type, o.constant.Value, b.n)
	} else {
		b.Store.Loader(o.column).Load(&scratch.loaded, b.rows())
	}
	return &scratch.loaded
}

// integers loads a BIGINT operand.
func (o operand) integers(b *batch, scratch *operandScratch) (values []int64, valid vector.Bitmap) {
	flat := compute.Convert(&scratch.flat, o.load(b, scratch), vector.KindInt64)
	return vector.Values[int64](flat), flat.Valid
}

// farthest is more rows than any table has, so an offset can be cut down to it and then added without overflow.
const farthest = 1 << 32
