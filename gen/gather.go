package main

import (
	"fmt"

	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

var valueWidths = []int{1, 2, 4, 8, 16}

func init() {
	families = append(families, family{name: "gather", data: valueWidths, avx2: func(a *assembler) {
		for _, bytes := range valueWidths {
			gatherLoop(a, "gather", bytes, false)
			gatherLoop(a, "gatherStrided", bytes, true)
			gatherStretchesLoop(a, bytes)
			scatterLoop(a, bytes)
		}
		prefetchStringsLoop(a)
	}})
}

// Scalar loads beat the gather instructions on most processors, and so short a
// loop keeps dozens of cache misses in flight with no prefetch.
const gatherUnroll = 8

func gatherLoop(a *assembler, name string, bytes int, strided bool) {
	indexedLoop(a, fmt.Sprintf("%s%dAVX2", name, bytes), bytes, strided, func(dense, indexed operand.Mem) {
		a.move(bytes, indexed, dense)
	})
}

// gatherStretchesLoop copies a step's values in one piece if its rows are consecutive, and otherwise one by one.
func gatherStretchesLoop(a *assembler, bytes int) {
	const step = 16
	name := fmt.Sprintf("gatherStretches%d", bytes)
	a.function(name+"AVX2", "(dense, indexed []byte, limit int, rows []int32) int")
	dense, indexed, rows, limit := a.base("dense"), a.base("indexed"), a.base("rows"), a.scalar("limit")
	counting, eight := a.signExtend(1, 4, a.table(name, 0x0706050403020100)), a.constant(8, 4)
	stop := a.newLabel("stop")
	// address returns where a row's value lies, if that and the ones up to last after it are in range.
	address := func(i reg.GPVirtual, k, last int) operand.Mem {
		row := a.GP64()
		a.MOVL(element(rows, i, 4, k), row.As32())
		if last > 0 {
			a.ADDQ(operand.U8(last), row)
		}
		a.CMPQ(row, limit)
		a.JCC(stop)
		if bytes > 8 {
			a.ADDQ(row, row)
		}
		return element(indexed, row, min(bytes, 8), 0).Offset(-last * bytes)
	}
	done := a.loop(a.length("rows"), step, func(i reg.GPVirtual) {
		apart, next, first, second := a.newLabel("apart"), a.newLabel("next"), a.YMM(), a.YMM()
		a.VPBROADCASTD(element(rows, i, 4, 0), first)
		a.VPADDD(counting, first, first)
		a.VPADDD(eight, first, second)
		a.VPXOR(element(rows, i, 4, 0), first, first)
		a.VPXOR(element(rows, i, 4, 8), second, second)
		a.VPOR(first, second, first)
		a.VPTEST(first, first)
		a.JNE(apart)
		from := address(i, 0, step-1)
		for offset := 0; offset < step*bytes; offset += 16 {
			a.move(16, from.Offset(offset), operand.Mem{Base: dense, Disp: offset})
		}
		a.JMP(next)
		a.place(apart)
		for k := range step {
			a.move(bytes, address(i, k, 0), operand.Mem{Base: dense, Disp: k * bytes})
		}
		a.place(next)
		a.ADDQ(operand.U32(step*bytes), dense)
	})
	a.NOP()
	a.place(stop)
	a.finish(done)
}

func scatterLoop(a *assembler, bytes int) {
	indexedLoop(a, fmt.Sprintf("scatter%dAVX2", bytes), bytes, true, func(dense, indexed operand.Mem) {
		a.move(bytes, dense, indexed)
	})
}

// indexedLoop pairs each dense value with the indexed one at its row, and stops before a row that is not below limit.
func indexedLoop(a *assembler, name string, bytes int, strided bool, move func(dense, indexed operand.Mem)) {
	a.function(name, "(dense, indexed []byte, stride, limit int, rows []int32) int")
	dense, indexed, rows := a.base("dense"), a.base("indexed"), a.base("rows")
	stride, limit := a.scalar("stride"), a.scalar("limit")
	stop := a.newLabel("stop")
	done := a.loop(a.length("rows"), gatherUnroll, func(i reg.GPVirtual) {
		for k := range gatherUnroll {
			row := a.GP64()
			a.MOVLQSX(element(rows, i, 4, k), row)
			a.CMPQ(row, limit)
			a.JCC(stop)
			scale := bytes
			if strided || bytes > 8 {
				a.IMULQ(stride, row)
				scale = 1
			}
			move(operand.Mem{Base: dense, Disp: k * bytes}, element(indexed, row, scale, 0))
		}
		a.ADDQ(operand.U32(gatherUnroll*bytes), dense)
	})
	a.NOP() // avo needs an instruction between labels
	a.place(stop)
	a.finish(done)
}

// move copies one value of 1 to 16 bytes.
func (a *assembler) move(bytes int, from, to operand.Mem) {
	if bytes == 16 {
		value := a.XMM()
		a.VMOVDQU(from, value)
		a.VMOVDQU(value, to)
		return
	}
	value := a.GP64()
	byWidth(bytes, a.MOVBQZX, a.MOVWQZX, a.MOVLQZX, a.MOVQ)(from, value)
	byWidth(bytes, a.MOVB, a.MOVW, a.MOVL, a.MOVQ)(byWidth(bytes, value.As8(), value.As16(), value.As32(), value.As64()), to)
}

func prefetchStringsLoop(a *assembler) {
	const viewBytes, sliceBytes, maxInline = 16, 24, 12
	a.function("prefetchStringsAVX2", "(views []byte, buffers [][]byte)")
	views, buffers, count := a.base("views"), a.base("buffers"), a.length("buffers")
	a.loop(a.length("views"), viewBytes, func(i reg.GPVirtual) {
		skip, view := a.newLabel("skip"), element(views, i, 1, 0)
		length, buffer, start := a.GP64(), a.GP64(), a.GP64()
		a.MOVL(view, length.As32())
		a.CMPQ(length, operand.U8(maxInline))
		a.JLS(skip)
		a.MOVL(view.Offset(8), buffer.As32())
		a.CMPQ(buffer, count)
		a.JCC(skip)
		a.IMUL3Q(operand.U8(sliceBytes), buffer, buffer)
		a.MOVL(view.Offset(12), start.As32())
		a.ADDQ(element(buffers, buffer, 1, 0), start)
		a.PREFETCHT0(operand.Mem{Base: start})
		a.PREFETCHT0(element(start, length, 1, -1))
		a.place(skip)
		a.NOP()
	})
	a.finish()
}
