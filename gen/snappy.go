package main

import (
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

func init() {
	families = append(families, family{name: "snappy", avx2: func(a *assembler) {
		tables := snappyTables{
			tags:     a.table("snappyTags", snappyTags(true, longestElement)...),
			copies:   a.table("snappyCopies", snappyTags(false, vectorBytes/2)...),
			patterns: a.table("snappyPatterns", snappyPatterns()...),
		}
		snappyLoop(a, "snappyAVX2", tables, false)
		snappyLoop(a, "snappyNumbersAVX2", tables, true)
	}})
}

const (
	// snappyMargin is the most that one element reads or writes, with the excess of its whole-vector moves.
	snappyMargin = 128
	// literalOffset stands for the offset of a literal. It is above every short length, so a literal never seems to overlap.
	literalOffset  = 64
	longestElement = 64
	// rareLength sends an element to the portable loop.
	rareLength = 0xffff
)

type snappyTables struct{ tags, copies, patterns operand.Mem }

// snappyTags describes each tag in four 16-bit fields: the length, the mask
// of the offset in the next two bytes, and what to add to that offset. Longer elements count as rare.
func snappyTags(literals bool, longest uint64) []uint64 {
	entries := make([]uint64, 256)
	for tag := range uint64(len(entries)) {
		length, mask, add := uint64(rareLength), uint64(0), uint64(0)
		switch kind, rest := tag&3, tag>>2; {
		case kind == 0 && rest < 60 && literals:
			length, add = rest+1, literalOffset
		case kind == 1:
			length, mask, add = rest&7+4, 0xff, rest>>3<<8
		case kind == 2:
			length, mask = rest+1, 0xffff
		}
		if length > longest {
			length, mask, add = rareLength, 0, 0
		}
		entries[tag] = length | mask<<16 | add<<32
	}
	return entries
}

// snappyPatterns holds 32 bytes for each offset below 16: the shuffle that repeats
// that many bytes, and the largest multiple of the offset that fits in it.
func snappyPatterns() []uint64 {
	words := make([]uint64, 16*4)
	for offset := 1; offset < 16; offset++ {
		for i := range 16 {
			words[4*offset+i/8] |= uint64(i%offset) << (i % 8 * 8)
		}
		words[4*offset+2] = uint64(16 / offset * offset)
	}
	return words
}

// snappyLoop treats literals and copies alike, as moves of a whole vector, so that the mix of the
// two costs no mispredicted branch. It stops before a rare or invalid element, and near either end.
func snappyLoop(a *assembler, name string, tables snappyTables, pairs bool) {
	a.function(name, "(out, compressed []byte, start int) (read, written int)")
	s := snappyState{assembler: a, tables: tables, in: a.base("compressed"), base: a.base("out"), at: a.scalar("start"), tag: a.GP64(), tags: a.GP64()}
	inLimit, outLimit := a.length("compressed"), a.length("out")
	a.LEAQ(element(s.in, inLimit, 1, -snappyMargin), inLimit)
	a.LEAQ(element(s.base, outLimit, 1, -snappyMargin), outLimit)
	a.ADDQ(s.base, s.at)
	a.LEAQ(tables.tags, s.tags)
	top, moved, uncommon, stop := a.newLabel("element"), a.newLabel("moved"), a.newLabel("uncommon"), a.newLabel("stop")
	a.CMPQ(s.in, inLimit)
	a.JGE(stop)
	a.MOVBQZX(operand.Mem{Base: s.in}, s.tag)

	a.place(top)
	a.CMPQ(s.at, outLimit)
	a.JGE(stop)
	if pairs {
		s.tryPair(inLimit, top, stop)
	}
	s.parse(stop)
	a.CMPQ(s.offset, s.size)
	a.JCS(uncommon)
	s.moveVector(a.YMM(), 0)
	a.CMPQ(s.size, operand.U8(vectorBytes))
	a.JHI(uncommon)
	a.place(moved)
	s.advance()
	a.CMPQ(s.in, inLimit)
	a.JLT(top)
	a.JMP(stop)

	a.place(uncommon)
	s.moveLongOrOverlapping(moved, stop)
	a.place(stop)
	a.SUBQ(a.base("compressed"), s.in)
	a.SUBQ(s.base, s.at)
	a.finish(s.in, s.at)
}

// snappyState holds the registers of snappyLoop.
type snappyState struct {
	*assembler
	tables                  snappyTables
	in, base, at, tag, tags reg.GPVirtual
	size, offset, from      reg.GPVirtual // of the current element
}

// tryPair decodes, if they come next, a literal of up to four bytes and a short copy. That is how
// nearly every small number in a column is stored, and one load then finds where both end.
func (s *snappyState) tryPair(inLimit reg.GPVirtual, next, stop operand.LabelRef) {
	const notShortLiteral = 0xf3
	other := s.newLabel("other")
	second, length, copyTag, copies := s.GP64(), s.GP64(), s.GP64(), s.GP64()
	size, offset, end, from := s.GP64(), s.GP64(), s.GP64(), s.GP64()
	s.MOVBQZX(operand.Mem{Base: s.in}, s.tag)
	s.TESTB(operand.U8(notShortLiteral), s.tag.As8())
	s.JNE(other)
	s.LEAQ(element(s.tag, s.tag, 1, 0), length) // in bits, less 8
	s.SHRXQ(length, operand.Mem{Base: s.in, Disp: 2}, second)
	s.SHRL(operand.U8(3), length.As32())
	s.MOVBLZX(second.As8(), copyTag.As32())
	s.SHRQ(operand.U8(8), second)
	s.LEAQ(s.tables.copies, copies)
	s.MOVWQZX(element(copies, copyTag, 8, 0), size)
	s.MOVWQZX(element(copies, copyTag, 8, 0).Offset(2), offset)
	s.ANDL(second.As32(), offset.As32())
	s.ADDL(element(copies, copyTag, 8, 0).Offset(4), offset.As32())
	s.CMPQ(offset, size)
	s.JCS(other)
	s.LEAQ(element(s.at, length, 1, 1), end)
	s.MOVQ(end, from)
	s.SUBQ(offset, from)
	s.CMPQ(from, s.base)
	s.JLT(other)
	s.move(4, operand.Mem{Base: s.in, Disp: 1}, operand.Mem{Base: s.at})
	s.move(vectorBytes/2, operand.Mem{Base: from}, operand.Mem{Base: end})
	s.LEAQ(element(end, size, 1, 0), s.at)
	s.ANDL(operand.U8(3), copyTag.As32())
	s.LEAQ(element(s.in, length, 1, 3), s.in)
	s.ADDQ(copyTag, s.in)
	s.CMPQ(s.in, inLimit)
	s.JLT(next)
	s.JMP(stop)
	s.place(other)
}

// parse finds the element's size, offset and source.
func (s *snappyState) parse(invalid operand.LabelRef) {
	s.size, s.offset, s.from = s.GP64(), s.GP64(), s.GP64()
	field := func(i int) operand.Mem { return element(s.tags, s.tag, 8, 0).Offset(2 * i) }
	literal := s.GP64()
	s.MOVWQZX(field(0), s.size)
	s.MOVWQZX(field(1), s.offset)
	s.ANDL(operand.Mem{Base: s.in, Disp: 1}, s.offset.As32())
	s.ADDL(field(2), s.offset.As32())
	s.MOVQ(s.at, s.from)
	s.SUBQ(s.offset, s.from)
	// Even a literal's stand-in offset must lie within the output, which leaves its start to the portable loop.
	s.CMPQ(s.from, s.base)
	s.JLT(invalid)
	s.LEAQ(operand.Mem{Base: s.in, Disp: 1}, literal)
	s.TESTB(operand.U8(3), s.tag.As8())
	s.CMOVQEQ(literal, s.from)
}

func (s *snappyState) moveVector(lanes reg.VecVirtual, displacement int) {
	s.VMOVDQU(operand.Mem{Base: s.from, Disp: displacement}, lanes)
	s.VMOVDQU(lanes, operand.Mem{Base: s.at, Disp: displacement})
}

// advance loads both tags that may come next and then picks one, which is quicker than picking an address.
func (s *snappyState) advance() {
	s.ADDQ(s.size, s.at)
	kind, afterLiteral := s.GP64(), s.GP64()
	s.MOVL(s.tag.As32(), kind.As32())
	s.SHRL(operand.U8(2), s.tag.As32())
	s.ANDL(operand.U8(3), kind.As32())
	s.LEAQ(element(s.in, s.tag, 1, 2), afterLiteral)
	s.MOVBQZX(element(s.in, s.tag, 1, 2), s.tag)
	s.LEAQ(element(s.in, kind, 1, 1), s.from)
	s.MOVBQZX(element(s.in, kind, 1, 1), kind)
	s.CMOVQNE(kind, s.tag)
	s.CMOVQEQ(afterLiteral, s.from)
	s.MOVQ(s.from, s.in)
}

func (s *snappyState) moveLongOrOverlapping(moved, stop operand.LabelRef) {
	const half, shortestStep = vectorBytes / 2, 9
	repeat := s.newLabel("repeat")
	s.TESTQ(s.offset, s.offset)
	s.JEQ(stop)
	s.CMPQ(s.offset, operand.U8(half))
	s.JCS(repeat)
	for done := 0; done < longestElement; done += half {
		s.moveVector(s.XMM(), done)
	}
	s.JMP(moved)

	s.place(repeat)
	pattern, patterns, step := s.XMM(), s.GP64(), s.GP64()
	s.VMOVDQU(operand.Mem{Base: s.from}, pattern)
	s.LEAQ(s.tables.patterns, patterns)
	s.SHLQ(operand.U8(5), s.offset)
	s.VPSHUFB(element(patterns, s.offset, 1, 0), pattern, pattern)
	s.MOVQ(element(patterns, s.offset, 1, half), step)
	s.MOVQ(s.at, s.from)
	for done := 0; done < longestElement; done += shortestStep {
		s.VMOVDQU(pattern, operand.Mem{Base: s.from})
		s.ADDQ(step, s.from)
	}
	s.JMP(moved)
}
