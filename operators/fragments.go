package operators

import (
	"context"
	"errors"
	"slices"
	"sync"

	"github.com/oribi-db/oribi/internal/source"
	"github.com/oribi-db/oribi/operators/exchange"
	"github.com/oribi-db/oribi/operators/expr"
	"github.com/oribi-db/oribi/operators/pipeline"
	"github.com/oribi-db/oribi/operators/plan"
	"github.com/oribi-db/oribi/operators/project"
	"github.com/oribi-db/oribi/operators/runtimefilter"
	"github.com/oribi-db/oribi/operators/transport"
)

var errQueryEnded = errors.New("the query has ended")

// A cluster runs a distributed plan within the process. Exchanges and shared scans cut the
// plan into fragments, and each has an instance on every node or on the first alone.
//
// A fragment starts when its rows are first asked for, so fragments run in the order
// that one node's pipelines would. An instance may skip a part of its fragment, as a
// join does whose build side is empty. Whenever a stream returns, it therefore hangs
// up on everything below it, and no other instance is left waiting for this one.
// The first error stops them all.
type cluster struct {
	ctx       context.Context
	stop      context.CancelCauseFunc
	plan      *plan.Plan
	tables    []source.Table
	options   Options
	transport transport.Transport

	fragments int
	inputs    map[plan.Node]*input // by Exchange or SharedScan
	unbuilt   []*input
	shared    map[int]*sharedFragment
	routes    map[int]*runtimefilter.Route

	builders []*builder
	senders  []func() error // each instance but the root, to be run on a goroutine
}

// An input is the rows that one fragment gets from another.
type input struct {
	node   *plan.Exchange
	needed expr.ColumnSet
	link   exchange.Link
}

// A member is what the builder of an instance knows of its cluster.
type member struct {
	*cluster
	group   transport.Group
	hangUps []func() // in the order in which their streams were built
}

func runDistributed(ctx context.Context, p *plan.Plan, tables []source.Table, options Options, into pipeline.Sink) error {
	lanes := options.Budget.NewAccount(ownerName(&plan.Exchange{}))
	defer lanes.Close()
	c := &cluster{
		plan: p, tables: tables, options: options, transport: transport.NewInProcess(p.Nodes, lanes),
		inputs: map[plan.Node]*input{}, shared: map[int]*sharedFragment{}, routes: map[int]*runtimefilter.Route{},
	}
	c.ctx, c.stop = context.WithCancelCause(ctx)
	var running sync.WaitGroup
	defer func() {
		c.stop(errQueryEnded)
		running.Wait()
		for _, b := range c.builders {
			b.close()
		}
	}()
	b := c.newBuilder(c.newFragment(p.Root), 0)
	return b.instance.Run(func() error {
		root, err := b.build(p.Root, p.Output.Set())
		if err == nil {
			root, err = project.Arrange(root, p.Output)
		}
		if err == nil {
			err = c.buildFragments()
		}
		if err != nil {
			return err
		}
		for _, run := range c.senders {
			c.spawn(&running, run)
		}
		return root.Run(into)
	})
}

func (c *cluster) spawn(running *sync.WaitGroup, run func() error) {
	running.Go(func() {
		if err := run(); err != nil {
			c.stop(err)
		}
	})
}

func (c *cluster) newFragment(root plan.Node) transport.Group {
	group := transport.Group{Fragment: c.fragments, Count: c.plan.Nodes}
	if c.fragments++; c.plan.OnOneNode(root) {
		group.Count = 1
	}
	return group
}

func (c *cluster) newBuilder(group transport.Group, node int) *builder {
	b := &builder{plan: c.plan, tables: c.tables, options: c.options, member: &member{cluster: c, group: group}}
	b.instance = pipeline.NewInstance(c.ctx, pipeline.Config{
		Pool: c.options.Pool, Threads: c.options.Threads, BatchSize: c.options.BatchSize, Node: node, Nodes: group.Count,
	})
	b.board.Network = &runtimefilter.Network{Transport: c.transport, Self: group.Member(node), Routes: c.routes, Seed: c.plan.Seed}
	c.builders = append(c.builders, b)
	return b
}

// buildFragments builds all fragments but the root, each after those that read it.
func (c *cluster) buildFragments() error {
	if err := c.buildSenders(); err != nil {
		return err
	}
	for i, root := range slices.Backward(c.plan.Shared) {
		if shared := c.shared[i]; shared != nil {
			if err := errors.Join(c.buildSharedFragment(shared, root), c.buildSenders()); err != nil {
				return err
			}
		}
	}
	return nil
}

