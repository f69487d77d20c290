package sql

import (
	"strconv"
	"strings"
)

// DistinctNames tells apart columns of one name, ignoring case: a, a_1, a_2.
type DistinctNames map[string]int

// Add returns name, with a number after it if it has been returned before.
func (uses DistinctNames) Add(name string) string {
	key, distinct := strings.ToLower(name), name
	for uses[strings.ToLower(distinct)] > 0 {
		distinct = name + "_" + strconv.Itoa(uses[key])
		uses[key]++
	}
	uses[strings.ToLower(distinct)]++
	return distinct
}
