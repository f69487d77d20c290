package main

import (
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

func init() {
	families = append(families, family{name: "direct", data: integers, avx2: func(a *assembler) {
		for _, t := range integers {
			offsetsLoop(a, t)
		}
		rankBitsLoop(a)
	}})
}

func offsetsLoop(a *assembler, t integer) {
	a.function("offsets"+t.Name+"AVX2", "(offsets []int32, values []"+t.Type+", low, high int64) int")
	offsets, values, offsetsAt := a.base("offsets"), a.base("values"), a.offsetLoader(t)
	a.finish(a.loop(a.length("values"), 8, func(i reg.GPVirtual) {
		a.VMOVDQU(offsetsAt(element(values, i, t.Bytes, 0)), element(offsets, i, 4, 0))
	}))
}

// offsetLoader returns a function that loads eight values as their distance from the parameter low, or -1 unless they
// are between low and high. It works in 32-bit lanes unless the values are wider, so then the range must lie within 32 bits.
func (a *assembler) offsetLoader(t integer) func(from operand.Mem) reg.VecVirtual {
	lane := max(4, t.Bytes)
	low, high := a.broadcast(a.scalar("low"), lane), a.broadcast(a.scalar("high"), lane)
	greater, subtract := byWidth(lane, nil, nil, a.VPCMPGTD, a.VPCMPGTQ), byWidth(lane, nil, nil, a.VPSUBD, a.VPSUBQ)
	load := func(from operand.Mem) reg.VecVirtual {
		lanes, below, above := a.signExtend(t.Bytes, lane, from), a.YMM(), a.YMM()
		greater(lanes, low, below)
		greater(high, lanes, above)
		subtract(low, lanes, lanes)
		a.VPOR(below, above, above)
		a.VPOR(above, lanes, lanes)
		return lanes
	}
	return func(from operand.Mem) reg.VecVirtual {
		lanes := load(from)
		if lane == 8 {
			const lowHalves, inOrder = 0b10_00_10_00, 0b11_01_10_00
			a.VSHUFPS(operand.U8(lowHalves), load(from.Offset(vectorBytes)), lanes, lanes)
			a.VPERMQ(operand.U8(inOrder), lanes, lanes)
		}
		return lanes
	}
}

func rankBitsLoop(a *assembler) {
	const step = 4
	a.function("rankBitsAVX2", "(offsets []int32, set []uint64, before []int32, last int) int")
	offsets, set, before, last := a.base("offsets"), a.base("set"), a.base("before"), a.scalar("last")
	absent := a.GP64()
	a.MOVQ(operand.I32(-1), absent)
	a.finish(a.loop(a.length("offsets"), step, func(i reg.GPVirtual) {
		for k := range step {
			bit, index, word, rank := a.GP64(), a.GP64(), a.GP64(), a.GP64()
			a.MOVL(element(offsets, i, 4, k), bit.As32())
			a.CMPQ(bit, last)
			a.CMOVQHI(last, bit)
			a.MOVQ(bit, index)
			a.SHRQ(operand.U8(6), index)
			a.NOTQ(bit)
			a.SHLXQ(bit, element(set, index, 8, 0), word) // the bit is now the sign, with those before it below
			a.POPCNTQ(word, rank)
			a.ADDL(element(before, index, 4, 0), rank.As32())
			a.DECL(rank.As32())
			a.TESTQ(word, word)
			a.CMOVQPL(absent, rank)
			a.MOVL(rank.As32(), element(offsets, i, 4, k))
		}
	}))
}
