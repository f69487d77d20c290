package engine

import (
	"fmt"
	"math"
	"os"
	"runtime/debug"
	"strconv"
	"strings"
	"sync"
	"unicode"

	system "github.com/pbnjay/memory"
)

// defaultMemoryLimit leaves a quarter of what the process may use to the host.
var defaultMemoryLimit = sync.OnceValue(func() int64 {
	available := debug.SetMemoryLimit(-1) // This only reads GOMEMLIMIT.
	if total := int64(system.TotalMemory()); total > 0 {
		available = min(available, total)
	}
	for _, path := range []string{"/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes"} {
		text, _ := os.ReadFile(path) // Outside a container there is no number to read.
		if limit, err := strconv.ParseInt(strings.TrimSpace(string(text)), 10, 64); err == nil {
			available = min(available, limit)
		}
	}
	return available / 4 * 3
})

var byteUnits = map[string]float64{
	"": 1, "b": 1, "kb": 1e3, "mb": 1e6, "gb": 1e9, "tb": 1e12, "kib": 1 << 10, "mib": 1 << 20, "gib": 1 << 30, "tib": 1 << 40,
	"k": 1e3, "m": 1e6, "g": 1e9, "t": 1e12,
}

// ParseBytes reads a positive size such as 512MB or 1.5GiB.
func ParseBytes(text string) (int64, error) {
	digits := strings.TrimRightFunc(text, unicode.IsLetter)
	number, err := strconv.ParseFloat(strings.TrimSpace(digits), 64)
	if size := number * byteUnits[strings.ToLower(text[len(digits):])]; err == nil && size >= 1 && size < math.MaxInt64 {
		return int64(size), nil
	}
	return 0, fmt.Errorf("%q is not a size such as 512MB or 2GiB", text)
}
