package function

import (
	"errors"

	"github.com/oribi-db/oribi/vector"
)

var (
	errUnequalLengths   = errors.New("the strings differ in length")
	errTooLongToCompare = errors.New("the strings are too long to compare")
	errEmptyString      = errors.New("a string is empty")
)

func declareSimilarities(r *registry) {
	r.add("levenshtein editdist3", "a, b", "The fewest insertions, deletions and replacements of bytes that turn a into b.", MayFail, rows2(levenshtein))
	r.add("hamming mismatches", "a, b", "The number of bytes at which two strings of one length differ.", MayFail, rows2(hamming))
	r.add("jaccard", "a, b", "The share of the distinct bytes of two strings that both have.", MayFail, rows2(jaccard))
	r.add("jaro_similarity", "a, b", "Jaro's measure of likeness, from 0 to 1.", MayFail, rows2(jaro))
	r.add("jaro_winkler_similarity", "a, b", "As jaro_similarity, with more weight on a common start.", MayFail, rows2(jaroWinkler))
}

// canCompare fails the row if comparing each byte of a with each of b would take more than seconds.
func (c *Call) canCompare(a, b string) bool {
	const maxPairs = 1 << 30
	return int64(len(a))*int64(len(b)) <= maxPairs || c.check(errTooLongToCompare)
}

func levenshtein(c *Call, a, b string) int64 {
	if !c.canCompare(a, b) {
		return 0
	}
	c.spare.Reset(vector.KindInt32, len(b)+1)
	distances := vector.Values[int32](&c.spare)
	for j := range distances {
		distances[j] = int32(j)
	}
	for i := range len(a) {
		diagonal := distances[0]
		distances[0]++
		for j := range len(b) {
			if a[i] != b[j] {
				diagonal++
			}
			diagonal, distances[j+1] = distances[j+1], min(diagonal, distances[j]+1, distances[j+1]+1)
		}
	}
	return int64(distances[len(b)])
}

func hamming(c *Call, a, b string) (count int64) {
	if len(a) != len(b) {
		return c.must(0, errUnequalLengths)
	}
	for i := range len(a) {
		if a[i] != b[i] {
			count++
		}
	}
	return count
}

func jaccard(c *Call, a, b string) float64 {
	if a == "" || b == "" {
		return float64(c.must(0, errEmptyString))
	}
	const byteValues = 256
	var sets [2][byteValues / 64]uint64
	for side, s := range [...]string{a, b} {
		for i := range len(s) {
			vector.Bitmap(sets[side][:]).Set(int(s[i]))
		}
	}
	both, either := vector.Bitmap(sets[0][:]), vector.Bitmap(sets[1][:])
	sizes := both.Count(byteValues) + either.Count(byteValues)
	both.And(either)
	return float64(both.Count(byteValues)) / float64(sizes-both.Count(byteValues))
}

func jaro(c *Call, a, b string) float64 {
	if !c.canCompare(a, b) {
		return 0
	}
	c.mask = vector.Resize(c.mask, vector.BitmapWords(len(b)))
	clear(c.mask)
	paired, reach := c.scratch(), max(max(len(a), len(b))/2-1, 0)
	for i := range len(a) {
		for j := max(i-reach, 0); j < min(i+reach+1, len(b)); j++ {
			if a[i] == b[j] && !c.mask.Get(j) {
				c.mask.Set(j)
				paired = append(paired, a[i])
				break
			}
		}
	}
	if c.buffer = paired; len(paired) == 0 {
		return 0
	}
	matches, misplaced := float64(len(paired)), 0
	for j := range c.mask.Rows(len(b)) {
		if paired[0] != b[j] {
			misplaced++
		}
		paired = paired[1:]
	}
	return (matches/float64(len(a)) + matches/float64(len(b)) + (matches-float64(misplaced/2))/matches) / 3
}

func jaroWinkler(c *Call, a, b string) float64 {
	const threshold, longestPrefix, weight = 0.7, 4, 0.1
	similarity, prefix := jaro(c, a, b), 0
	for similarity > threshold && prefix < min(len(a), len(b), longestPrefix) && a[prefix] == b[prefix] {
		prefix++
	}
	return similarity + float64(prefix)*weight*(1-similarity)
}
