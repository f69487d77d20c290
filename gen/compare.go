package main

import (
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// The predicates of VCMPPD.
const (
	floatEqual          = operand.U8(0x00)
	floatUnordered      = operand.U8(0x03)
	floatOrdered        = operand.U8(0x07)
	floatLessOrEqual    = operand.U8(0x12)
	floatNotAtLeast     = operand.U8(0x19)
	floatGreaterOrEqual = operand.U8(0x1d)
)

const wordBits = 64

func init() {
	families = append(families, family{name: "compare", data: integers, avx2: func(a *assembler) {
		for _, t := range integers {
			greater := byWidth(t.Bytes, a.VPCMPGTB, a.VPCMPGTW, a.VPCMPGTD, a.VPCMPGTQ)
			equal := byWidth(t.Bytes, a.VPCMPEQB, a.VPCMPEQW, a.VPCMPEQD, a.VPCMPEQQ)
			betweenLoop(a, t, greater)
			pairLoop(a, "less", t, func(x, y reg.VecVirtual) { greater(x, y, x) })
			pairLoop(a, "equal", t, func(x, y reg.VecVirtual) { equal(x, y, x) })
			blendLoop(a, t, equal)
		}
		floatCompareLoops(a)
		matchViewsLoop(a)
	}})
}

// maskLoop fills the parameter mask a word at a time. test returns the lanes, all ones
// or all zeros, of the vector that starts offset values after index.
func (a *assembler) maskLoop(count reg.GPVirtual, laneBytes int, test func(index reg.GPVirtual, offset int) reg.VecVirtual) {
	const inOrder = 0b11_01_10_00
	mask, perVector := a.base("mask"), vectorBytes/laneBytes
	a.finish(a.loop(count, wordBits, func(i reg.GPVirtual) {
		word := a.zero()
		for offset := 0; offset < wordBits; offset += perVector {
			lanes, bits, first := test(i, offset), a.GP64(), offset
			switch laneBytes { // there is no instruction that takes the signs of 16-bit lanes, and packing halves the work for 64
			case 2:
				offset += perVector
				a.VPACKSSWB(test(i, offset), lanes, lanes)
				a.VPERMQ(operand.U8(inOrder), lanes, lanes)
			case 8:
				offset += perVector
				a.VPACKSSDW(test(i, offset), lanes, lanes)
				a.VPERMQ(operand.U8(inOrder), lanes, lanes)
			}
			byWidth(laneBytes, a.VPMOVMSKB, a.VPMOVMSKB, a.VMOVMSKPS, a.VMOVMSKPS)(lanes, bits.As32())
			if first > 0 {
				a.SHLQ(operand.U8(first), bits)
			}
			a.ORQ(bits, word)
		}
		a.MOVQ(word, operand.Mem{Base: mask})
		a.ADDQ(operand.U8(8), mask)
	}))
}

// betweenLoop shifts the range to end at the greatest integer, so that one signed comparison tests both ends.
func betweenLoop(a *assembler, t integer, greater func(...operand.Op)) {
	a.function("between"+t.Name+"AVX2", "(mask []uint64, values []"+t.Type+", shift, below int64) int")
	values, shift, below := a.base("values"), a.broadcast(a.scalar("shift"), t.Bytes), a.broadcast(a.scalar("below"), t.Bytes)
	a.maskLoop(a.length("values"), t.Bytes, func(i reg.GPVirtual, offset int) reg.VecVirtual {
		lanes := a.YMM()
		byWidth(t.Bytes, a.VPADDB, a.VPADDW, a.VPADDD, a.VPADDQ)(element(values, i, t.Bytes, offset), shift, lanes)
		greater(below, lanes, lanes)
		return lanes
	})
}

// pairLoop compares two columns. test leaves its answer in x.
func pairLoop(a *assembler, name string, t integer, test func(x, y reg.VecVirtual)) {
	a.function(name+t.Name+"AVX2", "(mask []uint64, left, right []"+t.Type+") int")
	left, right := a.base("left"), a.base("right")
	a.maskLoop(a.length("left"), t.Bytes, func(i reg.GPVirtual, offset int) reg.VecVirtual {
		x := a.signExtend(t.Bytes, t.Bytes, element(left, i, t.Bytes, offset))
		test(x, a.signExtend(t.Bytes, t.Bytes, element(right, i, t.Bytes, offset)))
		return x
	})
}

var double = integer{"Float64", "float64", 8}

func floatCompareLoops(a *assembler) {
	a.function("betweenFloat64AVX2", "(mask []uint64, values []float64, lowBits, highBits uint64) int")
	values, low, high := a.base("values"), a.broadcast(a.scalar("lowBits"), 8), a.broadcast(a.scalar("highBits"), 8)
	a.maskLoop(a.length("values"), 8, func(i reg.GPVirtual, offset int) reg.VecVirtual {
		lanes, above := a.signExtend(8, 8, element(values, i, 8, offset)), a.YMM()
		a.VCMPPD(floatGreaterOrEqual, low, lanes, above)
		a.VCMPPD(floatLessOrEqual, high, lanes, lanes)
		a.VANDPD(above, lanes, lanes)
		return lanes
	})
	pairLoop(a, "less", double, func(x, y reg.VecVirtual) {
		a.VCMPPD(floatNotAtLeast, y, x, y)
		a.VCMPPD(floatOrdered, x, x, x)
		a.VANDPD(y, x, x)
	})
	pairLoop(a, "equal", double, func(x, y reg.VecVirtual) {
		same := a.YMM()
		a.VCMPPD(floatEqual, y, x, same)
		a.VCMPPD(floatUnordered, x, x, x)
		a.VCMPPD(floatUnordered, y, y, y)
		a.VANDPD(y, x, x)
		a.VORPD(same, x, x)
	})
}

func matchViewsLoop(a *assembler) {
	const inOrder = 0b11_01_10_00
	a.function("matchViewsAVX2", "(mask []uint64, words []uint64, pattern, care []byte) int")
	words, pattern, care := a.base("words"), a.YMM(), a.YMM()
	a.VBROADCASTI128(operand.Mem{Base: a.base("pattern")}, pattern)
	a.VBROADCASTI128(operand.Mem{Base: a.base("care")}, care)
	count := a.length("words")
	a.SHRQ(operand.U8(1), count)
	a.maskLoop(count, 8, func(i reg.GPVirtual, offset int) reg.VecVirtual {
		at, tails := a.GP64(), a.YMM()
		a.LEAQ(element(i, i, 1, 0), at)
		var pairs [2]reg.VecVirtual
		for k := range pairs {
			pairs[k] = a.YMM()
			a.VPAND(element(words, at, 8, 2*offset+4*k), care, pairs[k])
			a.VPCMPEQQ(pattern, pairs[k], pairs[k])
		}
		lanes := pairs[0]
		a.VPUNPCKHQDQ(pairs[1], lanes, tails)
		a.VPUNPCKLQDQ(pairs[1], lanes, lanes)
		a.VPAND(tails, lanes, lanes)
		a.VPERMQ(operand.U8(inOrder), lanes, lanes)
		return lanes
	})
}

// blendLoop spreads the bits of a mask over lanes: each lane gets a copy of its bit's neighbours, and tests its own.
func blendLoop(a *assembler, t integer, equal func(...operand.Op)) {
	name, perVector := "blend"+t.Name, vectorBytes/t.Bytes
	a.function(name+"AVX2", "(out, values []"+t.Type+", step int, mask []uint64) int")
	var laneBits [4]uint64
	for lane := range perVector {
		laneBits[lane*t.Bytes/8] |= 1 << (lane % (8 * t.Bytes)) << (lane * t.Bytes % 8 * 8)
	}
	own, byteOfLane := a.YMM(), a.YMM()
	a.VMOVDQU(a.table(name, laneBits[:]...), own)
	if t.Bytes == 1 {
		const eachByte = 0x0101010101010101
		a.VMOVDQU(a.table(name+"Bytes", 0, eachByte, 2*eachByte, 3*eachByte), byteOfLane)
	}
	out, values, step, mask := a.base("out"), a.base("values"), a.scalar("step"), a.base("mask")
	a.finish(a.loop(a.length("out"), wordBits, func(i reg.GPVirtual) {
		word := a.GP64()
		a.MOVQ(operand.Mem{Base: mask}, word)
		a.ADDQ(operand.U8(8), mask)
		for offset := 0; offset < wordBits; offset += perVector {
			to := element(out, i, t.Bytes, offset)
			chosen, lanes := a.broadcast(word, byWidth(t.Bytes, 4, 2, 4, 8)), a.signExtend(t.Bytes, t.Bytes, to)
			if t.Bytes == 1 {
				a.VPSHUFB(byteOfLane, chosen, chosen)
			}
			a.VPAND(own, chosen, chosen)
			equal(own, chosen, chosen)
			a.VPBLENDVB(chosen, operand.Mem{Base: values}, lanes, lanes)
			a.VMOVDQU(lanes, to)
			a.ADDQ(step, values)
			a.SHRQ(operand.U8(perVector), word)
		}
	}))
}
