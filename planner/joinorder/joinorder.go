// Package joinorder picks the order of joins, and the side that each builds on.
package joinorder

// A Mode is a value of the setting join_order.
type Mode uint8

// The modes.
const (
	Cost    Mode = iota // the cheapest plan that a search finds
	Greedy              // the largest table first, then whichever gives the smallest result
	Written             // as the query has them
)
