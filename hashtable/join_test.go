package hashtable

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"testing"

	dolthub "github.com/dolthub/swiss"

	"github.com/oribi-db/oribi/internal/memory"
	"github.com/oribi-db/oribi/internal/rowstore"
	"github.com/oribi-db/oribi/kernels"
	"github.com/oribi-db/oribi/vector"
	"github.com/oribi-db/oribi/vector/types"
)

// A keyDomain makes the values of one key column from small numbers, different ones from different numbers.
type keyDomain struct {
	t     types.Type
	value func(k int) vector.Value
}

func paddedStrings(padding int) keyDomain {
	return keyDomain{types.String, func(k int) vector.Value {
		return vector.Value{Bytes: strings.Repeat("\x00", k%(padding+1)) + fmt.Sprint(k)}
	}}
}

var keyDomains = []keyDomain{
	{types.BigInt, func(k int) vector.Value { return vector.IntValue(int64(k) - 50) }},
	{types.BigInt, func(k int) vector.Value { return vector.IntValue(int64(k)*7 + 1<<40) }},
	{types.BigInt, func(k int) vector.Value { return vector.IntValue(int64(k) << 20) }},
	{types.BigInt, func(k int) vector.Value { return vector.IntValue(int64(kernels.Mix(uint64(k)))) }},
	{types.BigInt, func(k int) vector.Value { return vector.IntValue(math.MinInt64 + int64(k/2) ^ -int64(k%2)) }},
	{types.Decimal(38, 0), func(k int) vector.Value {
		return vector.Value{Int: vector.Int128{Lo: uint64(k % 90), Hi: int64(k / 90)}}
	}},
	{types.Double, func(k int) vector.Value { return vector.Value{Float: float64(k) / 4} }},
	paddedStrings(1), paddedStrings(9), paddedStrings(30), paddedStrings(300),
}

// A joinCase is a table's keys, as the numbers that they are made from; -1 is NULL.
type joinCase struct {
	*rand.Rand
	domains   []keyDomain
	nullEqual []bool
	nulls     float64
}

func (c joinCase) draw(rows, distinct int) [][3]int {
	keys := make([][3]int, rows)
	for row := range keys {
		k := c.IntN(distinct)
		for i := range c.domains {
			if keys[row][i] = k / (1 + 3*i); c.Float64() < c.nulls {
				keys[row][i] = -1
			}
		}
	}
	return keys
}

func (c joinCase) vectors(keys [][3]int) []*vector.Vector {
	var columns []*vector.Vector
	for i, domain := range c.domains {
		values := make([]vector.Value, len(keys))
		for row, key := range keys {
			if values[row] = vector.NullValue; key[i] >= 0 {
				values[row] = domain.value(key[i])
			}
		}
		columns = append(columns, new(vector.Vector))
		columns[i].SetValues(domain.t, values...)
	}
	return columns
}

func (c joinCase) matchable(key [3]int) bool {
	for i, nullEqual := range c.nullEqual {
		if key[i] < 0 && !nullEqual {
			return false
		}
	}
	return true
}

// build makes a table whose payload is each row's number.
func (c joinCase) build(t *testing.T, keys [][3]int, options JoinOptions) *JoinTable {
	rows := rowstore.NewBuffer(options.Account, len(c.domains)+1)
	writers := []*rowstore.Writer{rows.NewWriter(), rows.NewWriter()}
	for start, n := 0, 0; start < len(keys); start += n {
		n = min(len(keys)-start, 1+c.IntN(1500))
		numbers := new(vector.Vector)
		numbers.Reset(vector.KindInt64, n)
		for i := range n {
			vector.Values[int64](numbers)[i] = int64(start + i)
		}
		if err := writers[c.IntN(2)].Append(n, append(c.vectors(keys[start:start+n]), numbers)); err != nil {
			t.Fatal(err)
		}
	}
	if err := rows.Seal(); err != nil {
		t.Fatal(err)
	}
	table, err := BuildJoinTable(rows, options)
	if err != nil {
		t.Fatal(err)
	}
	rows.DropChunks()
	return table
}

func twoWorkers(tasks int, run func(worker, task int) error) error {
	var group sync.WaitGroup
	var errs [2]error
	for worker := range errs {
		group.Go(func() {
			for task := worker; task < tasks && errs[worker] == nil; task += 2 {
				errs[worker] = run(worker, task)
			}
		})
	}
	if group.Wait(); errs[0] != nil {
		return errs[0]
	}
	return errs[1]
}

