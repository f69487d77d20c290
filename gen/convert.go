package main

import (
	"encoding/binary"

	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

type conversion struct{ From, To integer }

func init() {
	var conversions []conversion
	for _, from := range integers {
		for _, to := range integers {
			if from != to {
				conversions = append(conversions, conversion{from, to})
			}
		}
	}
	data := struct {
		Integers    []integer
		Conversions []conversion
	}{integers, conversions}
	families = append(families, family{name: "convert", data: data, avx2: func(a *assembler) {
		for _, c := range conversions {
			convertLoop(a, c)
		}
	}})
}

func convertLoop(a *assembler, c conversion) {
	name := "convert" + c.From.Name + "To" + c.To.Name
	a.function(name+"AVX2", "(out []"+c.To.Type+", values []"+c.From.Type+") int")
	out, values := a.base("out"), a.base("values")
	if c.To.Bytes > c.From.Bytes {
		a.finish(a.loop(a.length("values"), vectorBytes/c.To.Bytes, func(i reg.GPVirtual) {
			a.VMOVDQU(a.signExtend(c.From.Bytes, c.To.Bytes, element(values, i, c.From.Bytes, 0)), element(out, i, c.To.Bytes, 0))
		}))
		return
	}
	// A shuffle packs the low bytes of each value at the start of each half of the vector.
	perHalf := 16 / c.From.Bytes
	var order [16]byte
	for k := range perHalf * c.To.Bytes {
		order[k] = byte(k/c.To.Bytes*c.From.Bytes + k%c.To.Bytes)
	}
	shuffle := a.YMM()
	a.VBROADCASTI128(a.table(name, binary.LittleEndian.Uint64(order[:]), binary.LittleEndian.Uint64(order[8:])), shuffle)
	a.finish(a.loop(a.length("values"), 2*perHalf, func(i reg.GPVirtual) {
		lanes, high := a.YMM(), a.XMM()
		a.VMOVDQU(element(values, i, c.From.Bytes, 0), lanes)
		a.VPSHUFB(shuffle, lanes, lanes)
		a.VEXTRACTI128(operand.U8(1), lanes, high)
		for k, half := range []reg.Register{lanes.AsX(), high} {
			store := byWidth(perHalf*c.To.Bytes, nil, a.VPEXTRW, a.VPEXTRD, a.VPEXTRQ)
			store(operand.U8(0), half, element(out, i, c.To.Bytes, k*perHalf))
		}
	}))
}
