// Package memory hands out the blocks that hold tables and operator state.
//
//	Budget (one limit, one capped free list)
//	  └─ Account (one table or operator; Close frees all that it holds)
//	       └─ Arena (one worker; carves small slices out of blocks)
//
// A block is reserved against the budget before it exists and is freed
// explicitly, because the garbage collector would let dead blocks pile up as
// high as the host's whole heap. Large blocks lie outside the Go heap where the
// system allows. So blocks hold no Go pointers, a slice must not be used after
// its block is freed, and nothing that a caller holds may point into one.
package memory

import (
	"fmt"
	"math/bits"
	"sync"
	"time"
)

const (
	// Blocks of at least this size are mapped and recycled; smaller ones come from the Go heap.
	largeBlock = 64 << 10
	// The free list holds at most this much, and at most a quarter of the limit.
	maxFreeBytes = 1 << 30
	// Keeping free blocks may raise the process's peak by this much.
	freeListOverhead = 64 << 20
	// The free list goes back to the system once nothing has been freed for this long.
	freeListLifetime = 3 * time.Second
)

// A LimitError reports a reservation that did not fit the budget.
type LimitError struct {
	Owner            string // the operator or table that asked
	Requested, Limit int64
}

func (e *LimitError) Error() string {
	return fmt.Sprintf("out of memory: %s needs %d more bytes, which would pass memory_limit (%d bytes)",
		e.Owner, e.Requested, e.Limit)
}

// A Budget caps the bytes that its accounts hold together. It is safe for concurrent use.
type Budget struct {
	parent *Budget // owns the free list; nil at the root
	limit  int64

	mu        sync.Mutex
	used      int64
	peak      int64            // of used, since the last Trim
	free      map[int][][]byte // by block size
	freeBytes int64
	idle      *time.Timer
}

// NewBudget returns a budget of limit bytes.
func NewBudget(limit int64) *Budget { return &Budget{limit: limit} }

// Sub returns a budget with a limit of its own, whose reservations also count against b.
func (b *Budget) Sub(limit int64) *Budget { return &Budget{parent: b, limit: limit} }

// Limit returns the most that the budget's accounts may hold.
func (b *Budget) Limit() int64 {
	if b.parent != nil {
		return min(b.limit, b.parent.Limit())
	}
	return b.limit
}

// Used returns the bytes reserved now.
func (b *Budget) Used() int64 {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.used
}

// Trim returns the free list to the system.
func (b *Budget) Trim() {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.idle != nil {
		b.idle.Stop()
	}
	b.peak = b.used
	b.shrinkFreeList(0)
}

func (b *Budget) reserve(owner string, size int64) error {
	b.mu.Lock()
	defer b.mu.Unlock()
	if size > b.limit-b.used {
		return &LimitError{Owner: owner, Requested: size, Limit: b.limit}
	}
	if b.parent != nil {
		if err := b.parent.reserve(owner, size); err != nil {
			return err
		}
	}
	b.used += size
	b.peak = max(b.peak, b.used)
	b.shrinkFreeList(b.limit - b.used)
	return nil
}

func (b *Budget) release(size int64) {
	for ; b != nil; b = b.parent {
		b.mu.Lock()
		b.used -= size
		b.mu.Unlock()
	}
}

func (b *Budget) root() *Budget {
	for b.parent != nil {
		b = b.parent
	}
	return b
}

// takeBlock returns a large block, which the caller has reserved, and whether it is all zeros.
func (b *Budget) takeBlock(size int) (block []byte, zeroed bool, err error) {
	b.mu.Lock()
	if list := b.free[size]; len(list) > 0 {
		block, b.free[size] = list[len(list)-1], list[:len(list)-1]
		b.freeBytes -= int64(size)
	} else {
		b.shrinkFreeList(b.peak + freeListOverhead - b.used)
	}
	b.mu.Unlock()
	if block != nil {
		return block, false, nil
	}
	block, err = mapBlock(size)
	return block, true, err
}

func (b *Budget) recycleBlock(block []byte) {
	room := min(maxFreeBytes, b.limit/4) - int64(len(block))
	if room < 0 {
		unmapBlock(block)
		return
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	b.shrinkFreeList(room)
	if b.free == nil {
		b.free = map[int][][]byte{}
		b.idle = time.AfterFunc(freeListLifetime, b.Trim)
	}
	b.free[len(block)] = append(b.free[len(block)], block)
	b.freeBytes += int64(len(block))
	b.idle.Reset(freeListLifetime)
}

func (b *Budget) shrinkFreeList(target int64) {
	if b.freeBytes <= target {
		return
	}
	for size, list := range b.free {
		for len(list) > 0 && b.freeBytes > target {
			unmapBlock(list[len(list)-1])
			list[len(list)-1] = nil
			list = list[:len(list)-1]
			b.freeBytes -= int64(size)
		}
		b.free[size] = list
	}
}

// blockSize rounds a request up so that freed blocks fit later requests:
// there are four large sizes to each power of two.
func blockSize(size int) int {
	step := 8
	if size >= largeBlock {
		step = 1 << (bits.Len(uint(size)) - 3)
	}
	return (size + step - 1) &^ (step - 1)
}
