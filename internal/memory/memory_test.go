package memory

import (
	"errors"
	"math"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestLimit(t *testing.T) {
	root := NewBudget(1 << 20)
	defer root.Trim()
	first, second := root.Sub(700<<10).NewAccount("the first"), root.Sub(1<<30).NewAccount("the second")
	if _, err := Alloc[byte](first, 512<<10); err != nil {
		t.Fatal(err)
	}
	refusals := []struct {
		account *Account
		values  int
		limit   int64
	}{{first, 32 << 10, 700 << 10}, {second, 80 << 10, 1 << 20}, {second, math.MaxInt / 4, 1 << 20}}
	for _, refusal := range refusals {
		_, err := Alloc[int64](refusal.account, refusal.values)
		var over *LimitError
		if !errors.As(err, &over) || over.Limit != refusal.limit || !strings.Contains(err.Error(), refusal.account.owner) {
			t.Errorf("%d values for %s: %v", refusal.values, refusal.account.owner, err)
		}
	}
	if root.Used() != 512<<10 {
		t.Errorf("refusals left %d bytes reserved", root.Used())
	}
	first.Close()
	if _, err := Alloc[int64](second, 80<<10); err != nil {
		t.Errorf("after the other account closed: %v", err)
	}
	second.Close()
	if root.Used() != 0 || first.Peak() != 512<<10 {
		t.Errorf("used %d, peak %d", root.Used(), first.Peak())
	}
}

// TestBlocksKeepTheirContents marks every live slice, so that overlapping or early reuse shows.
func TestBlocksKeepTheirContents(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		const limit = 64 << 20
		budget := NewBudget(limit)
		defer budget.Trim()
		account := budget.NewAccount("the test")
		arena := Arena{Account: account}
		var owned, carved [][]int32
		length := rapid.OneOf(rapid.IntRange(0, 40), rapid.IntRange(largeBlock/4-3, largeBlock/4+3), rapid.IntRange(0, largeBlock))
		mark := func(values []int32, err error) []int32 {
			if err != nil {
				t.Fatal(err)
			}
			for i := range values {
				values[i] = int32(len(values))
			}
			return values
		}
		checkAll := func(values []int32, want int) {
			if i := slices.IndexFunc(values, func(v int32) bool { return int(v) != want }); i >= 0 {
				t.Fatalf("value %d is %d, want %d", i, values[i], want)
			}
		}
		takeOwned := func() (values []int32) {
			if len(owned) > 0 {
				values, owned = owned[0], owned[1:]
			}
			checkAll(values, len(values))
			return values
		}
		t.Repeat(map[string]func(*rapid.T){
			"alloc": func(t *rapid.T) {
				values, err := AllocZeroed[int32](account, length.Draw(t, "n"))
				checkAll(values, 0)
				owned = append(owned, mark(values, err))
			},
			"grow": func(t *rapid.T) {
				old := takeOwned()
				values, err := Grow(account, old, length.Draw(t, "n"))
				kept := min(len(old), len(values))
				checkAll(values[:kept], len(old))
				checkAll(values[kept:], 0)
				owned = append(owned, mark(values, err))
			},
			"free":       func(*rapid.T) { Free(account, takeOwned()) },
			"carve":      func(t *rapid.T) { carved = append(carved, mark(Carve[int32](&arena, length.Draw(t, "n")))) },
			"free arena": func(*rapid.T) { arena.Free(); carved = nil },
		})
		for _, values := range carved {
			checkAll(values, len(values))
		}
		arena.Free()
		for len(owned) > 0 {
			Free(account, takeOwned())
		}
		if budget.Used() != 0 || budget.freeBytes > limit/4 {
			t.Fatalf("%d bytes used and %d on the free list", budget.Used(), budget.freeBytes)
		}
	})
}

func TestFreeListGivesWayToReservations(t *testing.T) {
	budget := NewBudget(4 << 20)
	defer budget.Trim()
	account := budget.NewAccount("the test")
	block, err := Alloc[byte](account, 1<<20)
	if err != nil {
		t.Fatal(err)
	}
	Free(account, block)
	if budget.freeBytes != 1<<20 {
		t.Errorf("the free list holds %d bytes", budget.freeBytes)
	}
	if err := account.Reserve(4<<20 - 1); err != nil || budget.freeBytes != 0 {
		t.Errorf("error %v, with %d bytes on the free list", err, budget.freeBytes)
	}
}
