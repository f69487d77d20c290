package runtimefilter

import (
	"errors"
	"io"

	"github.com/oribi-db/oribi/hashtable"
	"github.com/oribi-db/oribi/internal/memory"
	"github.com/oribi-db/oribi/kernels"
	"github.com/oribi-db/oribi/operators/pipeline"
	"github.com/oribi-db/oribi/operators/transport"
	"github.com/oribi-db/oribi/vector"
)

// A Route says where a filter of a distributed plan is made and used.
type Route struct {
	Join transport.Group
	// Partitioned is set if each instance of the join has only some of the keys.
	Partitioned bool
	// Scans are the other fragments that test rows against the filter.
	Scans []transport.Group
}

// A Network connects the board of one instance to those of the others.
//
//	partitioned join, each node ─summary─▶ every node: the same form and size
//	                            ─part────▶ the first node: OR ─filter─▶ every scan
//
// A node whose join never runs sends nothing. That leaves out only the keys of
// rows that it would have thrown away; if it is the first node, all rows pass.
type Network struct {
	Transport transport.Transport
	Self      transport.Instance
	Routes    map[int]*Route // by filter id; the same in every instance
	Seed      uint64
}

// Withdraw says that this instance has nothing more to send for a filter.
// It must be called for each filter of a join, whether or not the join has run.
func (n *Network) Withdraw(id int) {
	route := n.Routes[id]
	finish := func(to transport.Address) error {
		n.Transport.Finish(to, n.Self.Node)
		return nil
	}
	_ = eachInbox(transport.FilterSummary, id, finish, route.Join)
	_ = eachInbox(transport.FilterPart, id, finish, route.Join.Only(0))
	_ = eachInbox(transport.Filter, id, finish, route.Scans...)
}

func eachInbox(topic transport.Topic, id int, visit func(transport.Address) error, groups ...transport.Group) error {
	for _, group := range groups {
		for i := range group.Count {
			if err := visit(transport.Address{Instance: group.Member(i), Topic: topic, ID: id}); err != nil {
				return err
			}
		}
	}
	return nil
}

func (n *Network) send(w *pipeline.Worker, topic transport.Topic, id int, words []uint64, to ...transport.Group) error {
	return eachInbox(topic, id, func(at transport.Address) error {
		return n.Transport.Send(w, at, n.Self.Node, memory.Cast[byte](words))
	}, to...)
}

// receive calls visit with the message of each of a group that sends one.
func (n *Network) receive(w *pipeline.Worker, topic transport.Topic, id int, from transport.Group, visit func([]uint64)) error {
	at := transport.Address{Instance: n.Self, Topic: topic, ID: id}
	defer n.Transport.Close(at)
	for i := range from.Count {
		switch message, err := n.Transport.Receive(w, at, from.Only(i), nil); {
		case err == nil:
			visit(memory.Cast[uint64](message))
		case !errors.Is(err, io.EOF):
			return err
		}
	}
	return nil
}

// merge returns the filter of the keys of all nodes on the first of them, and nil on the others.
func (n *Network) merge(w *pipeline.Worker, id int, keys Keys, with hashtable.Resources) (*Filter, error) {
	join := n.Routes[id].Join
	var all summary
	if err := n.send(w, transport.FilterSummary, id, keys.summary().encode(), join); err != nil {
		return nil, err
	}
	if err := n.receive(w, transport.FilterSummary, id, join, func(words []uint64) { all.add(decodeSummary(words)) }); err != nil {
		return nil, err
	}
	keys.Set = nil // the table's own bitmap covers only this node's range
	part, err := keys.build(all, n.Seed+uint64(id), with)
	if err != nil {
		return nil, err
	}
	if n.Self.Node != join.First {
		return nil, n.send(w, transport.FilterPart, id, part.bits(), join.Only(0))
	}
	others, bits := transport.Group{Fragment: join.Fragment, First: join.First + 1, Count: join.Count - 1}, part.bits()
	return part, n.receive(w, transport.FilterPart, id, others, func(words []uint64) {
		for i, word := range words {
			bits[i] |= word
		}
	})
}

// publish sends a filter from the join's first node to the scans of other fragments.
func (n *Network) publish(w *pipeline.Worker, id int, filter *Filter) error {
	if route := n.Routes[id]; n.Self.Node == route.Join.First && len(route.Scans) > 0 {
		return n.send(w, transport.Filter, id, filter.encode(), route.Scans...)
	}
	return nil
}

// await returns the filter of a join in another fragment, or nil if it never ran.
func (n *Network) await(w *pipeline.Worker, id int) (filter *Filter, err error) {
	err = n.receive(w, transport.Filter, id, n.Routes[id].Join.Only(0), func(words []uint64) { filter = decodeFilter(words) })
	return filter, err
}

func flag(set bool) uint64 {
	if set {
		return 1
	}
	return 0
}

func appendRange(words []uint64, r vector.Range) []uint64 {
	return append(words, uint64(r.Min), uint64(r.Max), flag(r.Known))
}

func decodeRange(words []uint64) vector.Range {
	return vector.Range{Min: int64(words[0]), Max: int64(words[1]), Known: words[2] != 0}
}

func (s summary) encode() []uint64 {
	return appendRange([]uint64{uint64(s.count), flag(s.nullable)}, s.bounds)
}

func decodeSummary(words []uint64) summary {
	return summary{count: int(words[0]), nullable: words[1] != 0, bounds: decodeRange(words[2:])}
}

// bits returns the bitmap or the bloom filter, if there is one. Those of the same form and size merge by OR.
func (f *Filter) bits() []uint64 {
	if f.Set != nil {
		return f.Set.Bits
	}
	return memory.Cast[uint64](f.Bloom)
}

// encode returns: Empty, KeepsNull, Seed, Range, the range of Set (unknown if there is none), bits.
func (f *Filter) encode() []uint64 {
	var setRange vector.Range
	if f.Set != nil {
		setRange = f.Set.Range
	}
	return append(appendRange(appendRange([]uint64{flag(f.Empty), flag(f.KeepsNull), f.Seed}, f.Range), setRange), f.bits()...)
}

func decodeFilter(words []uint64) *Filter {
	f := &Filter{Empty: words[0] != 0, KeepsNull: words[1] != 0, Seed: words[2], Range: decodeRange(words[3:])}
	if setRange, bits := decodeRange(words[6:]), words[9:]; setRange.Known {
		f.Set = &hashtable.KeySet{Range: setRange, Bits: bits}
	} else {
		f.Bloom = memory.Cast[kernels.BloomBlock](bits)
	}
	return f
}
