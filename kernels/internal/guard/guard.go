// Package guard gives tests slices that end where memory does, so that a kernel that runs past the end crashes.
package guard

import (
	"testing"

	"github.com/oribi-db/oribi/internal/memory"
)

// Copy returns a copy of values that is followed by a protected page, until the test ends. T must hold no pointers.
func Copy[T any](t testing.TB, values []T) []T {
	t.Helper()
	bytes := memory.Cast[byte](values)
	guarded := allocate(t, len(bytes))
	copy(guarded, bytes)
	return memory.Cast[T](guarded)
}

// Make is like Copy, for n zero values.
func Make[T any](t testing.TB, n int) []T {
	t.Helper()
	return Copy(t, make([]T, n))
}
