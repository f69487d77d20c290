// Package expr defines scalar expressions and evaluates them a batch at a time.
//
//	Call, Compare, Case ...     Compile            NewEvaluator, NewFilter
//	        Expr         ───▶    steps      ───▶          nodes
//	 typed, plain data       one for each distinct    one goroutine's buffers
//	                         subexpression, shared
//
// The constructors insert every cast, so an Expr's arguments have just the types
// that its operation takes. A node gives its result as a vector or, if it is a
// condition, as masks, and computes it at most once for a batch.
//
// # Errors
//
// No node stops at a row that it cannot compute. It marks the row as failed and
// makes it NULL. The marks travel up with the values: CASE and COALESCE keep those
// of the rows that take a branch, AND and OR drop those of the rows that another
// operand settles, and a Filter those of the rows that another conjunct rejects.
// Only a mark that reaches the top is an error. So any part may be computed for
// more rows than need it, and in any order, whichever is faster.
//
// # Speed
//
//   - The ranges of the operands pick the narrowest width for arithmetic, and prove most overflow checks needless.
//   - An expression of one column is computed once for each entry of its dictionary, or of a short range of integers.
//   - Two bounds on one operand are one test, at the operand's own width.
//   - A costly operand that few rows need is computed for just those.
//
// # Sub-packages
//
//	function   the registry of functions, operators and casts, and their kernels
//	compare    comparisons and sets, into masks
//	coerce     common types, implicit casts, the names of types
//	like       LIKE patterns
//	calendar   dates, times, intervals and zones
//	decimal    128-bit arithmetic, numbers as text
package expr
