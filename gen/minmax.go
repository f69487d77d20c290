package main

import (
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

func init() {
	families = append(families, family{name: "minmax", data: integers, avx2: func(a *assembler) {
		for _, t := range integers {
			minMaxLoop(a, t)
		}
	}})
}

// minMaxLoop leaves in lanes two vectors of minima and two of maxima. There must be two vectors of values.
func minMaxLoop(a *assembler, t integer) {
	const chains = 2
	a.function("minMax"+t.Name+"AVX2", "(lanes, values []"+t.Type+") int")
	lanes, values, perVector := a.base("lanes"), a.base("values"), vectorBytes/t.Bytes
	var extremes [2 * chains]reg.VecVirtual
	for k := range extremes {
		extremes[k] = a.signExtend(t.Bytes, t.Bytes, operand.Mem{Base: values})
	}
	done := a.loop(a.length("values"), chains*perVector, func(i reg.GPVirtual) {
		for k := range chains {
			low, high := extremes[k], extremes[chains+k]
			next := a.signExtend(t.Bytes, t.Bytes, element(values, i, t.Bytes, k*perVector))
			if t.Bytes < 8 {
				byWidth(t.Bytes, a.VPMINSB, a.VPMINSW, a.VPMINSD, nil)(next, low, low)
				byWidth(t.Bytes, a.VPMAXSB, a.VPMAXSW, a.VPMAXSD, nil)(next, high, high)
				continue
			}
			lower, higher := a.YMM(), a.YMM()
			a.VPCMPGTQ(next, low, lower)
			a.VPCMPGTQ(high, next, higher)
			a.VBLENDVPD(lower, next, low, low)
			a.VBLENDVPD(higher, next, high, high)
		}
	})
	for k, extreme := range extremes {
		a.VMOVDQU(extreme, operand.Mem{Base: lanes, Disp: k * vectorBytes})
	}
	a.finish(done)
}
