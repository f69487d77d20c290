package main

import (
	"encoding/binary"

	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// The layout of a string view: its length, then up to maxInline bytes of text, of which a long string has only a prefix.
const viewBytes, viewLengthBytes, viewPrefixBytes, maxInline = 16, 4, 4, 12

func init() {
	families = append(families, family{name: "views", avx2: func(a *assembler) {
		masks := a.table("viewMasks", viewMaskWords()...)
		offsetsToViewsLoop(a, "offsetsToViewsAVX2", masks, false)
		offsetsToViewsLoop(a, "offsetsToViewsAtAVX2", masks, true)
	}})
}

// viewMaskWords returns, for each short length and then for any long one, a mask of the
// bytes of a view that hold text and a mask of those that hold its length and offset.
func viewMaskWords() (words []uint64) {
	for n := range maxInline + 2 {
		var masks [2 * viewBytes]byte
		fill := func(bytes []byte) {
			for i := range bytes {
				bytes[i] = 0xff
			}
		}
		text, numbers := masks[:viewBytes], masks[viewBytes:]
		if n <= maxInline {
			fill(text[viewLengthBytes:][:n])
			fill(numbers[:viewLengthBytes])
		} else {
			fill(text[viewLengthBytes:][:viewPrefixBytes])
			fill(numbers)
		}
		for i := 0; i < len(masks); i += 8 {
			words = append(words, binary.LittleEndian.Uint64(masks[i:]))
		}
	}
	return words
}

// offsetsToViewsLoop stops before a row that is not below count, or whose string starts after lastStart.
func offsetsToViewsLoop(a *assembler, name string, table operand.Mem, selected bool) {
	a.function(name, "(views [][2]uint64, text []byte, offsets, rows []int32, count, lastStart int) int")
	views, text, offsets, rows := a.base("views"), a.base("text"), a.base("offsets"), a.base("rows")
	count, lastStart, masks, long := a.scalar("count"), a.scalar("lastStart"), a.GP64(), a.GP64()
	a.LEAQ(table, masks)
	a.MOVQ(operand.U32(maxInline+1), long)
	stop := a.newLabel("stop")
	done := a.loop(a.length("views"), 1, func(i reg.GPVirtual) {
		row, start, length := i, a.GP64(), a.GP64()
		if selected {
			row = a.GP64()
			a.MOVLQSX(element(rows, i, 4, 0), row)
		}
		a.CMPQ(row, count)
		a.JCC(stop)
		a.MOVL(element(offsets, row, 4, 0), start.As32())
		a.MOVL(element(offsets, row, 4, 1), length.As32())
		a.CMPQ(start, lastStart)
		a.JGT(stop)
		a.SUBL(start.As32(), length.As32())
		bytes, numbers := a.XMM(), a.XMM()
		a.VMOVDQU(element(text, start, 1, 0), bytes)
		a.VPSLLDQ(operand.U8(viewLengthBytes), bytes, bytes)
		a.VMOVD(length.As32(), numbers)
		a.VPINSRD(operand.U8(3), element(offsets, row, 4, 0), numbers, numbers)
		a.CMPQ(length, long)
		a.CMOVQHI(long, length)
		a.SHLQ(operand.U8(5), length)
		a.VPAND(element(masks, length, 1, 0), bytes, bytes)
		a.VPAND(element(masks, length, 1, viewBytes), numbers, numbers)
		a.VPOR(bytes, numbers, bytes)
		a.VMOVDQU(bytes, operand.Mem{Base: views})
		a.ADDQ(operand.U8(viewBytes), views)
	})
	a.NOP() // avo needs an instruction between labels
	a.place(stop)
	a.finish(done)
}
