package hashtable

import (
	"math/bits"

	"github.com/oribi-db/oribi/kernels"
	"github.com/oribi-db/oribi/kernels/compute"
)

// moveRows copies each row of from to its position in to. It moves a slice of
// up to 16 bytes of many rows at a time, which beats a call to copy for each row.
func moveRows(to, from []byte, stride int, positions []int32) {
	const piece = 256
	var values [piece * 16]byte
	for start := 0; start < len(positions) && stride > 0; start += piece {
		targets := positions[start:min(start+piece, len(positions))]
		width := min(16, 1<<(bits.Len(uint(stride))-1))
		for done := 0; done < stride; done += width {
			offset := min(done, stride-width) // the last slice may overlap the one before
			kernels.GatherStrided(values[:], from[start*stride+offset:], width, stride, compute.Identity(len(targets)))
			kernels.Scatter(to[offset:], values[:], width, stride, targets)
		}
	}
}
