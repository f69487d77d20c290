package memory

import "golang.org/x/sys/unix"

const hugePage = 2 << 20

func mapBlock(size int) ([]byte, error) {
	block, err := unix.Mmap(-1, 0, size, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_ANON|unix.MAP_PRIVATE)
	if err == nil && size >= hugePage {
		// Only advice: it saves page faults and TLB misses where the system takes it.
		_ = unix.Madvise(block, unix.MADV_HUGEPAGE)
	}
	return block, err
}

func unmapBlock(block []byte) {
	// Munmap fails only for a slice that Mmap did not return.
	_ = unix.Munmap(block)
}
