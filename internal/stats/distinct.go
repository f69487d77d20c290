package stats

import (
	"github.com/axiomhq/hyperloglog"
	"github.com/dolthub/swiss"

	"github.com/oribi-db/oribi/internal/memory"
	"github.com/oribi-db/oribi/kernels/compute"
	"github.com/oribi-db/oribi/vector"
)

const (
	// maxExactHashes is how many distinct values are counted exactly before a sketch takes over.
	maxExactHashes = 1 << 14
	// A range is dense if its bitmap is this small, or takes no more than denseBitsPerRow.
	alwaysDenseBits = 1 << 16
	denseBitsPerRow = 16
	maxDenseBits    = 1 << 26
)

// A distinctCounter counts distinct values: exactly in a bitmap if they are integers in a
// dense range, and otherwise by their hashes, exactly while they are few.
type distinctCounter struct {
	dense   vector.Range
	present vector.Bitmap
	offsets []int32

	hasher compute.Hasher
	exact  *swiss.Map[uint64, struct{}]
	sketch *hyperloglog.Sketch
}

// useBitmap gives the counter a bitmap, if bounds are dense for so many rows.
func (c *distinctCounter) useBitmap(bounds vector.Range, rows int64, account *memory.Account) (err error) {
	if bounds.Known && bounds.Span() < uint64(min(max(alwaysDenseBits, denseBitsPerRow*rows), maxDenseBits)) {
		c.dense = bounds
		c.present, err = memory.AllocZeroed[uint64](account, vector.BitmapWords(int(bounds.Span())+1))
	}
	return err
}

// add counts a flat vector without NULLs.
func (c *distinctCounter) add(v *vector.Vector) {
	if c.present == nil {
		c.addHashes(c.hasher.Hash(0, v))
		return
	}
	c.offsets = vector.Resize(c.offsets, v.Len)
	compute.Offsets(c.offsets, v, c.dense)
	for _, offset := range c.offsets {
		// Testing first keeps a run of repeats from waiting on its own stores.
		if offset >= 0 && !c.present.Get(int(offset)) {
			c.present.Set(int(offset))
		}
	}
}

func (c *distinctCounter) addHashes(hashes []uint64) {
	if c.sketch != nil {
		for _, hash := range hashes {
			c.sketch.InsertHash(hash)
		}
		return
	}
	if c.exact == nil {
		c.exact = swiss.NewMap[uint64, struct{}](uint32(len(hashes)))
	}
	for _, hash := range hashes {
		c.exact.Put(hash, struct{}{})
	}
	if c.exact.Count() > maxExactHashes {
		c.useSketch()
	}
}

func (c *distinctCounter) useSketch() {
	if c.sketch == nil {
		hashes := c.exactHashes()
		c.exact, c.sketch = nil, hyperloglog.New16NoSparse()
		c.addHashes(hashes)
	}
}

func (c *distinctCounter) exactHashes() []uint64 {
	if c.exact == nil {
		return nil
	}
	hashes := make([]uint64, 0, c.exact.Count())
	c.exact.Iter(func(hash uint64, _ struct{}) (stop bool) {
		hashes = append(hashes, hash)
		return false
	})
	return hashes
}

// merge adds the values of a counter that has a bitmap exactly if c has.
func (c *distinctCounter) merge(other *distinctCounter) error {
	switch {
	case c.present != nil:
		for i, word := range other.present {
			c.present[i] |= word
		}
	case other.sketch != nil:
		c.useSketch()
		return c.sketch.Merge(other.sketch)
	default:
		c.addHashes(other.exactHashes())
	}
	return nil
}

func (c *distinctCounter) count() int64 {
	switch {
	case c.present != nil:
		return int64(c.present.Count(len(c.present) * 64))
	case c.sketch != nil:
		return int64(c.sketch.Estimate())
	case c.exact != nil:
		return int64(c.exact.Count())
	}
	return 0
}
