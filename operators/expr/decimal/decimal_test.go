package decimal

import (
	"math/big"
	"math/rand/v2"
	"testing"

	"github.com/oribi-db/oribi/vector/types"
)

func toBig(a Int) *big.Int {
	high := big.NewInt(a.Hi)
	return high.Lsh(high, 64).Add(high, new(big.Int).SetUint64(a.Lo))
}

// draw returns a number of up to 126 bits, often next to a power of two.
func draw(random *rand.Rand) Int {
	bits := uint(random.IntN(127))
	a := Int{Lo: random.Uint64(), Hi: random.Int64()}
	if random.IntN(3) == 0 {
		a = Int{Lo: ^uint64(random.IntN(2)), Hi: -1}
	}
	if a.Hi &= 1<<(max(bits, 64)-64) - 1; bits < 64 {
		a.Lo &= 1<<bits - 1
	}
	return withSign(a.Add(Int{Lo: uint64(random.IntN(2))}), random.IntN(2) == 0)
}

func TestArithmeticAgreesWithBigIntegers(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for range 100_000 {
		a, b := draw(random), draw(random)
		want := new(big.Int).Mul(toBig(a), toBig(b))
		if got, fits := Multiply(a, b); fits != (want.BitLen() < 128) || fits && toBig(got).Cmp(want) != 0 {
			t.Fatalf("%v * %v = %v, %v", toBig(a), toBig(b), toBig(got), fits)
		}
		if b == (Int{}) {
			continue
		}
		wantQuotient, wantRemainder := new(big.Int).QuoRem(toBig(a), toBig(b), new(big.Int))
		if quotient, remainder := Divide(a, b); toBig(quotient).Cmp(wantQuotient) != 0 || toBig(remainder).Cmp(wantRemainder) != 0 {
			t.Fatalf("%v / %v = %v, leaving %v", toBig(a), toBig(b), toBig(quotient), toBig(remainder))
		}
	}
}

func TestTextAgreesWithBigRationals(t *testing.T) {
	random := rand.New(rand.NewPCG(2, 1))
	for range 20_000 {
		a, scale := draw(random), random.IntN(types.MaxPrecision+1)
		number := new(big.Rat).SetFrac(toBig(a), toBig(Pow10(scale)))
		text := string(Append(nil, a, scale))
		if want := number.FloatString(scale); text != want {
			t.Fatalf("wrote %s, want %s", text, want)
		}
		coarser := random.IntN(scale + 1)
		got, err := Parse(text, coarser)
		want, _ := Parse(number.FloatString(coarser), coarser)
		if err != nil || got != want || got != DivideRounded(a, Pow10(scale-coarser), HalfAway) {
			t.Fatalf("%s at scale %d is %v, %v", text, coarser, toBig(got), err)
		}
	}
}
