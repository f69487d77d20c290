// Package aggregate declares the aggregate functions and computes them, for
// package groupby and for windows.
//
//	calls ─Compile─▶ Program ─▶ States ─Reader─▶ results
//	                              ├─ row counts   [ group 0 | group 1 | ... ]
//	                              ├─ sum(x)       [ group 0 | group 1 | ... ]
//	                              └─ max(y)       [ group 0 | group 1 | ... ]
//
// A state is a column that is indexed by group number, so updating it is one loop
// over a batch. Calls share states where they can. Combining is commutative, as a
// function that depends on the order of rows keeps their positions; so how rows
// are shared among workers changes no result, except in the rounding of floats.
package aggregate
