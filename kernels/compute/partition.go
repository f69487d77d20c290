package compute

import "github.com/oribi-db/oribi/vector"

// Partition returns which of count partitions a hash belongs to. It uses the top
// bits, which a hash table leaves alone. Users that must not agree with one
// another, such as an exchange and a build, hash with different seeds.
func Partition(hash uint64, count int) int { return int(hash >> 32 * uint64(count) >> 32) }

// CountPartitions adds one to a partition's count for each hash.
func CountPartitions(counts []int32, hashes []uint64) {
	for _, hash := range hashes {
		counts[Partition(hash, len(counts))]++
	}
}

// PlacePartitions sets positions[i] to the next free position of hashes[i]'s partition, and moves that on.
func PlacePartitions(positions, next []int32, hashes []uint64) {
	positions = positions[:len(hashes)]
	for i, hash := range hashes {
		free := &next[Partition(hash, len(next))]
		positions[i] = *free
		*free++
	}
}

// A Partitioner groups the rows of a batch by partition. The zero value is ready to use.
type Partitioner struct{ ends, positions, rows []int32 }

// Split groups rows by the partitions of their hashes.
func (p *Partitioner) Split(hashes []uint64, count int) {
	p.ends = vector.Resize(p.ends, count)
	clear(p.ends)
	CountPartitions(p.ends, hashes)
	StartsFromCounts(p.ends)
	p.positions, p.rows = vector.Resize(p.positions, len(hashes)), vector.Resize(p.rows, len(hashes))
	PlacePartitions(p.positions, p.ends, hashes)
	for row, position := range p.positions {
		p.rows[position] = int32(row)
	}
}

// Rows returns one partition's rows, ascending, valid until the next Split.
func (p *Partitioner) Rows(partition int) []int32 {
	if partition == 0 {
		return p.rows[:p.ends[0]]
	}
	return p.rows[p.ends[partition-1]:p.ends[partition]]
}

// StartsFromCounts replaces each count by the sum of those before it, and returns the sum of all.
func StartsFromCounts(counts []int32) (total int32) {
	for i, count := range counts {
		counts[i] = total
		total += count
	}
	return total
}
