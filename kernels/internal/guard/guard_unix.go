//go:build unix

package guard

import (
	"os"
	"testing"

	"golang.org/x/sys/unix"
)

func allocate(t testing.TB, size int) []byte {
	page := os.Getpagesize()
	end := (size + page - 1) / page * page
	block, err := unix.Mmap(-1, 0, end+page, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_ANON|unix.MAP_PRIVATE)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := unix.Munmap(block); err != nil {
			t.Error(err)
		}
	})
	if err := unix.Mprotect(block[end:], unix.PROT_NONE); err != nil {
		t.Fatal(err)
	}
	return block[end-size : end : end]
}