func (c *cluster) buildSenders() error {
	for ; len(c.unbuilt) > 0; c.unbuilt = c.unbuilt[1:] {
		in := c.unbuilt[0]
		for node := range in.link.From.Count {
			b, sending := c.newBuilder(in.link.From, node), exchange.New(in.node, in.needed, in.link)
			stream, err := b.build(in.node.Input, sending.Reads())
			if err != nil {
				return err
			}
			sender, err := sending.NewSender(pipeline.Env{Instance: b.instance, Stats: c.options.Profile[in.node.ID]}, stream, c.plan.Seed)
			if err != nil {
				return err
			}
			c.runOnDemand(b, sender.Run)
		}
	}
	return nil
}

// runOnDemand makes an instance run body once its fragment's rows are asked for.
func (c *cluster) runOnDemand(b *builder, body func() error) {
	inbox := transport.Address{Instance: b.board.Network.Self, Topic: transport.Start}
	c.senders = append(c.senders, func() error {
		return b.instance.Run(func() error {
			if _, err := c.transport.Receive(b.instance.First(), inbox, transport.Group{Count: 1}, nil); err != nil {
				return err
			}
			c.transport.Close(inbox)
			if err := body(); err != nil {
				return err
			}
			hangUp(b.member.hangUps)
			return nil
		})
	})
}

func (b *builder) buildExchange(env pipeline.Env, node *plan.Exchange, needed expr.ColumnSet) pipeline.Stream {
	c := b.member.cluster
	in := c.inputs[node]
	if in == nil {
		in = &input{node: node, needed: needed, link: exchange.Link{Transport: c.transport, From: c.newFragment(node.Input), To: b.member.group}}
		c.inputs[node], c.unbuilt = in, append(c.unbuilt, in)
	}
	return b.receive(env, exchange.New(node, needed, in.link), in.link.From)
}

func (b *builder) receive(env pipeline.Env, from *exchange.Exchange, fragment transport.Group) pipeline.Stream {
	receiver := from.NewReceiver(env)
	b.member.hangUps = append(b.member.hangUps, sync.OnceFunc(receiver.Close))
	return &demanding{Stream: receiver, env: env, transport: b.member.transport, fragment: fragment}
}

// A demanding stream starts every instance of the fragment that it reads.
type demanding struct {
	pipeline.Stream
	env       pipeline.Env
	transport transport.Transport
	fragment  transport.Group
}

func (d *demanding) Run(into pipeline.Sink) error {
	for i := range d.fragment.Count {
		// It does not matter who asks, so all use one lane. An instance that has started has closed it.
		err := d.transport.Send(d.env.First(), transport.Address{Instance: d.fragment.Member(i), Topic: transport.Start}, 0, nil)
		if err != nil && !errors.Is(err, transport.ErrClosed) {
			return err
		}
	}
	return d.Stream.Run(into)
}

// hangUpCount returns 0 if m is nil.
func (m *member) hangUpCount() int {
	if m == nil {
		return 0
	}
	return len(m.hangUps)
}

// connect records the runtime filters that a node makes or uses, and returns
// its stream, which hangs up on what has been built since firstHangUp.
func (m *member) connect(b *builder, node plan.Node, stream pipeline.Stream, firstHangUp int) pipeline.Stream {
	switch node := node.(type) {
	case *plan.Scan:
		for _, filter := range node.Filters {
			if route := m.route(filter.ID); !slices.Contains(route.Scans, m.group) {
				route.Scans = append(route.Scans, m.group)
			}
		}
	case *plan.Join:
		for _, filter := range node.Filters {
			route := m.route(filter.ID)
			route.Join, route.Partitioned = m.group, node.Strategy == plan.Partitioned
			route.Scans = slices.DeleteFunc(route.Scans, func(scans transport.Group) bool { return scans == m.group })
			m.hangUps = append(m.hangUps, sync.OnceFunc(func() { b.board.Network.Withdraw(filter.ID) }))
		}
	}
	return &hangingUp{Stream: stream, below: m.hangUps[firstHangUp:]}
}

func (c *cluster) route(filter int) *runtimefilter.Route {
	if c.routes[filter] == nil {
		c.routes[filter] = &runtimefilter.Route{}
	}
	return c.routes[filter]
}

// A hangingUp stream ends the part that it and the streams below it have in the cluster.
type hangingUp struct {
	pipeline.Stream
	below []func()
}

func (h *hangingUp) Run(into pipeline.Sink) error {
	err := h.Stream.Run(into)
	if err == nil { // any other outcome is either a limit's, further up, or ends the query
		hangUp(h.below)
	}
	return err
}

func hangUp(all []func()) {
	for _, one := range all {
		one()
	}
}
