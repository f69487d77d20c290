package operators

import (
	"sync"

	"github.com/oribi-db/oribi/hashtable"
	"github.com/oribi-db/oribi/internal/memory"
	"github.com/oribi-db/oribi/kernels/compute"
	"github.com/oribi-db/oribi/operators/expr"
	"github.com/oribi-db/oribi/operators/pipeline"
	"github.com/oribi-db/oribi/operators/project"
	"github.com/oribi-db/oribi/vector"
)

// seenRows is the set of all rows that a recursive UNION has yielded.
type seenRows struct {
	mu    sync.Mutex
	table *hashtable.GroupTable
	taken []bool // for each of a batch's new groups
}

func newSeenRows(account *memory.Account, columns expr.Layout) *seenRows {
	kinds := make([]vector.Kind, len(columns))
	for i, column := range columns {
		kinds[i] = vector.NarrowestKind(column.Type)
	}
	return &seenRows{table: hashtable.NewGroupTable(account, kinds)}
}

// add adds n rows to the set, and appends to fresh those that were not in it.
func (s *seenRows) add(fresh []int32, n int, keys []*vector.Vector) ([]int32, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	before := s.table.Len()
	groups, err := s.table.Find(n, keys)
	if err != nil {
		return nil, err
	}
	s.taken = vector.Resize(s.taken, s.table.Len()-before)
	clear(s.taken)
	for row, group := range groups {
		if i := int(group) - before; i >= 0 && !s.taken[i] {
			s.taken[i], fresh = true, append(fresh, int32(row))
		}
	}
	return fresh, nil
}

// drop returns the rows of input that are new to the set, and adds them to it.
func (s *seenRows) drop(input pipeline.Stream) (pipeline.Stream, error) {
	var list project.List
	for _, column := range input.Columns() {
		list = append(list, column.Ref())
	}
	u := &unseen{seen: s}
	for _, column := range input.Columns() {
		u.keys = append(u.keys, list.Add(expr.Key(column.Ref())))
	}
	var err error
	u.input, err = list.Over(input)
	return u, err
}

type unseen struct {
	input pipeline.Stream // the columns, and then the keys that differ from theirs
	seen  *seenRows
	keys  []int // for each column, the position of its key
}

func (u *unseen) Columns() expr.Layout { return u.input.Columns()[:len(u.keys)] }

func (u *unseen) Run(into pipeline.Sink) error {
	return u.input.Run(func(w *pipeline.Worker) (pipeline.Consumer, error) {
		next, err := into(w)
		return &unseenSieve{Consumer: next, stream: u, keys: make([]*vector.Vector, len(u.keys))}, err
	})
}

type unseenSieve struct {
	pipeline.Consumer
	stream   *unseen
	keys     []*vector.Vector
	fresh    []int32
	selector compute.Selector
}

func (s *unseenSieve) Push(batch *vector.Batch) (err error) {
	for i, position := range s.stream.keys {
		s.keys[i] = batch.Column(position)
	}
	if s.fresh, err = s.stream.seen.add(s.fresh[:0], batch.Len, s.keys); err != nil || len(s.fresh) == 0 {
		return err
	}
	return s.Consumer.Push(s.selector.Select(batch, s.fresh))
}
