package function

import (
	"errors"
	"math"
	"slices"
	"strings"

	"github.com/oribi-db/oribi/operators/expr/coerce"
	"github.com/oribi-db/oribi/vector"
	"github.com/oribi-db/oribi/vector/types"
)

func declareConditionals(r *registry) {
	r.group = Conditionals
	r.add("greatest", "x, ...", "The greatest argument that is not NULL.", TakesNulls, overload{derive: bindAlike, kernel: extreme(1)})
	r.add("least", "x, ...", "The least argument that is not NULL.", TakesNulls, overload{derive: bindAlike, kernel: extreme(-1)})
	r.add("error", "message", "Fails with a message, if a row reaches it.", MayFail,
		rows1(func(c *Call, message string) bool {
			if c.cause == nil || c.cause.Error() != message {
				c.cause = errors.New(strings.Clone(message))
			}
			return c.check(c.cause)
		}).returning(types.Null))
}

// bindAlike derives a function whose arguments and result have one type.
func bindAlike(b *Binding, args []coerce.Operand) bool {
	common, misfit := coerce.CommonOf(args)
	b.Params, b.Result = slices.Repeat([]types.Type{common}, len(args)), common
	return len(args) > 0 && misfit < 0 && common.ID != types.OpaqueID
}

// extreme returns the kernel that picks the greatest argument if sign is 1, and the least if it is -1.
func extreme(sign int) kernel {
	return func(c *Call) {
		clear(c.ownValid())
		switch {
		case c.Result.IsFloat():
			keepBest(c, results[float64](c), func(a, b float64) bool { return vector.CompareFloats(a, b) == sign })
		case c.Result.HeldAsBytes():
			c.best = vector.Resize(c.best, c.rows)
			clear(c.best)
			keepBest(c, c.best, func(a, b string) bool { return strings.Compare(a, b) == sign })
			out := results[text](c)
			for c.row = range out {
				out[c.row] = c.copyText(c.best[c.row])
			}
		case slices.ContainsFunc(c.args, func(a argument) bool { return a.Kind == vector.KindInt128 }):
			keepBest(c, results[exact](c), func(a, b exact) bool { return a.Compare(b) == sign })
		case !slices.ContainsFunc(c.args, func(a argument) bool { return a.Valid != nil }):
			c.extremeInts(sign)
		default:
			keepBest(c, results[int64](c), func(a, b int64) bool { return a > b == (sign > 0) })
		}
	}
}

// extremeInts is for arguments without NULLs, and has no branch to mispredict.
func (c *Call) extremeInts(sign int) {
	best, flip := results[int64](c), int64(sign>>1) // flipping all bits reverses the order
	c.valid = nil
	for row := range best {
		best[row] = math.MinInt64 ^ flip
	}
	for i := range c.args {
		values := load[int64](&c.args[i])
		for row := range best {
			best[row] = max(best[row]^flip, values.at(row)^flip) ^ flip
		}
	}
}

// keepBest makes each row valid once it has a value.
func keepBest[T param](c *Call, best []T, beats func(a, b T) bool) {
	for i := range c.args {
		a := &c.args[i]
		values := load[T](a)
		for row := range best {
			if !a.isNull(row) && (!c.valid.Get(row) || beats(values.at(row), best[row])) {
				best[row] = values.at(row)
				c.valid.Set(row)
			}
		}
	}
}
