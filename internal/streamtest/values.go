package streamtest

import (
	"math"
	"math/rand/v2"
	"strings"

	"github.com/oribi-db/oribi/vector"
	"github.com/oribi-db/oribi/vector/types"
)

// OrderedTypes has a type for each way in which values are held.
var OrderedTypes = []types.Type{types.BigInt, types.Decimal(types.MaxPrecision, 0), types.Float, types.Double, types.Binary}

// Pick returns one of the choices.
func Pick[T any](random *rand.Rand, choices ...T) T { return choices[random.IntN(len(choices))] }

// Values returns a source of values of one of OrderedTypes. Sources differ in how their
// values are spread, how often they repeat and whether there are NULLs.
func Values(random *rand.Rand, t types.Type) func() vector.Value {
	fresh := integers(random, t != types.BigInt)
	switch {
	case t.IsFloat():
		fresh = floats(random, t)
	case t.HeldAsBytes():
		fresh = texts(random)
	}
	nullShare, pool := Pick(random, 0, 0, 0.02, 0.5), make([]vector.Value, Pick(random, 0, 0, 1, 3, 40, 3000))
	for i := range pool {
		pool[i] = fresh()
	}
	return func() vector.Value {
		switch {
		case random.Float64() < nullShare:
			return vector.NullValue
		case len(pool) > 0:
			return Pick(random, pool...)
		}
		return fresh()
	}
}

func integers(random *rand.Rand, wide bool) func() vector.Value {
	shift, outliers := Pick(random, 0, 20, 44, 52, 60), Pick(random, 0, 0.01)
	return func() vector.Value {
		switch x := int64(random.Uint64()) >> shift; {
		case random.Float64() >= outliers:
			return vector.IntValue(x)
		case wide:
			return vector.Value{Int: vector.Int128{Hi: random.Int64N(5) - 2, Lo: uint64(x)}}
		}
		return vector.IntValue(Pick[int64](random, math.MinInt64, math.MaxInt64))
	}
}

func floats(random *rand.Rand, t types.Type) func() vector.Value {
	whole, odd := Pick(random, false, true), Pick(random, 0, 0.1)
	return func() vector.Value {
		x := 100 * random.NormFloat64()
		if whole {
			x = math.Round(x)
		}
		if random.Float64() < odd {
			x = Pick(random, 0, math.Copysign(0, -1), math.NaN(), -math.NaN(), math.Inf(1), math.Inf(-1), math.SmallestNonzeroFloat32)
		}
		if t == types.Float {
			x = float64(float32(x))
		}
		return vector.Value{Float: x}
	}
}

func texts(random *rand.Rand) func() vector.Value {
	prefix, longest := strings.Repeat("shared ", Pick(random, 0, 0, 1, 9)), Pick(random, 2, 8, 14, 30)
	return func() vector.Value {
		text := []byte(prefix)
		for range random.IntN(longest) {
			text = append(text, Pick[byte](random, 0, 0, 'a', 'b', 0xff))
		}
		return vector.Value{Bytes: string(text)}
	}
}
