package memory

import "math/bits"

// An arena's blocks double up to this size, and from there are about a sixteenth of what it holds.
const steadyArenaBlock = 2 << 20

// An Arena carves slices out of its account's blocks, which start small and double.
// It is not safe for concurrent use.
type Arena struct {
	Account *Account

	blocks [][]byte
	rest   []byte
	held   int
}

// Carve returns n values with arbitrary contents, valid until the arena is freed. T must hold no pointers.
func Carve[T any](a *Arena, n int) ([]T, error) {
	size := (n*sizeOf[T]() + 7) &^ 7
	if size > len(a.rest) {
		words, err := Alloc[uint64](a.Account, max(size, a.nextBlock())/8)
		if err != nil {
			return nil, err
		}
		a.rest = Cast[byte](words)
		a.blocks = append(a.blocks, a.rest)
		a.held += len(a.rest)
	}
	values := Cast[T](a.rest[:size])[:n:n]
	a.rest = a.rest[size:]
	return values, nil
}

func (a *Arena) nextBlock() int {
	return max(min(max(a.held, 512), steadyArenaBlock), 1<<bits.Len(uint(a.held))/32)
}

// Free gives back everything carved so far.
func (a *Arena) Free() {
	for _, block := range a.blocks {
		Free(a.Account, block)
	}
	*a = Arena{Account: a.Account}
}
