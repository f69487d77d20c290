package main

import (
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// An operation is a kernel of two operands.
type operation struct {
	Name, Symbol string
	In, Out      integer
	// emit leaves the result in x.
	emit func(a *assembler, x, y reg.VecVirtual)
}

func operations() []operation {
	var all []operation
	add := func(name, symbol string, t integer, pick func(*assembler) func(...operand.Op)) {
		all = append(all, operation{name + t.Name, symbol, t, t, func(a *assembler, x, y reg.VecVirtual) { pick(a)(y, x, x) }})
	}
	for _, t := range integers {
		add("Add", "+", t, func(a *assembler) func(...operand.Op) {
			return byWidth(t.Bytes, a.VPADDB, a.VPADDW, a.VPADDD, a.VPADDQ)
		})
		add("Subtract", "-", t, func(a *assembler) func(...operand.Op) {
			return byWidth(t.Bytes, a.VPSUBB, a.VPSUBW, a.VPSUBD, a.VPSUBQ)
		})
	}
	add("Multiply", "*", integers[1], func(a *assembler) func(...operand.Op) { return a.VPMULLW })
	add("Multiply", "*", integers[2], func(a *assembler) func(...operand.Op) { return a.VPMULLD })
	add("Add", "+", double, func(a *assembler) func(...operand.Op) { return a.VADDPD })
	add("Subtract", "-", double, func(a *assembler) func(...operand.Op) { return a.VSUBPD })
	add("Multiply", "*", double, func(a *assembler) func(...operand.Op) { return a.VMULPD })
	add("Divide", "/", double, func(a *assembler) func(...operand.Op) { return a.VDIVPD })
	return append(all,
		operation{"MultiplyInt64", "*", integers[3], integers[3], multiplyQuadwords},
		operation{"MultiplyInt32ToInt64", "*", integers[2], integers[3], func(a *assembler, x, y reg.VecVirtual) { a.VPMULDQ(y, x, x) }},
	)
}

func init() {
	families = append(families, family{name: "arithmetic", data: operations(), avx2: func(a *assembler) {
		for _, o := range operations() {
			operationLoop(a, o)
		}
		toFloatLoop(a)
	}})
}

// multiplyQuadwords builds 64-bit products from 32-bit halves, since AVX2 has no instruction for them.
func multiplyQuadwords(a *assembler, x, y reg.VecVirtual) {
	cross, other := a.YMM(), a.YMM()
	a.VPSRLQ(operand.U8(32), x, cross)
	a.VPSRLQ(operand.U8(32), y, other)
	a.VPMULUDQ(y, cross, cross)
	a.VPMULUDQ(x, other, other)
	a.VPADDQ(other, cross, cross)
	a.VPSLLQ(operand.U8(32), cross, cross)
	a.VPMULUDQ(y, x, x)
	a.VPADDQ(cross, x, x)
}

// operationLoop moves along each operand by its own step, which is 0 for a constant.
func operationLoop(a *assembler, o operation) {
	const unrolled = 2
	a.function("do"+o.Name+"AVX2", "(out []"+o.Out.Type+", left []"+o.In.Type+", leftStep int, right []"+o.In.Type+", rightStep int) int")
	out, left, right := a.base("out"), a.base("left"), a.base("right")
	leftStep, rightStep, perVector := a.scalar("leftStep"), a.scalar("rightStep"), vectorBytes/o.Out.Bytes
	a.finish(a.loop(a.length("out"), unrolled*perVector, func(i reg.GPVirtual) {
		for k := range unrolled {
			x := a.signExtend(o.In.Bytes, o.Out.Bytes, operand.Mem{Base: left})
			o.emit(a, x, a.signExtend(o.In.Bytes, o.Out.Bytes, operand.Mem{Base: right}))
			a.VMOVDQU(x, element(out, i, o.Out.Bytes, k*perVector))
			a.ADDQ(leftStep, left)
			a.ADDQ(rightStep, right)
		}
	}))
}

// toFloatLoop adds each integer to the bits of a float whose last place is worth 1, and takes that float away again.
func toFloatLoop(a *assembler) {
	const oneAndAHalfTimesTwoToThe52 = 0x4338000000000000
	a.function("smallIntsToFloat64AVX2", "(out []float64, values []int64) int")
	out, values, bias := a.base("out"), a.base("values"), a.constant(oneAndAHalfTimesTwoToThe52, 8)
	a.finish(a.loop(a.length("values"), 4, func(i reg.GPVirtual) {
		lanes := a.YMM()
		a.VPADDQ(element(values, i, 8, 0), bias, lanes)
		a.VSUBPD(bias, lanes, lanes)
		a.VMOVDQU(lanes, element(out, i, 8, 0))
	}))
}
