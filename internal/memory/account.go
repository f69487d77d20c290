package memory

import (
	"fmt"
	"math"
	"sync"
)

// An Account holds the blocks of one table or operator. It is safe for concurrent use.
// A nil Account allocates from the Go heap and has no limit.
type Account struct {
	budget *Budget
	owner  string
	whole  *Account // that this one is a part of, or nil

	mu         sync.Mutex
	large      map[*byte][]byte // by first byte
	used, peak int64
	parts      []*Account
}

// NewAccount returns an empty account. Errors name it by owner.
func (b *Budget) NewAccount(owner string) *Account { return &Account{budget: b, owner: owner} }

// NewPart returns an account whose memory counts as a's, and which may be closed earlier than a.
func (a *Account) NewPart() *Account {
	if a == nil {
		return nil
	}
	part := &Account{budget: a.budget, owner: a.owner, whole: a}
	a.mu.Lock()
	defer a.mu.Unlock()
	a.parts = append(a.parts, part)
	return part
}

// Alloc returns n values with arbitrary contents. T must hold no pointers.
func Alloc[T any](a *Account, n int) ([]T, error) { return alloc[T](a, n, false) }

// AllocZeroed returns n zero values. T must hold no pointers.
func AllocZeroed[T any](a *Account, n int) ([]T, error) { return alloc[T](a, n, true) }

func alloc[T any](a *Account, n int, zero bool) ([]T, error) {
	if a == nil || n == 0 {
		return make([]T, n), nil
	}
	if n > math.MaxInt/2/sizeOf[T]() {
		return nil, &LimitError{Owner: a.owner, Requested: math.MaxInt64, Limit: a.budget.Limit()}
	}
	size := blockSize(n * sizeOf[T]())
	if err := a.Reserve(int64(size)); err != nil {
		return nil, err
	}
	if size < largeBlock {
		return Cast[T](make([]uint64, size/8))[:n:n], nil
	}
	block, zeroed, err := a.budget.root().takeBlock(size)
	if err != nil {
		a.Release(int64(size))
		return nil, fmt.Errorf("out of memory: the system refused %d bytes for %s: %w", size, a.owner, err)
	}
	a.mu.Lock()
	if a.large == nil {
		a.large = map[*byte][]byte{}
	}
	a.large[&block[0]] = block
	a.mu.Unlock()
	values := Cast[T](block)[:n:n]
	if zero && !zeroed {
		clear(values)
	}
	return values, nil
}

// Free gives back, once, a slice that Alloc returned. Its length may have changed, but not its start or capacity.
func Free[T any](a *Account, values []T) {
	if a == nil || cap(values) == 0 {
		return
	}
	bytes := Cast[byte](values[:cap(values)])
	size := blockSize(len(bytes))
	a.Release(int64(size))
	if size >= largeBlock {
		a.mu.Lock()
		block := a.large[&bytes[0]]
		delete(a.large, &bytes[0])
		a.mu.Unlock()
		a.budget.root().recycleBlock(block[:size])
	}
}

// Grow returns values with length n, moved to a block at least twice as large if it lacks the capacity.
// The added values are zero. values must be nil or come from a.
func Grow[T any](a *Account, values []T, n int) ([]T, error) {
	kept := min(len(values), n)
	if n > cap(values) {
		larger, err := Alloc[T](a, max(n, 2*cap(values)))
		if err != nil {
			return values, err
		}
		copy(larger, values)
		Free(a, values)
		values = larger
	}
	clear(values[kept:n])
	return values[:n], nil
}

// Reserve counts size bytes that the owner keeps on the Go heap.
func (a *Account) Reserve(size int64) error {
	if a == nil {
		return nil
	}
	if err := a.budget.reserve(a.owner, size); err != nil {
		return err
	}
	a.count(size)
	return nil
}

func (a *Account) count(size int64) {
	for ; a != nil; a = a.whole {
		a.mu.Lock()
		a.used += size
		a.peak = max(a.peak, a.used)
		a.mu.Unlock()
	}
}

// Release undoes Reserve.
func (a *Account) Release(size int64) {
	if a == nil {
		return
	}
	a.count(-size)
	a.budget.release(size)
}

// Peak returns the most bytes that the account has held.
func (a *Account) Peak() int64 {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.peak
}

// Close frees everything that the account holds. The account may be used again.
func (a *Account) Close() {
	if a == nil {
		return
	}
	a.mu.Lock()
	parts := a.parts
	a.mu.Unlock()
	for _, part := range parts {
		part.Close()
	}
	a.mu.Lock()
	large, used := a.large, a.used
	a.large = nil
	a.mu.Unlock()
	a.Release(used)
	for _, block := range large {
		a.budget.root().recycleBlock(block)
	}
}
