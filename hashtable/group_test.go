package hashtable

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	dolthub "github.com/dolthub/swiss"

	"github.com/oribi-db/oribi/internal/memory"
	"github.com/oribi-db/oribi/internal/vectortest"
	"github.com/oribi-db/oribi/kernels"
	"github.com/oribi-db/oribi/kernels/compute"
	"github.com/oribi-db/oribi/vector"
	"github.com/oribi-db/oribi/vector/types"
)

type groupKey [3]vector.Value

func FuzzGroupTable(f *testing.F) {
	for seed := range uint64(250) {
		f.Add(seed, uint16(1+seed*seed*seed%900), seed%7 == 0)
	}
	for seed := range uint64(12) {
		f.Add(seed, uint16(12_000), false) // enough for a large table to widen
	}
	f.Fuzz(func(t *testing.T, seed uint64, rows uint16, constantHash bool) {
		random := rand.New(rand.NewPCG(seed, 2))
		tiers := kernels.Tiers()
		defer kernels.Use(tiers[random.IntN(len(tiers))])()
		account := memory.NewBudget(1 << 30).NewAccount("test")
		defer account.Close()

		domains, kinds := make([]keyDomain, 1+random.IntN(3)), []vector.Kind{}
		for i := range domains {
			domains[i] = keyDomains[random.IntN(len(keyDomains))]
			kinds = append(kinds, vector.NarrowestKind(domains[i].t))
		}
		table := NewGroupTable(account, kinds)
		if constantHash {
			table.table.hasher.weaken, rows = func(hashes []uint64) { clear(hashes) }, rows%200
		}
		for range 2 {
			checkGroups(t, random, table, domains, drawGroupKeys(random, domains, int(rows)))
			table.Reset()
		}
	})
}

// drawGroupKeys makes keys that are shuffled, or that ascend or descend up to some row.
func drawGroupKeys(random *rand.Rand, domains []keyDomain, rows int) []groupKey {
	numbers, distinct := make([]int, rows), 1+random.IntN(rows+1)
	for i := range numbers {
		numbers[i] = random.IntN(distinct)
	}
	slices.Sort(numbers[:[]int{0, rows, rows, random.IntN(rows + 1)}[random.IntN(4)]])
	if random.IntN(5) == 0 {
		slices.Reverse(numbers)
	}
	keys := make([]groupKey, rows)
	for i, domain := range domains {
		nullsFrom, nulls, spread := random.IntN(3*rows+1)-rows/2, random.Float64()*1.2, 1+random.IntN(3)*i
		spreadFrom := 1 + random.IntN(rows+1) // until then, the first column determines the others
		for row, k := range numbers {
			if keys[row][i] = domain.value(k/(1+5*i) + random.IntN(1+(spread-1)*min(1, row/spreadFrom))); row >= nullsFrom && random.Float64() < nulls {
				keys[row][i] = vector.NullValue
			}
		}
	}
	return keys
}

func keyColumn(keys []groupKey, column int) (values []vector.Value) {
	for _, key := range keys {
		values = append(values, key[column])
	}
	return values
}

func checkGroups(t *testing.T, random *rand.Rand, table *GroupTable, domains []keyDomain, keys []groupKey) {
	columns := make([]vectortest.Column, len(domains))
	for i, domain := range domains {
		if columns[i].Type = domain.t; random.IntN(2) == 0 {
			columns[i].Shared = vectortest.NewDictionary(domain.t, keyColumn(keys, i))
		}
	}
	reference, batchSize := dolthub.NewMap[groupKey, int32](8), 1+random.IntN(len(keys)/4+1)
	var distinct []groupKey
	for batch := range slices.Chunk(keys, batchSize) {
		var vectors []*vector.Vector
		for i, column := range columns {
			vectors = append(vectors, column.Vector(random, keyColumn(batch, i)))
		}
		groups, err := table.Find(len(batch), vectors)
		if err != nil {
			t.Fatal(err)
		}
		for row, key := range batch {
			if !reference.Has(key) {
				reference.Put(key, int32(len(distinct)))
				distinct = append(distinct, key)
			}
			if want, _ := reference.Get(key); groups[row] != want {
				t.Fatalf("%s: %v is in group %d, want %d", table.Form(), key, groups[row], want)
			}
		}
	}
	if table.Seal(); table.Len() != len(distinct) {
		t.Fatalf("%d groups, want %d", table.Len(), len(distinct))
	}
	for i := range columns {
		checkKeys(t, table, i, keyColumn(distinct, i))
	}
}