// payloadOf returns the sorted payload of a table's rows.
func payloadOf(table *JoinTable, start, end int32) (numbers []int) {
	var loaded vector.Vector
	for row := start; row < end; row++ {
		table.Payload(0).Load(&loaded, []int32{row})
		numbers = append(numbers, int(loaded.Int64(0)))
	}
	slices.Sort(numbers)
	return numbers
}

func FuzzJoinTable(f *testing.F) {
	for seed := range uint64(120) {
		f.Add(seed, uint32(seed*seed*seed%700), seed%5 == 0)
	}
	for seed := range uint64(12) {
		f.Add(seed, uint32(40_000), false) // enough for several partitions
	}
	f.Fuzz(func(t *testing.T, seed uint64, size uint32, constantHash bool) {
		c := joinCase{Rand: rand.New(rand.NewPCG(seed, 3))}
		defer kernels.Use(kernels.Tiers()[c.IntN(len(kernels.Tiers()))])()
		for range []int{1, 1, 2, 3}[c.IntN(4)] {
			c.domains, c.nullEqual = append(c.domains, keyDomains[c.IntN(len(keyDomains))]), append(c.nullEqual, c.IntN(3) == 0)
		}
		account := memory.NewBudget(1 << 30).NewAccount("test")
		defer account.Close()
		options := JoinOptions{Resources: Resources{account, 2, twoWorkers}, Keys: len(c.domains), NullEqual: c.nullEqual}
		rows := int(size % 70_000)
		if constantHash {
			rows, options.weaken = rows%1000, func(hashes []uint64) { clear(hashes) }
		}
		distinct := 1 + rows*[]int{1, 8, 80}[c.IntN(3)]/8
		c.nulls = []float64{0, 0.05}[c.IntN(2)]
		keys := c.draw(rows, distinct)
		if c.IntN(2) == 0 {
			seen := map[[3]int]bool{}
			keys = slices.DeleteFunc(keys, func(key [3]int) bool { defer func() { seen[key] = true }(); return seen[key] })
		}
		want := dolthub.NewMap[[3]int, []int](uint32(len(keys)))
		for row, key := range keys {
			if numbers, _ := want.Get(key); c.matchable(key) {
				want.Put(key, append(numbers, row))
			}
		}
		table := c.build(t, keys, options)
		if all := payloadOf(table, 0, int32(table.Len())); len(all) != len(keys) || len(slices.Compact(all)) != len(keys) {
			t.Fatalf("%s: the table does not hold each of its %d rows once", table.Form(), len(keys))
		}
		options.KeysOnly = true
		c.nulls = 0.02
		probes := c.draw(500, distinct+distinct/4+5)
		columns := c.vectors(probes)
		contains := c.build(t, keys, options).NewProber().Contains(columns...)
		for i, id := range table.NewProber().Lookup(columns...) {
			starts, ends := []int32{id}, []int32{id + 1}
			if id < 0 {
				ends[0] = id
			} else if !table.Unique() {
				table.Runs(starts, ends, []int32{id})
			}
			numbers, found := want.Get(probes[i])
			if got := payloadOf(table, starts[0], ends[0]); !slices.Equal(got, numbers) || contains.Get(i) != found {
				t.Fatalf("%s: key %v has rows %v and is contained: %t; want %v", table.Form(), probes[i], got, contains.Get(i), numbers)
			}
		}
	})
}

func TestFloatKeysMatchAsSQLSays(t *testing.T) {
	floats := func(xs ...float64) *vector.Vector {
		v := new(vector.Vector)
		v.Reset(vector.KindFloat64, len(xs))
		copy(vector.Values[float64](v), xs)
		return v
	}
	table, err := NewJoinTable([]*vector.Vector{floats(0, math.NaN())}, nil)
	if err != nil {
		t.Fatal(err)
	}
	otherNaN := math.Float64frombits(0xfff8000000000123)
	if found := table.NewProber().Contains(floats(math.Copysign(0, -1), otherNaN, math.Inf(1))); found[0]&7 != 0b011 {
		t.Errorf("got bits %03b for -0, NaN and infinity, want 011", found[0]&7)
	}
}
