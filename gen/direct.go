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
		testBitsLoop(a)
		rankBitsLoop(a)
	}})
}

// offsetsLoop works in 32-bit lanes unless the values are wider, so then the range must lie within 32 bits.
func offsetsLoop(a *assembler, t integer) {
	a.function("offsets"+t.Name+"AVX2", "(offsets []int32, values []"+t.Type+", low, high int64) int")
	lane := max(4, t.Bytes)
	offsets, values := a.base("offsets"), a.base("values")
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
	a.finish(a.loop(a.length("values"), 8, func(i reg.GPVirtual) {
		lanes := load(element(values, i, t.Bytes, 0))
		if lane == 8 {
			const lowHalves, inOrder = 0b10_00_10_00, 0b11_01_10_00
			a.VSHUFPS(operand.U8(lowHalves), load(element(values, i, 8, 4)), lanes, lanes)
			a.VPERMQ(operand.U8(inOrder), lanes, lanes)
		}
		a.VMOVDQU(lanes, element(offsets, i, 4, 0))
	}))
}

// testBitsLoop treats an offset above last as last, whose bit must be clear.
func testBitsLoop(a *assembler) {
	a.function("testBitsAVX2", "(mask, set []uint64, offsets []int32, last int) int")
	mask, set, offsets := a.base("mask"), a.base("set"), a.base("offsets")
	last, thirtyOne := a.broadcast(a.scalar("last"), 4), a.constant(31, 4)
	a.finish(a.loop(a.length("offsets"), 8, func(i reg.GPVirtual) {
		bit, index, all, words, found := a.YMM(), a.YMM(), a.YMM(), a.YMM(), a.GP32()
		a.VPMINUD(element(offsets, i, 4, 0), last, bit)
		a.VPSRLD(operand.U8(5), bit, index)
		a.VPCMPEQD(last, last, all)
		a.VPXOR(words, words, words)
		a.VPGATHERDD(all, element(set, index, 4, 0), words)
		a.VPANDN(thirtyOne, bit, bit)
		a.VPSLLVD(bit, words, words) // moves the bit to the sign
		a.VMOVMSKPS(words, found)
		a.MOVB(found.As8(), operand.Mem{Base: mask})
		a.INCQ(mask)
		// Using these once more keeps avo from giving the gather's operands one register.
		a.VPOR(all, index, index)
	}))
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
