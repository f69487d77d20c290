// Package answer holds query results in a form that does not depend on the
// engine, and compares them.
//
// Integers and decimals must be equal to the last digit. Where either side is
// a float, the two may differ by what summing in another order explains.
package answer

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
)

// Kind says how a Value is compared.
type Kind uint8

// The kinds of Value.
const (
	Null Kind = iota
	Text
	Exact
	Float
)

// tolerance is the relative difference that two floats may have.
const tolerance = 1e-9

// A Value is one cell of a result.
type Value struct {
	Kind Kind
	Text string
}

// A Row is one row of a result.
type Row []Value

// String joins the cells with tabs.
func (r Row) String() string {
	cells := make([]string, len(r))
	for i, value := range r {
		cells[i] = value.Text
	}
	return strings.Join(cells, "\t")
}

// CompareInOrder describes the first difference, or returns nil.
func CompareInOrder(got, want []Row) error {
	if len(got) != len(want) {
		return fmt.Errorf("got %d rows, want %d", len(got), len(want))
	}
	for i := range got {
		if !slices.EqualFunc(got[i], want[i], agree) {
			return fmt.Errorf("row %d: got %q, want %q", i+1, got[i], want[i])
		}
	}
	return nil
}

// CompareAnyOrder is CompareInOrder for rows whose order is not defined.
func CompareAnyOrder(got, want []Row) error {
	if CompareInOrder(got, want) == nil {
		return nil
	}
	return CompareInOrder(sorted(got), sorted(want))
}

func agree(a, b Value) bool {
	switch {
	case a.Kind == Null || b.Kind == Null:
		return a.Kind == b.Kind
	case a.Kind == Text || b.Kind == Text:
		return a.Text == b.Text
	case a.Kind == Exact && b.Kind == Exact:
		return trimFraction(a.Text) == trimFraction(b.Text)
	}
	x, y := a.number(), b.number()
	return cmp.Compare(x, y) == 0 || math.Abs(x-y)/max(1, math.Abs(y)) <= tolerance
}

func (v Value) number() float64 {
	number, _ := strconv.ParseFloat(v.Text, 64) // Exact and Float texts always parse.
	return number
}

func trimFraction(number string) string {
	if !strings.Contains(number, ".") {
		return number
	}
	return strings.TrimSuffix(strings.TrimRight(number, "0"), ".")
}

// sorted orders rows so that two results that agree come out alike.
func sorted(rows []Row) []Row {
	return slices.SortedFunc(slices.Values(rows), func(a, b Row) int {
		return slices.CompareFunc(a, b, order)
	})
}

func order(a, b Value) int {
	switch {
	case agree(a, b):
		return 0
	case a.Kind >= Exact && b.Kind >= Exact:
		return cmp.Or(cmp.Compare(a.number(), b.number()), cmp.Compare(a.Text, b.Text))
	}
	return cmp.Or(cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.Text, b.Text))
}
