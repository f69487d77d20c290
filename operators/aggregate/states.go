package aggregate

import (
	"github.com/oribi-db/oribi/internal/memory"
	"github.com/oribi-db/oribi/kernels"
	"github.com/oribi-db/oribi/vector"
)

// States holds a program's state for each of a number of groups, which are
// known only by their numbers. It is not safe for concurrent use, except that
// after Seal any number of goroutines may read it or combine from it.
type States struct {
	program      *Program
	account      *memory.Account
	size         int
	accumulators []accumulator

	// A condition's rows in a group are total minus dropped. Unless a call needs
	// their number, they are not counted as long as every group is known to have
	// had one; afterwards the difference is only right as to whether it is zero.
	counting bool
	total    []int64
	dropped  [][]int64 // for each condition; empty until it drops a row

	rows      []rows // for each condition
	inputs    []*vector.Vector
	positions vector.Vector
}

// NewStates returns the states of no groups. Their memory is freed with the account.
func (p *Program) NewStates(account *memory.Account) *States {
	s := &States{
		program: p, account: account, counting: p.counts,
		accumulators: make([]accumulator, len(p.states)),
		dropped:      make([][]int64, len(p.conditions)),
		rows:         make([]rows, len(p.conditions)),
	}
	for i := range p.states {
		s.accumulators[i] = newAccumulator(&p.states[i], account)
	}
	return s
}

// Reset forgets all groups and keeps the memory.
func (s *States) Reset() {
	s.counting, s.total = s.program.counts, s.total[:0]
	_ = s.resize(0) // shrinking allocates nothing
}

// Grow adds groups without rows, up to n in all.
func (s *States) Grow(n int) error {
	if n <= s.size {
		return nil
	}
	if err := s.startCounting(); err != nil {
		return err
	}
	return s.resize(n)
}

// Update adds rows to their groups. inputs are the values of the program's
// Inputs. positions order the rows for functions such as first.
func (s *States) Update(groups []int32, inputs []*vector.Vector, positions []int32) error {
	if s.program.positioned {
		s.positions.Reset(vector.KindInt128, len(positions))
		kernels.Convert(s.positions.Data, vector.KindInt128, memory.Cast[byte](positions), vector.KindInt32)
		s.inputs = append(append(s.inputs[:0], inputs...), &s.positions)
		inputs = s.inputs
	}
	return s.Add(groups, s.size, inputs)
}

// Combine adds the rows of each of from's groups to the matching one of into, in
// order. from has the same program, and may be s unless the program is holistic: then it must be sealed.
func (s *States) Combine(into []int32, from *States, groups []int32) error {
	return s.Merge(into, s.size, from, groups)
}

// Seal prepares for reading. It is needed again after any change.
func (s *States) Seal() error {
	for _, a := range s.accumulators {
		if c, ok := a.(*collector); ok {
			if err := c.seal(); err != nil {
				return err
			}
		}
	}
	return nil
}

// Add is like Update, but first grows to size, which is cheaper than Grow: every new group must be among groups.
// If the program is Positioned, the last of inputs comes from FillPositions.
func (s *States) Add(groups []int32, size int, inputs []*vector.Vector) error {
	for i := range s.rows {
		s.rows[i].choose(&s.program.conditions[i], groups, inputs)
	}
	if err := s.growAndCount(groups, size); err != nil {
		return err
	}
	for i, a := range s.accumulators {
		spec := &s.program.states[i]
		in := &s.rows[spec.condition]
		if len(in.dropped) == len(groups) {
			continue
		}
		in.serve(spec)
		update := a.update
		if spec.serialized {
			update = func(in *rows) error { return absorbAll(a.(serializer), in) }
		}
		if err := update(in); err != nil {
			return err
		}
	}
	return nil
}

func absorbAll(into serializer, in *rows) error {
	states := in.flat(0)
	views := vector.Values[vector.View](states)
	for i, group := range in.groups() {
		if err := into.absorb(group, views[i].Bytes(states.Buffers)); err != nil {
			return err
		}
	}
	return nil
}

func (s *States) growAndCount(groups []int32, size int) (err error) {
	for i := range s.rows {
		if len(s.rows[i].dropped) > 0 && err == nil {
			err = s.startCounting()
		}
	}
	if err == nil && size > s.size {
		err = s.resize(size)
	}
	if err != nil || !s.counting {
		return err
	}
	if size == 1 {
		s.total[0] += int64(len(groups))
	} else {
		kernels.SumByGroupOnes(s.total, groups)
	}
	for i := range s.rows {
		if err := s.countDropped(i, groups, s.rows[i].dropped); err != nil {
			return err
		}
	}
	return nil
}

func (s *States) countDropped(condition int, groups, rows []int32) error {
	if len(rows) == 0 {
		return nil
	}
	dropped, err := s.droppedBy(condition)
	switch {
	case err != nil:
	case s.size == 1:
		dropped[0] += int64(len(rows))
	default:
		for _, row := range rows {
			dropped[groups[row]]++
		}
	}
	return err
}

func (s *States) droppedBy(condition int) (counts []int64, err error) {
	s.dropped[condition], err = memory.Grow(s.account, s.dropped[condition], s.size)
	return s.dropped[condition], err
}

func (s *States) startCounting() (err error) {
	if s.counting || len(s.rows) == 0 {
		return nil
	}
	s.total, err = memory.Grow(s.account, s.total, s.size)
	for i := range s.total {
		s.total[i] = 1
	}
	s.counting = true
	return err
}

func (s *States) resize(n int) (err error) {
	s.size = n
	if s.counting {
		s.total, err = memory.Grow(s.account, s.total, n)
	}
	for i := range s.dropped {
		if len(s.dropped[i]) > 0 && err == nil {
			_, err = s.droppedBy(i)
		}
	}
	for _, a := range s.accumulators {
		if err == nil {
			err = a.resize(n)
		}
	}
	return err
}

// Merge is to Combine as Add is to Update: every new group must be among into.
func (s *States) Merge(into []int32, size int, from *States, groups []int32) (err error) {
	if from.counting {
		err = s.startCounting()
	}
	if err == nil && size > s.size {
		err = s.resize(size)
	}
	if err == nil && s.counting {
		err = s.combineCounts(into, from, groups)
	}
	for i, a := range s.accumulators {
		if err == nil {
			err = a.combine(into, from.accumulators[i], groups)
		}
	}
	return err
}

func (s *States) combineCounts(into []int32, from *States, groups []int32) error {
	if !from.counting {
		kernels.SumByGroupOnes(s.total, into)
		return nil
	}
	addPairs(s.total, into, from.total, groups)
	for i, theirs := range from.dropped {
		if len(theirs) == 0 {
			continue
		}
		ours, err := s.droppedBy(i)
		if err != nil {
			return err
		}
		addPairs(ours, into, theirs, groups)
	}
	return nil
}

func addPairs[T int64 | float64](sums []T, into []int32, from []T, groups []int32) {
	groups = groups[:len(into)]
	for i, group := range into {
		sums[group] += from[groups[i]]
	}
}

// MayFail reports whether reading a call's results can return an error.
func (s *States) MayFail(call int) bool {
	c := &s.program.calls[call]
	if c.state == absent {
		return false
	}
	sums, ok := s.accumulators[c.state].(*integerSums)
	return ok && len(sums.wide) > 0 || c.function.state.isHolistic()
}
