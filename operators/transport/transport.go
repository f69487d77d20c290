// Package transport carries bytes between the instances of a plan's fragments,
// which share nothing else.
//
//	instance ─Send─▶ lane ─┐
//	instance ─Send─▶ lane ─┼─ inbox ─Receive─▶ instance
//	instance ─Send─▶ lane ─┘
//
// An inbox has a lane for each sending node. A lane keeps its messages in order
// and holds few of them, so a fast sender waits for a slow receiver. A worker
// that waits holds no thread.
package transport

import (
	"errors"

	"github.com/oribi-db/oribi/operators/pipeline"
)

// ErrClosed is returned by Send once the receiver wants nothing more.
var ErrClosed = errors.New("the receiver has closed its inbox")

// A Topic says what an inbox is for.
type Topic uint8

// The topics.
const (
	Start         Topic = iota // the fragment's rows are wanted
	Rows                       // the batches of an exchange
	FilterSummary              // how many keys one node has for a runtime filter, and their range
	FilterPart                 // one node's share of a runtime filter
	Filter                     // a whole runtime filter
)

// An Instance is one fragment on one node.
type Instance struct{ Fragment, Node int }

// An Address names an inbox.
type Address struct {
	Instance
	Topic Topic
	ID    int // of the plan node or the runtime filter
}

// A Group is the instances of a fragment on some consecutive nodes.
type Group struct{ Fragment, First, Count int }

// Member returns one of the group's instances, counted from 0.
func (g Group) Member(i int) Instance { return Instance{Fragment: g.Fragment, Node: g.First + i} }

// Only returns the group of just one of g's instances.
func (g Group) Only(i int) Group { return Group{Fragment: g.Fragment, First: g.First + i, Count: 1} }

// A Transport serves one run of a plan. It is safe for concurrent use.
type Transport interface {
	// Send copies a message into a node's lane, waiting while that is full. An empty lane takes any message.
	Send(w *pipeline.Worker, to Address, fromNode int, message []byte) error
	// Finish ends a node's lane. It may be repeated.
	Finish(to Address, fromNode int)
	// Receive waits for a message from any of a group, and returns it in scratch if that has room.
	// It returns io.EOF once all of their lanes have ended and are empty.
	Receive(w *pipeline.Worker, at Address, from Group, scratch []byte) ([]byte, error)
	// Close drops what an inbox holds, and refuses whatever else is sent to it. It may be repeated.
	Close(at Address)
}
