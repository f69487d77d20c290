package main

import (
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// bloomSalts are the odd multipliers of Parquet's split-block bloom filter.
var bloomSalts = []uint64{0x47b6137b, 0x44974d91, 0x8824ad5b, 0xa2b7289d, 0x705495c7, 0x2df1424b, 0x9efc4947, 0x5c6bfb31}

// prefetchDistance is how many keys ahead a loop asks for memory.
const prefetchDistance = 32

func init() {
	families = append(families, family{name: "bloom", data: bloomSalts, avx2: func(a *assembler) {
		var words []uint64
		for i := 0; i < len(bloomSalts); i += 2 {
			words = append(words, bloomSalts[i]|bloomSalts[i+1]<<32)
		}
		salts := a.table("bloomSalts", words...)
		bloomInsertLoop(a, salts)
		bloomTestLoop(a, "bloomTestAVX2", salts, false)
		bloomTestLoop(a, "bloomTestFarAVX2", salts, true)
	}})
}

// A bloomCoder finds where a hash falls in a filter.
type bloomCoder struct {
	*assembler
	blocks, count, hashes reg.GPVirtual
	salts, ones           reg.VecVirtual
}

func newBloomCoder(a *assembler, salts operand.Mem) bloomCoder {
	return bloomCoder{a, a.base("blocks"), a.length("blocks"), a.base("hashes"), a.signExtend(4, 4, salts), a.constant(1, 4)}
}

func (c bloomCoder) block(i reg.GPVirtual, offset int) operand.Mem {
	at := c.GP64()
	c.MOVL(element(c.hashes, i, 8, offset).Offset(4), at.As32())
	c.IMULQ(c.count, at)
	c.SHRQ(operand.U8(32), at)
	c.SHLQ(operand.U8(5), at)
	return element(c.blocks, at, 1, 0)
}

func (c bloomCoder) bits(i reg.GPVirtual, offset int) reg.VecVirtual {
	bits := c.YMM()
	c.VPBROADCASTD(element(c.hashes, i, 8, offset), bits)
	c.VPMULLD(c.salts, bits, bits)
	c.VPSRLD(operand.U8(27), bits, bits)
	c.VPSLLVD(bits, c.ones, bits)
	return bits
}

// ahead returns an index to prefetch for: prefetchDistance past i, but with room for step values before count.
func (a *assembler) ahead(i, count reg.GPVirtual, step int) reg.GPVirtual {
	next, last := a.GP64(), a.GP64()
	a.LEAQ(operand.Mem{Base: i, Disp: prefetchDistance}, next)
	a.LEAQ(operand.Mem{Base: count, Disp: -step}, last)
	a.CMPQ(next, last)
	a.CMOVQGT(last, next)
	return next
}

func bloomInsertLoop(a *assembler, salts operand.Mem) {
	const step = 8
	a.function("bloomInsertAVX2", "(blocks [][8]uint32, hashes []uint64) int")
	c, count := newBloomCoder(a, salts), a.length("hashes")
	a.finish(a.loop(count, step, func(i reg.GPVirtual) {
		next := a.ahead(i, count, step)
		for k := range step {
			a.PREFETCHT0(c.block(next, k))
			block, bits := c.block(i, k), c.bits(i, k)
			a.VPOR(block, bits, bits)
			a.VMOVDQU(bits, block)
		}
	}))
}

func bloomTestLoop(a *assembler, name string, salts operand.Mem, prefetch bool) {
	const step = 8
	a.function(name, "(mask []uint64, blocks [][8]uint32, hashes []uint64) int")
	c, mask, count := newBloomCoder(a, salts), a.base("mask"), a.length("hashes")
	a.finish(a.loop(count, step, func(i reg.GPVirtual) {
		if prefetch {
			next := a.ahead(i, count, step)
			for k := range step {
				a.PREFETCHT0(c.block(next, k))
			}
		}
		found := a.zero()
		for k := step - 1; k >= 0; k-- {
			a.VPTEST(c.bits(i, k), a.signExtend(4, 4, c.block(i, k))) // carries if the block has all the bits
			a.ADCQ(found, found)
		}
		a.MOVB(found.As8(), operand.Mem{Base: mask})
		a.INCQ(mask)
	}))
}
