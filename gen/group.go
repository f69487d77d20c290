package main

import (
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

func init() {
	families = append(families, family{name: "group", data: integers, avx2: func(a *assembler) {
		for _, t := range integers {
			packBitsLoop(a, t)
		}
		unpackBitsLoop(a)
		markChangesLoop(a)
		numberRunsLoop(a)
		confirmLoop(a, "confirmAVX2", false)
		confirmLoop(a, "confirmFarAVX2", true)
	}})
}

func packBitsLoop(a *assembler, t integer) {
	const vectors = 4
	a.function("packBits"+t.Name+"AVX2", "(words []uint64, values []"+t.Type+", low int64, shift uint) int")
	words, values := a.base("words"), a.base("values")
	low, shift := a.broadcast(a.scalar("low"), 8), a.broadcast(a.scalar("shift"), 8)
	a.finish(a.loop(a.length("values"), 4*vectors, func(i reg.GPVirtual) {
		for k := range vectors {
			lanes := a.signExtend(t.Bytes, 8, element(values, i, t.Bytes, 4*k))
			a.VPSUBQ(low, lanes, lanes)
			a.VPSLLVQ(shift, lanes, lanes)
			a.VPOR(element(words, i, 8, 4*k), lanes, lanes)
			a.VMOVDQU(lanes, element(words, i, 8, 4*k))
		}
	}))
}

func unpackBitsLoop(a *assembler) {
	a.function("unpackBitsAVX2", "(words []uint64, low int64, shift uint, mask uint64) int")
	words := a.base("words")
	low, shift, mask := a.broadcast(a.scalar("low"), 8), a.broadcast(a.scalar("shift"), 8), a.broadcast(a.scalar("mask"), 8)
	a.finish(a.loop(a.length("words"), 4, func(i reg.GPVirtual) {
		lanes := a.signExtend(8, 8, element(words, i, 8, 0))
		a.VPSRLVQ(shift, lanes, lanes)
		a.VPAND(mask, lanes, lanes)
		a.VPADDQ(low, lanes, lanes)
		a.VMOVDQU(lanes, element(words, i, 8, 0))
	}))
}

// markChangesLoop compares each of words with the one at the same index of before.
func markChangesLoop(a *assembler) {
	a.function("markChangesAVX2", "(mask []byte, words, before []uint64) int")
	mask, words, before := a.base("mask"), a.base("words"), a.base("before")
	a.finish(a.loop(a.length("words"), 8, func(i reg.GPVirtual) {
		var same [2]reg.GPVirtual
		for k := range same {
			lanes := a.signExtend(8, 8, element(words, i, 8, 4*k))
			a.VPCMPEQQ(element(before, i, 8, 4*k), lanes, lanes)
			same[k] = a.GP32()
			a.VMOVMSKPD(lanes, same[k])
		}
		a.SHLL(operand.U8(4), same[1])
		a.ORL(same[1], same[0])
		a.NOTL(same[0])
		a.ORB(same[0].As8(), operand.Mem{Base: mask})
		a.INCQ(mask)
	}))
}

// numberRunsLoop spreads each byte of the mask over the bytes of a word, where one multiplication sums every prefix.
func numberRunsLoop(a *assembler) {
	const everyByte, diagonal, belowTop = 0x0101010101010101, 0x8040201008040201, 0x7f7f7f7f7f7f7f7f
	a.function("numberRunsAVX2", "(runs []int32, mask []byte, before int) int")
	runs, mask, before := a.base("runs"), a.base("mask"), a.scalar("before")
	var constants [3]reg.GPVirtual
	for k, value := range []uint64{everyByte, diagonal, belowTop} {
		constants[k] = a.GP64()
		a.MOVQ(operand.U64(value), constants[k])
	}
	a.finish(a.loop(a.length("runs"), 8, func(i reg.GPVirtual) {
		counts, lanes := a.GP64(), a.YMM()
		a.MOVBQZX(operand.Mem{Base: mask}, counts)
		a.INCQ(mask)
		a.IMULQ(constants[0], counts)
		a.ANDQ(constants[1], counts)
		a.ADDQ(constants[2], counts)
		a.SHRQ(operand.U8(7), counts)
		a.ANDQ(constants[0], counts)
		a.IMULQ(constants[0], counts)
		a.VMOVQ(counts, lanes.AsX())
		a.VPMOVZXBD(lanes.AsX(), lanes)
		a.VPADDD(a.broadcast(before, 4), lanes, lanes)
		a.VMOVDQU(lanes, element(runs, i, 4, 0))
		a.SHRQ(operand.U8(56), counts)
		a.ADDQ(counts, before)
	}))
}

// confirmLoop reads the first stored word in place of one that is out of range, so it has no branch.
func confirmLoop(a *assembler, name string, prefetch bool) {
	const step = 4
	a.function(name, "(ids []int32, words, stored []uint64, stride, limit int) int")
	ids, words, stored, stride, limit := a.base("ids"), a.base("words"), a.base("stored"), a.scalar("stride"), a.scalar("limit")
	count, zero := a.length("ids"), a.zero()
	a.finish(a.loop(count, step, func(i reg.GPVirtual) {
		if prefetch {
			next := a.ahead(i, count, step)
			for k := range step {
				id := a.GP64()
				a.MOVLQSX(element(ids, next, 4, k), id)
				a.IMULQ(stride, id)
				a.PREFETCHT0(element(stored, id, 8, 0))
			}
		}
		halves := [2]reg.VecVirtual{a.YMM(), a.YMM()}
		for k := range step {
			id := a.GP64()
			a.MOVL(element(ids, i, 4, k), id.As32())
			a.CMPQ(id, limit)
			a.CMOVQCC(zero, id)
			a.IMULQ(stride, id)
			if half := halves[k/2].AsX(); k%2 == 0 {
				a.VMOVQ(element(stored, id, 8, 0), half)
			} else {
				a.VMOVHPS(element(stored, id, 8, 0), half, half)
			}
		}
		const lowHalves = 0b10_00_10_00
		for k, half := range halves {
			a.VPCMPEQQ(element(words, i, 8, 2*k), half.AsX(), half.AsX())
		}
		equal, all := halves[0].AsX(), halves[1].AsX()
		a.VSHUFPS(operand.U8(lowHalves), all, equal, equal)
		a.VPCMPEQD(all, all, all)
		a.VPXOR(all, equal, equal)
		a.VPOR(element(ids, i, 4, 0), equal, equal)
		a.VMOVDQU(equal, element(ids, i, 4, 0))
	}))
}
