package main

import (
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// maskedGroups is how many groups one pass of masked sums serves: their numbers and sums must fit in registers.
const maskedGroups = 4

// ones stands for a column of ones, whose sum is a count.
var ones = integer{Name: "Ones"}

func init() {
	data := struct {
		Integers     []integer
		Addends      []integer
		MaskedGroups int
	}{integers, append([]integer{ones}, integers...), maskedGroups}
	families = append(families, family{name: "aggregate", data: data, avx2: func(a *assembler) {
		for _, t := range integers {
			sumLoop(a, t)
		}
		sumFloatsLoop(a)
		for _, t := range data.Addends {
			maskedSumLoop(a, t)
			groupSumLoop(a, t, "", false)
			groupSumLoop(a, t, "Far", true)
		}
	}})
}

func (a *assembler) emptySums() reg.VecVirtual {
	lanes := a.YMM()
	a.VPXOR(lanes, lanes, lanes)
	return lanes
}

// sumLoop leaves two vectors of 64-bit sums in lanes. Values are made unsigned
// by adding half their range, except those of 32 bits. For values of 64 bits the
// first vector sums them whole, wrapping, and the second sums their high halves.
func sumLoop(a *assembler, t integer) {
	a.function("sum"+t.Name+"AVX2", "(lanes *[8]uint64, values []"+t.Type+") int")
	lanes, values, perVector := a.scalar("lanes"), a.base("values"), vectorBytes/t.Bytes
	first, second, zero, sign := a.emptySums(), a.emptySums(), a.emptySums(), a.constant(1<<(8*t.Bytes-1), t.Bytes)
	done := a.loop(a.length("values"), 2*perVector, func(i reg.GPVirtual) {
		for k := range 2 {
			from, next, high := element(values, i, t.Bytes, k*perVector), a.YMM(), a.YMM()
			if t.Bytes == 4 {
				a.VPADDQ(a.signExtend(4, 8, from), first, first)
				a.VPADDQ(a.signExtend(4, 8, from.Offset(vectorBytes/2)), second, second)
				continue
			}
			a.VPXOR(from, sign, next)
			switch t.Bytes {
			case 1:
				a.VPSADBW(zero, next, next)
			case 2:
				// All bytes count once, and the high ones are then summed apart.
				a.VPSRLW(operand.U8(8), next, high)
				a.VPSADBW(zero, high, high)
				a.VPSADBW(zero, next, next)
			default:
				a.VPSRLQ(operand.U8(32), next, high)
			}
			a.VPADDQ(next, first, first)
			if t.Bytes > 1 {
				a.VPADDQ(high, second, second)
			}
		}
	})
	a.VMOVDQU(first, operand.Mem{Base: lanes})
	a.VMOVDQU(second, operand.Mem{Base: lanes, Disp: vectorBytes})
	a.finish(done)
}

func sumFloatsLoop(a *assembler) {
	a.function("sumFloat64AVX2", "(lanes *[16]float64, values []float64) int")
	lanes, values := a.scalar("lanes"), a.base("values")
	sums := []reg.VecVirtual{a.emptySums(), a.emptySums(), a.emptySums(), a.emptySums()}
	done := a.loop(a.length("values"), 4*len(sums), func(i reg.GPVirtual) {
		for k, sum := range sums {
			a.VADDPD(element(values, i, 8, 4*k), sum, sum)
		}
	})
	for k, sum := range sums {
		a.VMOVDQU(sum, operand.Mem{Base: lanes, Disp: k * vectorBytes})
	}
	a.finish(done)
}

// addendsParameter declares a kernel's values, unless they are all ones.
func addendsParameter(t integer) string {
	if t == ones {
		return ""
	}
	return ", values []" + t.Type
}

// maskedSumLoop leaves a vector of sums in lanes for each of maskedGroups groups from first on.
// It keeps no sum in memory, so rows of one group never wait for one another's stores.
func maskedSumLoop(a *assembler, t integer) {
	lane, laneType := 4, "int32"
	if t.Bytes >= 4 {
		lane, laneType = 8, "int64"
	}
	a.function("maskedSum"+t.Name+"AVX2", "(lanes []"+laneType+", first int, groups []int32"+addendsParameter(t)+") int")
	lanes, groups, number := a.base("lanes"), a.base("groups"), a.scalar("first")
	var values reg.GPVirtual
	if t != ones {
		values = a.base("values")
	}
	var numbers, sums [maskedGroups]reg.VecVirtual
	for k := range sums {
		numbers[k], sums[k] = a.broadcast(number, lane), a.emptySums()
		a.INCQ(number)
	}
	perVector := vectorBytes / lane
	done := a.loop(a.length("groups"), 2*perVector, func(i reg.GPVirtual) {
		for offset := 0; offset < 2*perVector; offset += perVector {
			rowGroups := a.signExtend(4, lane, element(groups, i, 4, offset))
			var next reg.VecVirtual
			if t != ones {
				next = a.signExtend(t.Bytes, lane, element(values, i, t.Bytes, offset))
			}
			for k, sum := range sums {
				chosen := a.YMM()
				byWidth(lane, nil, nil, a.VPCMPEQD, a.VPCMPEQQ)(numbers[k], rowGroups, chosen)
				if t == ones {
					a.VPSUBD(chosen, sum, sum)
					continue
				}
				a.VPAND(next, chosen, chosen)
				byWidth(lane, nil, nil, a.VPADDD, a.VPADDQ)(chosen, sum, sum)
			}
		}
	})
	for k, sum := range sums {
		a.VMOVDQU(sum, operand.Mem{Base: lanes, Disp: k * vectorBytes})
	}
	a.finish(done)
}

// groupSumLoop stops at a group that is out of range, on which the portable loop then panics.
// Row i adds to the sums that start (i mod 4) * laneStride bytes on.
func groupSumLoop(a *assembler, t integer, suffix string, prefetch bool) {
	const step, lanes = 8, 4
	a.function("groupSum"+t.Name+suffix+"AVX2", "(sums []int64, laneStride int, groups []int32"+addendsParameter(t)+") int")
	limit, groups, count, stride := a.length("sums"), a.base("groups"), a.length("groups"), a.scalar("laneStride")
	sums := [lanes]reg.GPVirtual{a.base("sums")}
	for k := 1; k < lanes; k++ {
		sums[k] = a.GP64()
		a.LEAQ(element(sums[k-1], stride, 1, 0), sums[k])
	}
	var values reg.GPVirtual
	if t != ones {
		values = a.base("values")
	}
	stop := a.newLabel("stop")
	done := a.loop(count, step, func(i reg.GPVirtual) {
		if prefetch {
			next := a.ahead(i, count, step)
			for k := range step {
				group := a.GP64()
				a.MOVL(element(groups, next, 4, k), group.As32())
				a.PREFETCHT0(element(sums[0], group, 8, 0))
			}
		}
		for k := range step {
			group, value := a.GP64(), a.GP64()
			a.MOVL(element(groups, i, 4, k), group.As32())
			a.CMPQ(group, limit)
			a.JCC(stop)
			if t == ones {
				a.INCQ(element(sums[k%lanes], group, 8, 0))
				continue
			}
			byWidth(t.Bytes, a.MOVBQSX, a.MOVWQSX, a.MOVLQSX, a.MOVQ)(element(values, i, t.Bytes, k), value)
			a.ADDQ(value, element(sums[k%lanes], group, 8, 0))
		}
	})
	a.NOP()
	a.place(stop)
	a.finish(done)
}
