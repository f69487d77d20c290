package transport

import (
	"bytes"
	"errors"
	"io"
	"sync"
	"testing"

	"github.com/oribi-db/oribi/internal/memory"
	"github.com/oribi-db/oribi/operators/pipeline"
)

// Senders offer far more than the budget holds, on the one thread that the receiver needs too.
func TestLanesAreBoundedAndOrdered(t *testing.T) {
	const nodes, wanted = 4, 500
	transport, at := NewInProcess(nodes, memory.NewBudget(4*inboxBytes).NewAccount("lanes")), Address{Topic: Rows}
	config := pipeline.Config{Pool: pipeline.NewPool(1), Threads: 1}
	message := func(node, i int) []byte { return bytes.Repeat([]byte{byte(node), byte(i)}, 1+i*997%20000) }
	var senders sync.WaitGroup
	defer senders.Wait()
	defer transport.Close(at)
	for node := range nodes {
		senders.Go(func() {
			in := pipeline.NewInstance(t.Context(), config)
			err := in.Run(func() (err error) {
				for i := 0; err == nil; i++ {
					err = transport.Send(in.First(), at, node, message(node, i))
				}
				return err
			})
			if !errors.Is(err, ErrClosed) {
				t.Errorf("node %d: got %v, want ErrClosed", node, err)
				transport.Finish(at, node)
			}
		})
	}
	in := pipeline.NewInstance(t.Context(), config)
	err := in.Run(func() error {
		for i := range nodes * wanted {
			node := i / wanted
			if got, err := transport.Receive(in.First(), at, Group{First: node, Count: 1}, nil); err != nil || !bytes.Equal(got, message(node, i%wanted)) {
				t.Errorf("message %d is wrong: %v", i, err)
				return err
			}
		}
		other := Address{Topic: Filter}
		transport.Finish(other, 0)
		_, err := transport.Receive(in.First(), other, Group{Count: 1}, nil)
		return err
	})
	if !errors.Is(err, io.EOF) {
		t.Errorf("got %v from a finished lane, want io.EOF", err)
	}
}
