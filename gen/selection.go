package main

import (
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

func init() {
	families = append(families, family{name: "selection", avx2: func(a *assembler) {
		selectSetLoop(a)
		selectSparseLoop(a)
		countBitsLoop(a)
		nonNegativeLoop(a)
	}})
}

// selectSetLoop looks each byte of the mask up in a table of bit positions.
// It stores eight rows each time and counts only those that are set.
func selectSetLoop(a *assembler) {
	positions := make([]uint64, 256)
	for bits := range positions {
		for bit := 7; bit >= 0; bit-- {
			if bits>>bit&1 == 1 {
				positions[bits] = positions[bits]<<8 | uint64(bit)
			}
		}
	}
	data := a.table("bitPositions", positions...)
	a.function("selectSetAVX2", "(rows []int32, mask []uint64) (words, count int)")
	rows, mask, count, table := a.base("rows"), a.base("mask"), a.zero(), a.GP64()
	a.LEAQ(data, table)
	wordStart, eight, sixtyFour := a.constant(0, 4), a.constant(8, 4), a.constant(64, 4)
	words := a.loop(a.length("mask"), 1, func(i reg.GPVirtual) {
		skip, start := a.newLabel("skip"), a.YMM()
		a.CMPQ(element(mask, i, 8, 0), operand.U8(0))
		a.JEQ(skip)
		a.VMOVDQA(wordStart, start)
		for k := range 8 {
			bits, found := a.GP64(), a.YMM()
			a.MOVBQZX(element(mask, i, 8, 0).Offset(k), bits)
			a.VPMOVZXBD(element(table, bits, 8, 0), found)
			a.VPADDD(start, found, found)
			a.VMOVDQU(found, element(rows, count, 4, 0))
			a.POPCNTQ(bits, bits)
			a.ADDQ(bits, count)
			a.VPADDD(eight, start, start)
		}
		a.place(skip)
		a.VPADDD(sixtyFour, wordStart, wordStart)
	})
	a.finish(words, count)
}

// selectSparseLoop stores four rows for each word, set or not, so that it seldom branches on how many there are.
func selectSparseLoop(a *assembler) {
	const step = 4
	a.function("selectSparseAVX2", "(rows []int32, mask []uint64) (words, count int)")
	rows, mask, count, start := a.base("rows"), a.base("mask"), a.zero(), a.zero()
	words := a.loop(a.length("mask"), 1, func(i reg.GPVirtual) {
		more, word, end := a.newLabel("more"), a.GP64(), a.GP64()
		a.MOVQ(element(mask, i, 8, 0), word)
		a.POPCNTQ(word, end)
		a.ADDQ(count, end)
		a.place(more)
		for k := range step {
			row := a.GP64()
			a.TZCNTQ(word, row)
			a.ADDL(start.As32(), row.As32())
			a.MOVL(row.As32(), element(rows, count, 4, k))
			a.BLSRQ(word, word)
		}
		a.LEAQ(operand.Mem{Base: count, Disp: step}, count)
		a.JNE(more)
		a.MOVQ(end, count)
		a.ADDQ(operand.U8(64), start)
	})
	a.finish(words, count)
}

func countBitsLoop(a *assembler) {
	a.function("countBitsAVX2", "(mask []uint64) int")
	mask, count := a.base("mask"), a.zero()
	a.loop(a.length("mask"), 1, func(i reg.GPVirtual) {
		bits := a.GP64()
		a.POPCNTQ(element(mask, i, 8, 0), bits)
		a.ADDQ(bits, count)
	})
	a.finish(count)
}

func nonNegativeLoop(a *assembler) {
	a.function("nonNegativeAVX2", "(mask []uint64, values []int32) int")
	mask, values := a.base("mask"), a.base("values")
	a.finish(a.loop(a.length("values"), 64, func(i reg.GPVirtual) {
		for k := range 8 {
			signs := a.GP32()
			a.VMOVMSKPS(a.signExtend(4, 4, element(values, i, 4, 8*k)), signs)
			a.NOTL(signs)
			a.MOVB(signs.As8(), operand.Mem{Base: mask, Disp: k})
		}
		a.ADDQ(operand.U8(8), mask)
	}))
}
