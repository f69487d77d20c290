package pipeline

import (
	"slices"
	"sync"
	"sync/atomic"
)

// Stats is what EXPLAIN ANALYZE shows for one plan node, summed over workers and nodes.
// Its methods are safe for concurrent use, and do nothing on a nil Stats.
type Stats struct {
	Rows       atomic.Int64
	Nanos      atomic.Int64 // in the operator itself
	PeakMemory atomic.Int64

	mu       sync.Mutex
	notes    []string
	counters []Counter
}

// A Counter is a named figure of one operator, such as the rows that a runtime filter rejected.
type Counter struct {
	Name  string
	Value int64
}

// Note records a remark, such as the form of a hash table, once.
func (s *Stats) Note(text string) {
	if s == nil {
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if !slices.Contains(s.notes, text) {
		s.notes = append(s.notes, text)
	}
}

// Count adds to a counter.
func (s *Stats) Count(name string, amount int64) {
	if s == nil {
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	for i := range s.counters {
		if s.counters[i].Name == name {
			s.counters[i].Value += amount
			return
		}
	}
	s.counters = append(s.counters, Counter{Name: name, Value: amount})
}

// Details returns the notes and counters, each in order of first use. The query must have ended.
func (s *Stats) Details() ([]string, []Counter) { return s.notes, s.counters }
