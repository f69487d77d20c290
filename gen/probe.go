package main

import (
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// groupSlots is how many keys a group of a swiss table holds.
const groupSlots = 12

func init() {
	families = append(families, family{name: "probe", data: groupSlots, avx2: func(a *assembler) {
		locateLoop(a)
		insertFreshLoop(a)
		matchTagsLoop(a, "matchTagsAVX2", false)
		matchTagsLoop(a, "matchTagsFarAVX2", true)
		mismatchLoop(a, "mismatchesAVX2", false)
		mismatchLoop(a, "mismatchesFarAVX2", true)
	}})
}

func locateLoop(a *assembler) {
	const highHalves, inOrder = 0b11_01_11_01, 0b11_01_10_00
	a.function("locateAVX2", "(homes []int32, hashes []uint64, groups int) int")
	homes, hashes, groups := a.base("homes"), a.base("hashes"), a.broadcast(a.scalar("groups"), 8)
	a.finish(a.loop(a.length("hashes"), 8, func(i reg.GPVirtual) {
		var scaled [2]reg.VecVirtual
		for k := range scaled {
			scaled[k] = a.signExtend(8, 8, element(hashes, i, 8, 4*k))
			a.VPSRLQ(operand.U8(8), scaled[k], scaled[k])
			a.VPMULUDQ(groups, scaled[k], scaled[k])
		}
		a.VSHUFPS(operand.U8(highHalves), scaled[1], scaled[0], scaled[0])
		a.VPERMQ(operand.U8(inOrder), scaled[0], scaled[0])
		a.VMOVDQU(scaled[0], element(homes, i, 4, 0))
	}))
}

// matchTagsLoop stops before a home that is not below limit.
func matchTagsLoop(a *assembler, name string, prefetch bool) {
	const step = 8
	a.function(name, "(ids []int32, groups []byte, limit int, homes []int32, hashes []uint64) int")
	ids, groups, limit, homes, hashes := a.base("ids"), a.base("groups"), a.scalar("limit"), a.base("homes"), a.base("hashes")
	count, stop := a.length("homes"), a.newLabel("stop")
	done := a.loop(count, step, func(i reg.GPVirtual) {
		var next reg.GPVirtual
		if prefetch {
			next = a.ahead(i, count, step)
		}
		for k := range step {
			group, tags, slot := a.GP64(), a.XMM(), a.GP64()
			if prefetch {
				a.MOVL(element(homes, next, 4, k), group.As32())
				a.SHLQ(operand.U8(6), group)
				a.PREFETCHT0(element(groups, group, 1, 0))
			}
			a.MOVL(element(homes, i, 4, k), group.As32())
			a.CMPQ(group, limit)
			a.JCC(stop)
			a.SHLQ(operand.U8(6), group)
			a.ADDQ(groups, group)
			a.VPBROADCASTB(element(hashes, i, 8, k), tags)
			a.VPCMPEQB(operand.Mem{Base: group}, tags, tags)
			a.VPMOVMSKB(tags, slot.As32())
			a.ORL(operand.U32(1<<groupSlots), slot.As32())
			a.TZCNTL(slot.As32(), slot.As32())
			a.MOVL(element(group, slot, 4, 0).Offset(groupSlots), slot.As32())
			a.DECL(slot.As32())
			a.MOVL(slot.As32(), element(ids, i, 4, k))
		}
	})
	a.NOP()
	a.place(stop)
	a.finish(done)
}

// mismatchLoop stops before a row that is not an index of ids, and skips an id that is not below limit.
func mismatchLoop(a *assembler, name string, prefetch bool) {
	const step = 4
	a.function(name, "(out, rows, ids []int32, words []uint64, stored []byte, stride, limit int) (done, found int)")
	out, rows, ids, words, stored := a.base("out"), a.base("rows"), a.base("ids"), a.base("words"), a.base("stored")
	param := func(component string) operand.Mem {
		value := a.Param(component)
		if component == "ids" {
			value = value.Len()
		}
		basic, _ := value.Resolve()
		return basic.Addr
	}
	count, found, stop := a.length("rows"), a.zero(), a.newLabel("stop")
	loadID := func(i reg.GPVirtual, k int) (row, id reg.GPVirtual) {
		row, id = a.GP64(), a.GP64()
		a.MOVL(element(rows, i, 4, k), row.As32())
		a.CMPQ(row, param("ids"))
		a.JCC(stop)
		a.MOVL(element(ids, row, 4, 0), id.As32())
		return row, id
	}
	done := a.loop(count, step, func(i reg.GPVirtual) {
		if prefetch {
			next := a.ahead(i, count, step)
			for k := range step {
				_, id := loadID(next, k)
				a.IMULQ(param("stride"), id)
				a.PREFETCHT0(element(stored, id, 1, 0))
				a.ADDQ(param("stride"), id)
				a.PREFETCHT0(element(stored, id, 1, -1)) // the row may end in the next cache line
			}
		}
		for k := range step {
			skip := a.newLabel("skip")
			row, id := loadID(i, k)
			a.CMPQ(id, param("limit"))
			a.JCC(skip)
			a.IMULQ(param("stride"), id)
			a.MOVQ(element(stored, id, 1, 0), id)
			// Mismatches are rare, and a branch lets later loads run ahead of this one.
			a.CMPQ(element(words, row, 8, 0), id)
			a.JEQ(skip)
			a.MOVL(row.As32(), element(out, found, 4, 0))
			a.INCQ(found)
			a.place(skip)
			a.NOP()
		}
	})
	a.NOP()
	a.place(stop)
	a.finish(done, found)
}

func insertFreshLoop(a *assembler) {
	a.function("insertFreshAVX2", "(groups []byte, limit int, homes []int32, hashes []uint64, ids []int32) int")
	groups, limit, homes, hashes, ids := a.base("groups"), a.scalar("limit"), a.base("homes"), a.base("hashes"), a.base("ids")
	stop := a.newLabel("stop")
	done := a.loop(a.length("homes"), 1, func(i reg.GPVirtual) {
		group, used, value, tags := a.GP64(), a.GP64(), a.GP64(), a.XMM()
		a.MOVL(element(homes, i, 4, 0), group.As32())
		a.CMPQ(group, limit)
		a.JCC(stop)
		a.SHLQ(operand.U8(6), group)
		a.ADDQ(groups, group)
		count := operand.Mem{Base: group, Disp: 5 * groupSlots}
		a.MOVL(count, used.As32())
		a.NEGL(used.As32())
		a.CMPL(used.As32(), operand.U8(groupSlots))
		a.JCC(stop)
		a.VPBROADCASTB(element(hashes, i, 8, 0), tags)
		a.VPCMPEQB(operand.Mem{Base: group}, tags, tags)
		a.VPMOVMSKB(tags, value.As32())
		a.BZHIL(used.As32(), value.As32(), value.As32())
		a.JNE(stop)
		a.MOVBLZX(element(hashes, i, 8, 0), value.As32())
		a.MOVB(value.As8(), element(group, used, 1, 0))
		a.MOVL(element(ids, i, 4, 0), value.As32())
		a.INCL(value.As32())
		a.MOVL(value.As32(), element(group, used, 4, 0).Offset(groupSlots))
		a.DECL(count)
	})
	a.NOP()
	a.place(stop)
	a.finish(done)
}
