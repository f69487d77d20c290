package expr

import (
	"slices"

	"github.com/oribi-db/oribi/vector"
	"github.com/oribi-db/oribi/vector/types"
)

// CoerceAll applies Coerce to each of a list, in place. The constants of a long
// list are cast a batch at a time.
func CoerceAll(list []*Expr, t types.Type) (err error) {
	const long = 8
	if len(list) >= long {
		byType := map[types.Type][]int{}
		for i, e := range list {
			if e.Op == OpConst && e.Type != t {
				byType[e.Type] = append(byType[e.Type], i)
			}
		}
		for from, positions := range byType {
			castConstants(list, positions, from, t)
		}
	}
	for i, e := range list {
		if list[i], err = Coerce(e, t); err != nil {
			return err
		}
	}
	return nil
}

// castConstants casts some constants of one type. It leaves a batch as it is if any of it fails.
func castConstants(list []*Expr, positions []int, from, to types.Type) {
	column := Column{Type: from}
	conversion, err := Cast(column.Ref(), to)
	if err != nil {
		return
	}
	program, err := Compile([]*Expr{conversion}, Layout{column})
	if err != nil {
		return
	}
	evaluator := program.NewEvaluator()
	var values []vector.Value
	for chunk := range slices.Chunk(positions, vector.DefaultBatchSize) {
		values = values[:0]
		for _, i := range chunk {
			values = append(values, list[i].Value)
		}
		var input vector.Vector
		var batch vector.Batch
		input.SetValues(from, values...)
		batch.Reset(1, len(chunk))
		batch.Set(0, &input)
		if results, err := evaluator.Eval(&batch); err == nil {
			for row, i := range chunk {
				list[i] = Const(to, results[0].Value(row))
			}
		}
	}
}
