// Package kernels holds the engine's inner loops, each over dense slices of one type.
//
// The loops are written by go generate from the templates in gen/. Each has a
// portable form, and the hot ones also have assembly, which the processor's
// features select once, at start. All tiers give the same results, bit for bit
// where values are integers. ORIBI_KERNELS=portable or the build tag purego turns assembly off.
//
// A mask has one bit for each row, and its bits past the last row are arbitrary.
// Kernels check their slices and indexes: a bad one panics, as in Go.
package kernels

//go:generate go run -C ../gen .

import (
	"os"
	"slices"
)

// A Tier is a set of implementations of the kernels.
type Tier string

// The tiers.
const (
	Portable Tier = "portable"
	AVX2     Tier = "avx2"
)

// nearBytes is about the size of a second-level cache. Random reads of more than that are prefetched.
const nearBytes = 256 << 10

var useAVX2 = hasAVX2() && os.Getenv("ORIBI_KERNELS") != string(Portable)

// Tiers returns the tiers that this build and processor can run, slowest first.
func Tiers() []Tier {
	if hasAVX2() {
		return []Tier{Portable, AVX2}
	}
	return []Tier{Portable}
}

// Active returns the tier in use.
func Active() Tier {
	if useAVX2 {
		return AVX2
	}
	return Portable
}

// Use switches the whole process to one of Tiers, and returns a function that
// switches back. It is for tests and benchmarks: no kernel may be running.
func Use(tier Tier) (restore func()) {
	before := useAVX2
	useAVX2 = tier == AVX2 && slices.Contains(Tiers(), AVX2)
	return func() { useAVX2 = before }
}
