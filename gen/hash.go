package main

import (
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// hashMultipliers are arbitrary but for being even, which makes each round a bijection.
var hashMultipliers = []uint64{0x9e3779b6, 0x85ebca6e, 0xc2b2ae3a, 0xa0761d66, 0xe7037ed6}

func init() {
	data := struct {
		Integers    []integer
		Multipliers []uint64
	}{integers, hashMultipliers}
	families = append(families, family{name: "hash", data: data, avx2: func(a *assembler) {
		for _, t := range integers {
			hashLoop(a, t, false)
			hashLoop(a, t, true)
		}
	}})
}

func hashLoop(a *assembler, t integer, combine bool) {
	const vectors, swapHalves = 4, 0b10_11_00_01
	var seed reg.VecVirtual
	if combine {
		a.function("combine"+t.Name+"AVX2", "(hashes []uint64, values []"+t.Type+") int")
	} else {
		a.function("hash"+t.Name+"AVX2", "(hashes []uint64, values []"+t.Type+", seed uint64) int")
		seed = a.broadcast(a.scalar("seed"), 8)
	}
	hashes, values := a.base("hashes"), a.base("values")
	var multipliers []reg.VecVirtual
	for _, multiplier := range hashMultipliers {
		multipliers = append(multipliers, a.constant(multiplier, 8))
	}
	a.finish(a.loop(a.length("values"), 4*vectors, func(i reg.GPVirtual) {
		var states [vectors]reg.VecVirtual
		for k := range states {
			states[k] = a.signExtend(t.Bytes, 8, element(values, i, t.Bytes, 4*k))
			if combine {
				a.VPXOR(element(hashes, i, 8, 4*k), states[k], states[k])
			} else {
				a.VPXOR(seed, states[k], states[k])
			}
		}
		for _, multiplier := range multipliers {
			for _, state := range states {
				product := a.YMM()
				a.VPMULUDQ(multiplier, state, product)
				a.VPXOR(product, state, state)
				a.VPSHUFD(operand.U8(swapHalves), state, state)
			}
		}
		for k, state := range states {
			a.VMOVDQU(state, element(hashes, i, 8, 4*k))
		}
	}))
}
