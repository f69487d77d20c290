package window

import (
	"errors"

	"github.com/oribi-db/oribi/operators/plan"
	"github.com/oribi-db/oribi/operators/project"
	"github.com/oribi-db/oribi/vector"
)

// A ranking is a function of where a row lies in its partition.
type ranking struct {
	name    string
	buckets operand // of ntile
}

func newRanking(list *project.List, call *plan.WindowCall) *ranking {
	r := &ranking{name: call.Func}
	if len(call.Args) > 0 {
		r.buckets = newOperand(list, call.Args[0])
	}
	return r
}

func (r *ranking) prepare(t *table) error {
	if r.name == "row_number" || r.name == "ntile" {
		return nil
	}
	return t.findStarts(&t.peers)
}

func (r *ranking) newEvaluator() evaluator {
	var result vector.Vector
	var scratch operandScratch
	return func(b *batch, out *vector.Batch, column int) error {
		out.Set(column, &result)
		switch r.name {
		case "row_number":
			rowNumbers(newCounts(&result, b), b)
		case "rank":
			ranks(newCounts(&result, b), b)
		case "dense_rank":
			denseRanks(newCounts(&result, b), b)
		case "percent_rank":
			percentRanks(newFractions(&result, b), b)
		case "cume_dist":
			cumulativeDistribution(newFractions(&result, b), b)
		default:
			buckets, valid := r.buckets.integers(b, &scratch)
			return tiles(&result, b, buckets, valid)
		}
		return nil
	}
}

// newCounts makes out room for a batch's results, none of which exceeds the size of its partition.
func newCounts(out *vector.Vector, b *batch) []int32 {
	out.Reset(vector.KindInt32, b.n)
	out.Range = vector.Between(0, int64(b.largestPartition))
	return vector.Values[int32](out)
}

func newFractions(out *vector.Vector, b *batch) []float64 {
	out.Reset(vector.KindFloat64, b.n)
	return vector.Values[float64](out)
}

func rowNumbers(out []int32, b *batch) {
	first := int32(b.start) + 1
	for i, start := range b.inPartitions().starts {
		out[i] = first + int32(i) - start
	}
}

func ranks(out []int32, b *batch) {
	peerStarts := b.inPeers().starts
	for i, start := range b.inPartitions().starts {
		out[i] = peerStarts[i] - start + 1
	}
}

func denseRanks(out []int32, b *batch) {
	peers, partitions := b.inPeers(), b.inPartitions()
	first := b.peers.groupAt(partitions.starts[0])
	for i, id := range peers.ids {
		if peers.starts[i] == partitions.starts[i] {
			first = id
		}
		out[i] = id - first + 1
	}
}

func percentRanks(out []float64, b *batch) {
	peers, partitions := b.inPeers(), b.inPartitions()
	for i, start := range partitions.starts {
		out[i] = float64(peers.starts[i]-start) / float64(max(partitions.ends[i]-start-1, 1))
	}
}

func cumulativeDistribution(out []float64, b *batch) {
	peers, partitions := b.inPeers(), b.inPartitions()
	for i, start := range partitions.starts {
		out[i] = float64(peers.ends[i]-start) / float64(partitions.ends[i]-start)
	}
}

// tiles deals each partition into buckets, of which the first get one row more than the rest.
func tiles(result *vector.Vector, b *batch, buckets []int64, valid vector.Bitmap) error {
	out, partitions := newCounts(result, b), b.inPartitions()
	for i, start := range partitions.starts {
		if valid != nil && !valid.Get(i) {
			out[i] = 0
			result.SetNull(i)
			continue
		}
		if buckets[i] <= 0 {
			return errors.New("the number of buckets of ntile must be greater than zero")
		}
		size, row := partitions.ends[i]-start, int32(b.start+i)-start
		count := int32(min(buckets[i], int64(size)))
		small, larger := size/count, size%count
		if row < larger*(small+1) {
			out[i] = row/(small+1) + 1
		} else {
			out[i] = (row-larger)/small + 1
		}
	}
	return nil
}
