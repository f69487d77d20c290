package function

import (
	"sync"

	"github.com/oribi-db/oribi/vector"
)

// A singleCall computes one value. Planning folds many constants, so its few small buffers are reused.
type singleCall struct {
	Call
	binding Binding
	values  []vector.Vector
	inputs  []*vector.Vector
}

var singleCalls = sync.Pool{New: func() any { return new(singleCall) }}

// Apply returns the function of one value for each parameter, unless that fails.
func (b Binding) Apply(value func(param int) vector.Value) (result vector.Value, ok bool) {
	const mostKeptBytes = 1 << 12
	s := singleCalls.Get().(*singleCall)
	s.binding, s.values, s.inputs = b, vector.Resize(s.values, len(b.Params)), s.inputs[:0]
	s.Call = Call{args: s.args, out: s.out, spare: s.spare, buffer: s.buffer}
	s.start(&s.binding)
	held := 0
	for i, param := range b.Params {
		s.values[i].SetConst(param, value(i), 1)
		s.inputs, held = append(s.inputs, &s.values[i]), held+len(value(i).Bytes)
	}
	result, ok = s.Run(s.inputs, 1).Value(0), len(s.failed) == 0
	if held+cap(s.buffer) < mostKeptBytes {
		singleCalls.Put(s)
	}
	return result, ok
}
