package main

import (
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// streamDistance is how many bytes ahead a loop that is bound by memory asks for its input.
const streamDistance = 2048

func init() {
	families = append(families, family{name: "members", data: integers, avx2: func(a *assembler) {
		for _, t := range integers {
			membersLoop(a, t)
		}
	}})
}

// membersLoop tests 32 values at a time. If their bits all lie in one vector's worth of the set, as they do
// for a small set or for keys that are nearly in order, a permutation takes the place of the slow gather.
// A value that is out of bounds is given the bit last, which must be clear. The set must fill a vector.
func membersLoop(a *assembler, t integer) {
	const vectors, lanes, cacheLine = 4, 8, 64
	a.function("members"+t.Name+"AVX2", "(mask, set []uint64, values []"+t.Type+", low, high int64, last int) int")
	mask, set, values, lastWindow := a.base("mask"), a.base("set"), a.base("values"), a.length("set")
	a.LEAQ(operand.Mem{Base: lastWindow, Index: lastWindow, Scale: 1, Disp: -lanes}, lastWindow) // in 32-bit words
	offsetsAt, last, zero := a.looseOffsetLoader(t), a.broadcast(a.scalar("last"), 4), a.zero()
	thirtyOne, outsideWindow := a.constant(31, 4), a.constant(^uint64(8*vectorBytes-1), 4)
	store := func(k int, bit, words reg.VecVirtual) {
		found := a.GP32()
		a.VPANDN(thirtyOne, bit, bit)
		a.VPSLLVD(bit, words, words) // moves the bit to the sign
		a.VMOVMSKPS(words, found)
		a.MOVB(found.As8(), operand.Mem{Base: mask, Disp: k})
	}
	a.finish(a.loop(a.length("values"), vectors*lanes, func(i reg.GPVirtual) {
		for line := 0; line < vectors*lanes*t.Bytes; line += cacheLine {
			a.PREFETCHT0(element(values, i, t.Bytes, 0).Offset(streamDistance + line))
		}
		var bits [vectors]reg.VecVirtual
		for k := range bits {
			bits[k] = offsetsAt(element(values, i, t.Bytes, k*lanes))
			a.VPMINUD(bits[k], last, bits[k])
		}
		// The window starts a word before the first value's, and lies within the set.
		window, start, spread := a.GP64(), a.GP64(), a.YMM()
		a.VMOVD(bits[0].AsX(), window.As32())
		a.SHRQ(operand.U8(5), window)
		a.SUBQ(operand.U8(1), window)
		a.CMOVQCS(zero, window)
		a.CMPQ(window, lastWindow)
		a.CMOVQHI(lastWindow, window)
		a.IMUL3Q(operand.U32(32), window, start)
		starts := a.broadcast(start, 4)
		a.VPSUBD(starts, bits[0], spread)
		for _, bit := range bits[1:] {
			distance := a.YMM()
			a.VPSUBD(starts, bit, distance)
			a.VPOR(distance, spread, spread)
		}
		scattered, next := a.newLabel("scattered"), a.newLabel("next")
		a.VPTEST(outsideWindow, spread)
		a.JNE(scattered)
		for k, bit := range bits {
			words := a.YMM()
			a.VPSUBD(starts, bit, words)
			a.VPSRLD(operand.U8(5), words, words)
			a.VPERMD(element(set, window, 4, 0), words, words)
			store(k, bit, words)
		}
		a.JMP(next)
		a.place(scattered)
		for k, bit := range bits {
			index, all, words := a.YMM(), a.YMM(), a.YMM()
			a.VPSRLD(operand.U8(5), bit, index)
			a.VPCMPEQD(last, last, all)
			a.VPXOR(words, words, words)
			a.VPGATHERDD(all, element(set, index, 4, 0), words)
			store(k, bit, words)
			// Using these once more keeps avo from giving the gather's operands one register.
			a.VPOR(all, index, index)
		}
		a.place(next)
		a.ADDQ(operand.U8(vectors), mask)
	}))
}

// looseOffsetLoader is like offsetLoader, but a value that is out of bounds may give any offset above high - low.
func (a *assembler) looseOffsetLoader(t integer) func(from operand.Mem) reg.VecVirtual {
	if t.Bytes == 8 {
		return a.offsetLoader(t)
	}
	low := a.broadcast(a.scalar("low"), 4)
	return func(from operand.Mem) reg.VecVirtual {
		lanes := a.signExtend(t.Bytes, 4, from)
		a.VPSUBD(low, lanes, lanes)
		return lanes
	}
}
