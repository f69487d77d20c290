package main

import (
	"bytes"
	"fmt"

	"github.com/mmcloughlin/avo/attr"
	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/pass"
	"github.com/mmcloughlin/avo/printer"
	"github.com/mmcloughlin/avo/reg"
)

const vectorBytes = 32

// An assembler collects one family's assembly. It is avo's context, with the idioms that all kernels share.
type assembler struct {
	*build.Context
	functions []string // name and signature of each
	labels    int
}

func newAssembler() *assembler {
	a := &assembler{Context: build.NewContext()}
	a.ConstraintExpr("!purego")
	return a
}

// function starts a function. Its signature is Go's, from the opening parenthesis, over built-in types.
func (a *assembler) function(name, signature string) {
	a.Function(name)
	a.Attributes(attr.NOSPLIT)
	a.SignatureExpr("func" + signature)
	a.functions, a.labels = append(a.functions, name+signature), 0
}

// base loads the address of a slice parameter.
func (a *assembler) base(param string) reg.GPVirtual {
	r := a.GP64()
	a.Load(a.Param(param).Base(), r)
	return r
}

// length loads the length of a slice parameter.
func (a *assembler) length(param string) reg.GPVirtual {
	r := a.GP64()
	a.Load(a.Param(param).Len(), r)
	return r
}

// scalar loads a 64-bit integer parameter.
func (a *assembler) scalar(param string) reg.GPVirtual {
	r := a.GP64()
	a.Load(a.Param(param), r)
	return r
}

// zero returns a register that holds 0.
func (a *assembler) zero() reg.GPVirtual {
	r := a.GP64()
	a.XORQ(r, r)
	return r
}

// broadcast fills a vector with the low bytes of a register.
func (a *assembler) broadcast(value reg.GPVirtual, laneBytes int) reg.VecVirtual {
	lanes := a.YMM()
	a.VMOVQ(value, lanes.AsX())
	byWidth(laneBytes, a.VPBROADCASTB, a.VPBROADCASTW, a.VPBROADCASTD, a.VPBROADCASTQ)(lanes.AsX(), lanes)
	return lanes
}

// constant fills a vector with a constant.
func (a *assembler) constant(value uint64, laneBytes int) reg.VecVirtual {
	r := a.GP64()
	a.MOVQ(operand.U64(value), r)
	return a.broadcast(r, laneBytes)
}

// table declares read-only data.
func (a *assembler) table(name string, words ...uint64) operand.Mem {
	data := a.StaticGlobal(name)
	a.DataAttributes(attr.RODATA | attr.NOPTR)
	for _, word := range words {
		a.AppendDatum(operand.U64(word))
	}
	return data
}

// newLabel returns a label that the function has not used.
func (a *assembler) newLabel(name string) operand.LabelRef {
	a.labels++
	return operand.LabelRef(fmt.Sprintf("%s%d", name, a.labels))
}

// place puts a label at the next instruction.
func (a *assembler) place(label operand.LabelRef) { a.Label(string(label)) }

// loop runs body for index = 0, step, 2*step... while a whole step is left of count.
// It returns the index, which afterwards is how much was done.
func (a *assembler) loop(count reg.GPVirtual, step int, body func(index reg.GPVirtual)) reg.GPVirtual {
	index, last := a.zero(), a.GP64()
	top, end := a.newLabel("loop"), a.newLabel("end")
	a.MOVQ(count, last)
	a.SUBQ(operand.U32(step), last)
	a.JLT(end)
	a.place(top)
	body(index)
	a.ADDQ(operand.U32(step), index)
	a.CMPQ(index, last)
	a.JLE(top)
	a.place(end)
	return index
}

// finish returns from the function.
func (a *assembler) finish(results ...reg.Register) {
	for i, result := range results {
		a.Store(result, a.ReturnIndex(i))
	}
	a.VZEROUPPER()
	a.RET()
}

// element addresses base[index+offset] in an array of values of 1, 2, 4 or 8 bytes.
func element(base, index reg.Register, bytes, offset int) operand.Mem {
	return operand.Mem{Base: base, Index: index, Scale: uint8(bytes), Disp: offset * bytes}
}

// byWidth picks the choice for values of 1, 2, 4 or 8 bytes.
func byWidth[T any](bytes int, one, two, four, eight T) T {
	return map[int]T{1: one, 2: two, 4: four, 8: eight}[bytes]
}

// signExtend loads a vector of toBytes lanes from values of fromBytes.
func (a *assembler) signExtend(fromBytes, toBytes int, from operand.Mem) reg.VecVirtual {
	lanes := a.YMM()
	if fromBytes == toBytes {
		a.VMOVDQU(from, lanes)
		return lanes
	}
	map[[2]int]func(...operand.Op){
		{1, 2}: a.VPMOVSXBW, {1, 4}: a.VPMOVSXBD, {1, 8}: a.VPMOVSXBQ,
		{2, 4}: a.VPMOVSXWD, {2, 8}: a.VPMOVSXWQ, {4, 8}: a.VPMOVSXDQ,
	}[[2]int{fromBytes, toBytes}](from, lanes)
	return lanes
}

func (a *assembler) assembly() ([]byte, error) {
	file, err := a.Result()
	if err != nil {
		return nil, err
	}
	if err := pass.Compile.Execute(file); err != nil {
		return nil, err
	}
	return printer.NewGoAsm(printer.Config{Name: "gen"}).Print(file)
}

func (a *assembler) declarations() []byte {
	return a.goFile("amd64 && !purego", "//go:noescape\nfunc %s\n\n")
}

func (a *assembler) standIns() []byte {
	return a.goFile("!amd64 || purego", "func %s { panic(noAssembly) }\n\n")
}

func (a *assembler) goFile(constraint, each string) []byte {
	var text bytes.Buffer
	fmt.Fprintf(&text, "//go:build %s\n\npackage kernels\n\n", constraint)
	for _, function := range a.functions {
		fmt.Fprintf(&text, each, function)
	}
	return text.Bytes()
}
