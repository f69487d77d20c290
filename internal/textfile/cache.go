package textfile

import (
	"fmt"
	"sync"
	"time"

	"github.com/oribi-db/oribi/internal/fileset"
)

const (
	// maxCacheBytes bounds what a Cache holds on the Go heap.
	maxCacheBytes = 64 << 20
	// settlingTime is the coarsest step of file systems' clocks. A younger file could change and keep its time.
	settlingTime = 2 * time.Second
)

// A Cache keeps the surveys of the files of one file system. The zero value is ready for concurrent use.
type Cache struct {
	mu      sync.Mutex
	surveys map[string]*survey
	size    int64
}

// keyOf identifies a survey, and reports whether any change to the file would change the key.
func keyOf(file fileset.File, syntax *Syntax) (key string, isSettled bool) {
	key = fmt.Sprintf("%q %d %d %#v", file.Name, file.Size, file.Modified.UnixNano(), *syntax)
	return key, file.Regular && !file.Modified.IsZero() && time.Since(file.Modified) > settlingTime
}

func (c *Cache) get(key string) *survey {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.surveys[key]
}

func (c *Cache) put(key string, s *survey) {
	const bytesPerPart = 128 // about what a block or a column takes
	size := s.keptBytes + int64(len(key)+bytesPerPart*(1+len(s.blocks)+len(s.profiles)))
	if size > maxCacheBytes {
		return
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.size += size; c.surveys == nil || c.size > maxCacheBytes {
		c.surveys, c.size = map[string]*survey{}, size
	}
	c.surveys[key] = s
}