func checkKeys(t *testing.T, table *GroupTable, column int, want []vector.Value) {
	if len(want) == 0 {
		return
	}
	var out vector.Vector
	table.Keys(&out, column, compute.Identity(len(want)))
	if out.Range.Known && !out.Range.Covers(compute.MeasureRange(&out)) {
		t.Fatalf("keys lie outside their range %v", out.Range)
	}
	ascending := table.Ascending(column)
	for group, value := range want {
		if got := out.Value(group); got != value {
			t.Fatalf("group %d has the key %v, want %v", group, got, value)
		}
		if ascending != nil && (vector.IntValue(ascending(group)) != value || group > 0 && ascending(group-1) > ascending(group)) {
			t.Fatalf("column %d does not ascend at group %d", column, group)
		}
	}
}

func TestRepeatedRowsWithLongStrings(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, domain := range keyDomains {
		domains := []keyDomain{paddedStrings(30), domain}
		keys, rows := drawGroupKeys(random, domains, 200), []int32{}
		keys[0][0] = domains[0].value(29)
		for row := range int32(len(keys)) {
			rows = append(rows, slices.Repeat([]int32{row}, 1+random.IntN(9))...)
		}
		var kinds []vector.Kind
		var plain, repeated []*vector.Vector
		for i, d := range domains {
			kinds, plain, repeated = append(kinds, vector.NarrowestKind(d.t)), append(plain, new(vector.Vector)), append(repeated, new(vector.Vector))
			plain[i].SetValues(d.t, keyColumn(keys, i)...)
			compute.Gather(repeated[i], plain[i], rows)
		}
		table := NewGroupTable(nil, kinds)
		want, _ := NewGroupTable(nil, kinds).Find(len(keys), plain)
		got, err := table.Find(len(rows), repeated)
		if err != nil || table.repeats.keys == nil {
			t.Fatalf("%s: no repeat was dropped; error %v", domain.t, err)
		}
		for i, row := range rows {
			if got[i] != want[row] {
				t.Fatalf("%s: row %d is in group %d, want %d", domain.t, i, got[i], want[row])
			}
		}
	}
}

func TestFloatKeysThatAreEqualInSQL(t *testing.T) {
	for _, typ := range []types.Type{types.Float, types.Double} {
		var v vector.Vector
		v.SetValues(typ, vector.Value{}, vector.Value{Float: math.Copysign(0, -1)},
			vector.Value{Float: math.NaN()}, vector.Value{Float: math.Copysign(math.NaN(), -1)}, vector.NullValue)
		groups, err := NewGroupTable(nil, []vector.Kind{v.Kind}).Find(v.Len, []*vector.Vector{&v})
		if want := []int32{0, 0, 1, 1, 2}; err != nil || !slices.Equal(groups, want) {
			t.Errorf("%s: got %v, %v; want %v", typ, groups, err, want)
		}
	}
}

func TestGroupTableForms(t *testing.T) {
	scattered := func(row int) int64 { return int64(kernels.Mix(uint64(row))) }
	for want, columns := range map[string][]func(row int) int64{
		"direct array":            {func(row int) int64 { return scattered(row) & 0xffff }},
		"runs":                    {func(row int) int64 { return int64(row/3) << 30 }},
		"swiss table":             {scattered},
		"swiss table within runs": {scattered, func(row int) int64 { return int64(row / 3) }},
	} {
		table := NewGroupTable(nil, make([]vector.Kind, len(columns)))
		for start := 0; start < 20_000; start += 1000 {
			var keys []*vector.Vector
			for i, value := range columns {
				keys = append(keys, new(vector.Vector))
				keys[i].Reset(vector.KindInt64, 1000)
				for row := range 1000 {
					vector.Values[int64](keys[i])[row] = value(start + row)
				}
			}
			if _, err := table.Find(1000, keys); err != nil {
				t.Fatal(err)
			}
		}
		if table.Form() != want {
			t.Errorf("the form is %q, want %q", table.Form(), want)
		}
	}
}
