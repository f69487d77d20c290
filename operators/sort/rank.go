package sort

import (
	"math/bits"

	"github.com/oribi-db/oribi/internal/memory"
	"github.com/oribi-db/oribi/kernels/compute"
	"github.com/oribi-db/oribi/vector"
)

// rankFields codes a key of strings by their rank among all that its chunks hold.
// It returns no field unless, thanks to dictionaries, those are far fewer than the rows.
func (s *sorter) rankFields(chunks []*vector.Vector) ([]field, error) {
	sources, offsets, total := distinctSources(chunks)
	if total > s.rows/2 {
		return nil, nil
	}
	ranks, highest, err := s.rank(sources, total)
	read := func(words []uint64, chunk int, scratch *vector.Vector) {
		v, ranks := chunks[chunk], ranks[offsets[chunk]:]
		switch {
		case v.Dict != nil:
			for i, code := range compute.Codes(scratch, v) {
				words[i] = uint64(ranks[code])
			}
		case v.Const:
			for i := range words {
				words[i] = uint64(ranks[0])
			}
		default:
			for i := range words {
				words[i] = uint64(ranks[i])
			}
		}
	}
	return []field{{read: read, bits: bits.Len32(highest)}}, err
}

// distinctSources lists the vectors that hold the chunks' values, each dictionary once,
// and gives for each chunk the place of its source's first slot among all slots.
func distinctSources(chunks []*vector.Vector) (sources []*vector.Vector, offsets []int, total int) {
	offsets = make([]int, len(chunks))
	known := map[*vector.Vector]int{}
	for i, source := range chunks {
		if source.Dict != nil {
			source = &source.Dict.Values
		}
		offset, ok := known[source]
		if !ok {
			offset, known[source] = total, total
			sources, total = append(sources, source), total+source.Slots()
		}
		offsets[i] = offset
	}
	return sources, offsets, total
}

// rank returns the dense rank of each slot of the sources.
func (s *sorter) rank(sources []*vector.Vector, total int) (ranks []uint32, highest uint32, err error) {
	var pieces []*vector.Vector
	for _, source := range sources {
		for start := 0; start < source.Slots(); start += vector.DefaultBatchSize {
			piece := &vector.Vector{}
			compute.Slice(piece, source, start, min(vector.DefaultBatchSize, source.Slots()-start))
			pieces = append(pieces, piece)
		}
	}
	order, err := OrderRows(s.env, Request{Keys: []Key{{Chunks: pieces}}, Breaks: true, Alone: s.request.Alone})
	defer order.Free(s.env.Memory)
	if err != nil {
		return nil, 0, err
	}
	if ranks, err = memory.Carve[uint32](&s.temporary, total); err != nil {
		return nil, 0, err
	}
	for position, slot := range order.Rows {
		if order.Breaks[position] == LaterBreak {
			highest++
		}
		ranks[slot] = highest
	}
	return ranks, highest, nil
}
