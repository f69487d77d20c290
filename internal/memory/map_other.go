//go:build !linux

package memory

func mapBlock(size int) ([]byte, error) { return Cast[byte](make([]uint64, size/8)), nil }

func unmapBlock([]byte) {}
