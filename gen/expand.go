package main

import (
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

func init() { families = append(families, family{name: "expand", avx2: expandRunsLoop}) }

// expandRunsLoop stores eight pairs at a time and keeps as many as the run has, so
// runs of up to eight take no branch. It stops before a run that does not fit the room.
func expandRunsLoop(a *assembler) {
	steps := a.table("zeroToSeven", 1<<32, 3<<32|2, 5<<32|4, 7<<32|6)
	a.function("expandRunsAVX2", "(left, right []int32, room int, rows, starts, ends []int32) (done, count int)")
	left, right, room := a.base("left"), a.base("right"), a.scalar("room")
	rows, starts, ends, count := a.base("rows"), a.base("starts"), a.base("ends"), a.zero()
	zeroToSeven, eight, stop := a.signExtend(4, 4, steps), a.constant(8, 4), a.newLabel("stop")
	done := a.loop(a.length("rows"), 1, func(i reg.GPVirtual) {
		end, row, positions, more := a.GP64(), a.YMM(), a.YMM(), a.newLabel("more")
		a.MOVL(element(ends, i, 4, 0), end.As32())
		a.SUBL(element(starts, i, 4, 0), end.As32())
		a.ADDQ(count, end)
		a.CMPQ(end, room)
		a.JHI(stop)
		a.VPBROADCASTD(element(rows, i, 4, 0), row)
		a.VPBROADCASTD(element(starts, i, 4, 0), positions)
		a.VPADDD(zeroToSeven, positions, positions)
		a.place(more)
		a.VMOVDQU(row, element(left, count, 4, 0))
		a.VMOVDQU(positions, element(right, count, 4, 0))
		a.VPADDD(eight, positions, positions)
		a.ADDQ(operand.U8(8), count)
		a.CMPQ(count, end)
		a.JCS(more)
		a.MOVQ(end, count)
	})
	a.NOP()
	a.place(stop)
	a.finish(done, count)
}
