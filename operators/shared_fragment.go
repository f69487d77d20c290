package operators

import (
	"sync"

	"github.com/oribi-db/oribi/internal/rowstore"
	"github.com/oribi-db/oribi/operators/exchange"
	"github.com/oribi-db/oribi/operators/expr"
	"github.com/oribi-db/oribi/operators/pipeline"
	"github.com/oribi-db/oribi/operators/plan"
	"github.com/oribi-db/oribi/operators/project"
	"github.com/oribi-db/oribi/operators/transport"
)

// A sharedFragment computes a shared subplan of a distributed plan. Each instance keeps
// its rows, and sends them to every reader on its own node at that reader's pace.
type sharedFragment struct {
	group   transport.Group
	needed  expr.ColumnSet // by any reader
	readers []*input
}

// onNode returns the exchange between one node's instances of a shared fragment and of its reader.
func (in *input) onNode(node int) *exchange.Exchange {
	link := in.link
	link.From, link.To = link.From.Only(node), link.To.Only(node)
	return exchange.New(in.node, in.needed, link)
}

func (b *builder) buildSharedReader(env pipeline.Env, node *plan.SharedScan, needed expr.ColumnSet) pipeline.Stream {
	c := b.member.cluster
	shared := c.shared[node.Shared]
	if shared == nil {
		shared = &sharedFragment{group: c.newFragment(c.plan.Shared[node.Shared])}
		c.shared[node.Shared] = shared
	}
	in := c.inputs[node]
	if in == nil {
		in = &input{
			node:   &plan.Exchange{Header: node.Header, Input: node, Mode: plan.ExchangeGather, Ordered: true},
			needed: needed, link: exchange.Link{Transport: c.transport, From: shared.group, To: b.member.group},
		}
		c.inputs[node], shared.readers = in, append(shared.readers, in)
		_, fields := sharedFields(node, needed)
		for _, field := range fields {
			shared.needed.Add(field)
		}
	}
	return b.receive(env, in.onNode(b.instance.Node), shared.group)
}

func (c *cluster) buildSharedFragment(shared *sharedFragment, root plan.Node) error {
	for node := range shared.group.Count {
		b := c.newBuilder(shared.group, node)
		stream, err := b.build(root, shared.needed)
		if err != nil {
			return err
		}
		columns, _ := stream.Columns().Keep(shared.needed)
		if stream, err = project.Arrange(stream, columns); err != nil {
			return err
		}
		env := pipeline.Env{Instance: b.instance, Memory: b.newAccount(sharedOwner)}
		c.runOnDemand(b, func() error {
			defer env.Memory.Close()
			buffer, err := env.Collect(stream)
			if err != nil {
				return err
			}
			var serving sync.WaitGroup
			for _, reader := range shared.readers {
				c.spawn(&serving, func() error { return c.serve(env, reader, columns, buffer) })
			}
			return env.First().Wait(func(<-chan struct{}) { serving.Wait() })
		})
	}
	return nil
}

// serve sends the rows of a buffer to one reader, with a worker of its own.
func (c *cluster) serve(owner pipeline.Env, reader *input, columns expr.Layout, buffer *rowstore.Buffer) error {
	config := owner.Config
	config.Threads = 1
	env := pipeline.Env{Instance: pipeline.NewInstance(c.ctx, config)}
	return env.Run(func() error {
		rows := &bufferScan{env: env, buffer: buffer, stored: columns}
		rows.columns, rows.fields = sharedFields(reader.node.Input.(*plan.SharedScan), reader.needed)
		sender, err := reader.onNode(config.Node).NewSender(env, rows, c.plan.Seed)
		if err != nil {
			return err
		}
		return sender.Run()
	})
}
