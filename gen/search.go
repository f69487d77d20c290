package main

import (
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

func init() { families = append(families, family{name: "search", avx2: screenLoop}) }

// screenBytes is how many places in a string are tried at once.
const screenBytes = 2 * vectorBytes

// screenLoop visits the rows whose bit is set. It keeps any row that it cannot read past the end of.
func screenLoop(a *assembler) {
	a.function("screenViewsAVX2", "(mask []uint64, views []byte, buffers [][]byte, needle []byte)")
	mask, wordViews, lastAt, middleAt := a.base("mask"), a.base("views"), a.length("needle"), a.GP64()
	a.DECQ(lastAt)
	a.MOVQ(lastAt, middleAt)
	a.SHRQ(operand.U8(1), middleAt)
	needle := a.base("needle")
	var wanted [3]reg.VecVirtual
	probes := [3]reg.Register{nil, middleAt, lastAt}
	for k, at := range probes {
		wanted[k] = a.YMM()
		a.VPBROADCASTB(displaced(needle, at, 0), wanted[k])
	}
	a.loop(a.length("mask"), 1, func(i reg.GPVirtual) {
		nextRow, nextPiece, drop, done := a.newLabel("row"), a.newLabel("piece"), a.newLabel("drop"), a.newLabel("done")
		pending, row := a.GP64(), a.GP64()
		a.MOVQ(element(mask, i, 8, 0), pending)
		a.place(nextRow)
		a.TZCNTQ(pending, row)
		a.JC(done)
		a.BLSRQ(pending, pending)
		text, places := locate(a, wordViews, row, nextRow)
		a.SUBQ(lastAt, places)
		a.JLE(drop)
		a.place(nextPiece)
		first := firstCandidate(a, text, probes, wanted)
		a.CMPQ(places, operand.U8(screenBytes))
		lastPiece := a.newLabel("last")
		a.JLE(lastPiece)
		a.CMPQ(first, operand.U8(screenBytes))
		a.JLT(nextRow)
		a.ADDQ(operand.U8(screenBytes), text)
		a.SUBQ(operand.U8(screenBytes), places)
		a.JMP(nextPiece)
		a.place(lastPiece)
		a.CMPQ(first, places)
		a.JLT(nextRow)
		a.place(drop)
		a.MOVQ(element(mask, i, 8, 0), first)
		a.BTRQ(row, first)
		a.MOVQ(first, element(mask, i, 8, 0))
		a.JMP(nextRow)
		a.place(done)
		a.ADDQ(operand.U32(wordBits*16), wordViews)
	})
	a.finish()
}

func displaced(base, index reg.Register, bytes int) operand.Mem {
	if index == nil {
		return operand.Mem{Base: base, Disp: bytes}
	}
	return element(base, index, 1, bytes)
}

// locate returns the address and length of a row's string. It jumps to unsafe unless screenBytes more can be read.
func locate(a *assembler, views, row reg.GPVirtual, unsafe operand.LabelRef) (text, length reg.GPVirtual) {
	const maxInline, sliceBytes = 12, 24
	short, located := a.newLabel("short"), a.newLabel("located")
	text, length = a.GP64(), a.GP64()
	buffer, end := a.GP64(), a.GP64()
	a.LEAQ(element(row, row, 1, 0), text)
	a.LEAQ(element(views, text, 8, 0), text)
	a.MOVL(operand.Mem{Base: text}, length.As32())
	a.CMPQ(length, operand.U8(maxInline))
	a.JLE(short)
	a.MOVL(operand.Mem{Base: text, Disp: 8}, buffer.As32())
	a.CMPQ(buffer, a.length("buffers"))
	a.JCC(unsafe)
	a.IMUL3Q(operand.U8(sliceBytes), buffer, buffer)
	a.ADDQ(a.base("buffers"), buffer)
	a.MOVL(operand.Mem{Base: text, Disp: 12}, text.As32())
	a.LEAQ(element(text, length, 1, screenBytes), end)
	a.CMPQ(end, operand.Mem{Base: buffer, Disp: 8})
	a.JHI(unsafe)
	a.ADDQ(operand.Mem{Base: buffer}, text)
	a.PREFETCHT0(operand.Mem{Base: text, Disp: 16 * screenBytes})
	a.JMP(located)
	a.place(short)
	a.ADDQ(operand.U8(4), text)
	a.LEAQ(operand.Mem{Base: text, Disp: maxInline + screenBytes}, end)
	a.SUBQ(a.base("views"), end)
	a.CMPQ(end, a.length("views"))
	a.JHI(unsafe)
	a.place(located)
	return text, length
}

// firstCandidate returns the first of screenBytes places at which three bytes of the needle match, or screenBytes.
func firstCandidate(a *assembler, text reg.GPVirtual, probes [3]reg.Register, wanted [3]reg.VecVirtual) reg.GPVirtual {
	var halves [2]reg.GPVirtual
	for half := range halves {
		all, one := a.YMM(), a.YMM()
		a.VPCMPEQB(displaced(text, nil, half*vectorBytes), wanted[0], all)
		for k := 1; k < len(probes); k++ {
			a.VPCMPEQB(displaced(text, probes[k], half*vectorBytes), wanted[k], one)
			a.VPAND(one, all, all)
		}
		halves[half] = a.GP64()
		a.VPMOVMSKB(all, halves[half].As32())
	}
	a.SHLQ(operand.U8(vectorBytes), halves[1])
	a.ORQ(halves[1], halves[0])
	a.TZCNTQ(halves[0], halves[0])
	return halves[0]
}
