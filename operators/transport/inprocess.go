package transport

import (
	"encoding/binary"
	"io"
	"sync"

	"github.com/oribi-db/oribi/internal/memory"
	"github.com/oribi-db/oribi/operators/pipeline"
	"github.com/oribi-db/oribi/vector"
)

const (
	// inboxBytes is how much the lanes of an inbox hold together, apart from a single larger message in each.
	inboxBytes = 512 << 10
	lengthSize = 8
)

// InProcess is the Transport between nodes that are goroutines of one process.
type InProcess struct {
	account *memory.Account
	nodes   int

	mu      sync.Mutex
	inboxes map[Address]*inbox
}

// NewInProcess returns a transport whose lanes count against an account, which frees them when it is closed.
func NewInProcess(nodes int, account *memory.Account) *InProcess {
	return &InProcess{account: account, nodes: nodes, inboxes: map[Address]*inbox{}}
}

type inbox struct {
	mu      sync.Mutex
	lanes   []lane
	turn    int // where the search for a message starts, so that no lane starves
	closed  bool
	arrival signal
}

// A lane holds messages, each behind its length, in bytes[read:].
type lane struct {
	bytes    []byte
	read     int
	finished bool
	room     signal
}

// A signal wakes those who wait for a change. It is guarded by its inbox.
type signal struct{ fired chan struct{} }

func (s *signal) fire() {
	if s.fired != nil {
		close(s.fired)
		s.fired = nil
	}
}

// await unlocks the inbox until the signal fires or the worker should stop.
func (b *inbox) await(w *pipeline.Worker, s *signal) error {
	if s.fired == nil {
		s.fired = make(chan struct{})
	}
	fired := s.fired
	b.mu.Unlock()
	defer b.mu.Lock()
	return w.Wait(func(stop <-chan struct{}) {
		select {
		case <-fired:
		case <-stop:
		}
	})
}

// lock returns an inbox, locked.
func (t *InProcess) lock(at Address) *inbox {
	t.mu.Lock()
	b := t.inboxes[at]
	if b == nil {
		b = &inbox{lanes: make([]lane, t.nodes)}
		t.inboxes[at] = b
	}
	t.mu.Unlock()
	b.mu.Lock()
	return b
}

// Send implements Transport.
func (t *InProcess) Send(w *pipeline.Worker, to Address, fromNode int, message []byte) error {
	b := t.lock(to)
	defer b.mu.Unlock()
	l, size := &b.lanes[fromNode], lengthSize+len(message)
	for l.held() > 0 && l.held()+size > inboxBytes/t.nodes {
		if err := b.await(w, &l.room); err != nil {
			return err
		}
	}
	if b.closed {
		return ErrClosed
	}
	if err := l.makeRoom(t.account, size); err != nil {
		return err
	}
	l.bytes = append(binary.LittleEndian.AppendUint64(l.bytes, uint64(len(message))), message...)
	b.arrival.fire()
	return nil
}

// Finish implements Transport.
func (t *InProcess) Finish(to Address, fromNode int) {
	b := t.lock(to)
	defer b.mu.Unlock()
	b.lanes[fromNode].finished = true
	b.arrival.fire()
}

// Receive implements Transport.
func (t *InProcess) Receive(w *pipeline.Worker, at Address, from Group, scratch []byte) ([]byte, error) {
	b := t.lock(at)
	defer b.mu.Unlock()
	for {
		finished := true
		for range from.Count {
			b.turn++
			l := &b.lanes[from.First+b.turn%from.Count]
			if l.held() > 0 {
				return l.take(scratch), nil
			}
			finished = finished && l.finished
		}
		if finished || b.closed {
			return scratch, io.EOF
		}
		if err := b.await(w, &b.arrival); err != nil {
			return scratch, err
		}
	}
}

// Close implements Transport.
func (t *InProcess) Close(at Address) {
	b := t.lock(at)
	defer b.mu.Unlock()
	b.closed = true
	for i := range b.lanes {
		l := &b.lanes[i]
		memory.Free(t.account, l.bytes)
		l.bytes, l.read = nil, 0
		l.room.fire()
	}
	b.arrival.fire()
}

func (l *lane) held() int { return len(l.bytes) - l.read }

// makeRoom lets size bytes be appended in place.
func (l *lane) makeRoom(account *memory.Account, size int) error {
	if l.held() > 0 && len(l.bytes)+size <= cap(l.bytes) {
		return nil
	}
	held, bytes := l.bytes[l.read:], l.bytes
	if need := len(held) + size; need > cap(bytes) {
		var err error
		if bytes, err = memory.Alloc[byte](account, max(need, 2*len(held))); err != nil {
			return err
		}
		defer memory.Free(account, l.bytes)
	}
	l.bytes, l.read = append(bytes[:0], held...), 0
	return nil
}

func (l *lane) take(scratch []byte) []byte {
	message := vector.Resize(scratch, int(binary.LittleEndian.Uint64(l.bytes[l.read:])))
	l.read += lengthSize + copy(message, l.bytes[l.read+lengthSize:])
	l.room.fire()
	return message
}
